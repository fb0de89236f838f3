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
    const int run_6 = as_int(numbers.word[7]);
    const int blocks_7 = as_int(numbers.word[8]);
    const int lead_8 = as_int(numbers.word[9]);
    const int stride_9 = as_int(numbers.word[10]);
    const ulong offset_10 = as_ulong(upsample(numbers.word[12], numbers.word[11]));
    const int stride_11 = as_int(numbers.word[13]);
    const ulong offset_12 = as_ulong(upsample(numbers.word[15], numbers.word[14]));
    __global const uchar *first_0 = buffer_0 + offset_10;
    __global uchar *first_1 = buffer_1 + offset_12;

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
        const int product_26 = difference_21 * run_6;
        const long sum_27 = (long)product_26 + (long)run_6;
        const int least_28 = min(sum_27, (long)blocks_7);
        for (int k_29 = product_26; k_29 < least_28; k_29 += 1) {
            const int product_30 = k_29 * 16;
            const int index_31 = product_30 + lead_8;
            const long cast_32 = (long)k_25;
            const long product_33 = cast_32 * (long)stride_9;
            const long cast_34 = (long)index_31;
            const long product_35 = cast_34 * 4L;
            const long address_36 = product_35 + product_33;
            const long product_37 = cast_32 * (long)stride_11;
            const long address_38 = product_35 + product_37;
            const float16 loaded_39 = ((__global const unaligned_float16 *)(first_0 + address_36))->value;
            ((__global unaligned_float16 *)(first_1 + address_38))->value = loaded_39;
        }
    }
}
