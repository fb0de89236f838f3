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
    const int run_4 = as_int(numbers.word[5]);
    const int blocks_5 = as_int(numbers.word[6]);
    const int lead_6 = as_int(numbers.word[7]);
    const int stride_7 = as_int(numbers.word[8]);
    const ulong offset_8 = as_ulong(upsample(numbers.word[10], numbers.word[9]));
    const int stride_9 = as_int(numbers.word[11]);
    const ulong offset_10 = as_ulong(upsample(numbers.word[13], numbers.word[12]));
    __global const uchar *first_0 = buffer_0 + offset_8;
    __global uchar *first_1 = buffer_1 + offset_10;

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
    const int product_20 = difference_19 * run_4;
    const long sum_21 = (long)product_20 + (long)run_4;
    const int least_22 = min(sum_21, (long)blocks_5);
    for (int k_23 = product_20; k_23 < least_22; k_23 += 1) {
        const int product_24 = k_23 * 16;
        const int index_25 = product_24 + lead_6;
        const long cast_26 = (long)quotient_17;
        const long product_27 = cast_26 * (long)stride_7;
        const long cast_28 = (long)index_25;
        const long product_29 = cast_28 * 4L;
        const long address_30 = product_29 + product_27;
        const long product_31 = cast_26 * (long)stride_9;
        const long address_32 = product_29 + product_31;
        const float16 loaded_33 = ((__global const unaligned_float16 *)(first_0 + address_30))->value;
        ((__global unaligned_float16 *)(first_1 + address_32))->value = loaded_33;
    }
}
