#pragma OPENCL FP_CONTRACT OFF

typedef struct __attribute__((packed, may_alias)) { float16 value; } unaligned_float16;

typedef struct { uint word[14]; } Numbers;

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void call(
    __global const uchar *restrict buffer_0,
    __global uchar *restrict buffer_1,
    const Numbers numbers)
{
    if (get_work_dim() > 1) return;
    const int zero = numbers.word[0];
    const int items_0 = as_int(numbers.word[1]);
    const int tiles_1 = as_int(numbers.word[2]);
    const uint multiplier_2 = as_uint(numbers.word[3]);
    const uint shift_3 = as_uint(numbers.word[4]);
    const int lead_4 = as_int(numbers.word[5]);
    const int run_5 = as_int(numbers.word[6]);
    const int blocks_6 = as_int(numbers.word[7]);
    const int lead_7 = as_int(numbers.word[8]);
    const int stride_8 = as_int(numbers.word[9]);
    const ulong offset_9 = as_ulong(upsample(numbers.word[11], numbers.word[10]));
    const ulong offset_10 = as_ulong(upsample(numbers.word[13], numbers.word[12]));
    __global const uchar *first_0 = buffer_0 + offset_10;
    __global uchar *first_1 = buffer_1 + offset_9;

    const int item_11 = get_global_id(0);
    const bool test_12 = item_11 < items_0;
    const bool bits_13 = test_12 ^ true;
    if (bits_13) {
        return;
    }
    const ulong product_14 = (ulong)item_11 * (ulong)multiplier_2;
    const uint shifted_15 = product_14 >> 32UL;
    const uint sum_16 = shifted_15 + (uint)item_11;
    const int quotient_17 = sum_16 >> shift_3;
    const int product_18 = quotient_17 * tiles_1;
    const int difference_19 = item_11 - product_18;
    const int product_20 = quotient_17 * 2;
    const int index_21 = product_20 + lead_4;
    const int product_22 = difference_19 * run_5;
    const long sum_23 = (long)product_22 + (long)run_5;
    const int least_24 = min(sum_23, (long)blocks_6);
    for (int k_25 = product_22; k_25 < least_24; k_25 += 1) {
        const int product_26 = k_25 * 16;
        const int index_27 = product_26 + lead_7;
        const long cast_28 = (long)index_21;
        const long product_29 = cast_28 * (long)stride_8;
        const long cast_30 = (long)index_27;
        const long product_31 = cast_30 * 4L;
        const long address_32 = product_31 + product_29;
        const long sum_33 = cast_28 + 1L;
        const long product_34 = sum_33 * (long)stride_8;
        const long address_35 = product_31 + product_34;
        const long address_36 = cast_28 * 4L;
        const float loaded_37 = *(__global const float *)(first_0 + address_36);
        const float loaded_38 = *(__global const float *)(first_0 + ((long)address_36 + 4));
        const float16 loaded_39 = ((__global const unaligned_float16 *)(first_1 + address_32))->value;
        const float16 sum_40 = loaded_39 + ((float16)(loaded_37));
        const float16 loaded_41 = ((__global const unaligned_float16 *)(first_1 + address_35))->value;
        const float16 sum_42 = loaded_41 + ((float16)(loaded_38));
        ((__global unaligned_float16 *)(first_1 + address_32))->value = sum_40;
        ((__global unaligned_float16 *)(first_1 + address_35))->value = sum_42;
    }
}
