#pragma OPENCL FP_CONTRACT OFF

typedef struct __attribute__((packed, may_alias)) { float16 value; } unaligned_float16;

typedef struct { uint word[16]; } Numbers;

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
    const int run_4 = as_int(numbers.word[5]);
    const int blocks_5 = as_int(numbers.word[6]);
    const int lead_6 = as_int(numbers.word[7]);
    const int run_7 = as_int(numbers.word[8]);
    const int blocks_8 = as_int(numbers.word[9]);
    const int lead_9 = as_int(numbers.word[10]);
    const int stride_10 = as_int(numbers.word[11]);
    const ulong offset_11 = as_ulong(upsample(numbers.word[13], numbers.word[12]));
    const ulong offset_12 = as_ulong(upsample(numbers.word[15], numbers.word[14]));
    __global const uchar *first_0 = buffer_0 + offset_12;
    __global uchar *first_1 = buffer_1 + offset_11;

    const int item_13 = get_global_id(0);
    const bool test_14 = item_13 < items_0;
    const bool bits_15 = test_14 ^ true;
    if (bits_15) {
        return;
    }
    const ulong product_16 = (ulong)item_13 * (ulong)multiplier_2;
    const uint shifted_17 = product_16 >> 32UL;
    const uint sum_18 = shifted_17 + (uint)item_13;
    const int quotient_19 = sum_18 >> shift_3;
    const int product_20 = quotient_19 * tiles_1;
    const int difference_21 = item_13 - product_20;
    const int product_22 = quotient_19 * run_4;
    const long sum_23 = (long)product_22 + (long)run_4;
    const int least_24 = min(sum_23, (long)blocks_5);
    for (int k_25 = product_22; k_25 < least_24; k_25 += 1) {
        const int product_26 = k_25 * 2;
        const int index_27 = product_26 + lead_6;
        const int product_28 = difference_21 * run_7;
        const long sum_29 = (long)product_28 + (long)run_7;
        const int least_30 = min(sum_29, (long)blocks_8);
        for (int k_31 = product_28; k_31 < least_30; k_31 += 1) {
            const int product_32 = k_31 * 16;
            const int index_33 = product_32 + lead_9;
            const long cast_34 = (long)index_27;
            const long product_35 = cast_34 * (long)stride_10;
            const long cast_36 = (long)index_33;
            const long product_37 = cast_36 * 4L;
            const long address_38 = product_37 + product_35;
            const long sum_39 = cast_34 + 1L;
            const long product_40 = sum_39 * (long)stride_10;
            const long address_41 = product_37 + product_40;
            const long address_42 = cast_34 * 4L;
            const float loaded_43 = *(__global const float *)(first_0 + address_42);
            const float loaded_44 = *(__global const float *)(first_0 + ((long)address_42 + 4));
            const float16 loaded_45 = ((__global const unaligned_float16 *)(first_1 + address_38))->value;
            const float16 sum_46 = loaded_45 + ((float16)(loaded_43));
            const float16 loaded_47 = ((__global const unaligned_float16 *)(first_1 + address_41))->value;
            const float16 sum_48 = loaded_47 + ((float16)(loaded_44));
            ((__global unaligned_float16 *)(first_1 + address_38))->value = sum_46;
            ((__global unaligned_float16 *)(first_1 + address_41))->value = sum_48;
        }
    }
}
