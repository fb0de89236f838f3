#pragma OPENCL FP_CONTRACT OFF

typedef struct __attribute__((packed, may_alias)) { uchar16 value; } unaligned_uchar16;

typedef struct { uint word[9]; } Numbers;

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void call(
    __global const uchar *restrict buffer_0,
    __global uchar *restrict buffer_1,
    const Numbers numbers)
{
    if (get_work_dim() > 1) return;
    const int zero = numbers.word[0];
    const int items_0 = as_int(numbers.word[1]);
    const int run_1 = as_int(numbers.word[2]);
    const int blocks_2 = as_int(numbers.word[3]);
    const int lead_3 = as_int(numbers.word[4]);
    const ulong offset_4 = as_ulong(upsample(numbers.word[6], numbers.word[5]));
    const ulong offset_5 = as_ulong(upsample(numbers.word[8], numbers.word[7]));
    __global const uchar *first_0 = buffer_0 + offset_5;
    __global uchar *first_1 = buffer_1 + offset_4;

    const int item_6 = get_global_id(0);
    const bool test_7 = item_6 < items_0;
    const bool bits_8 = test_7 ^ true;
    if (bits_8) {
        return;
    }
    const int product_9 = item_6 * run_1;
    const long sum_10 = (long)product_9 + (long)run_1;
    const int least_11 = min(sum_10, (long)blocks_2);
    for (int k_12 = product_9; k_12 < least_11; k_12 += 1) {
        const int product_13 = k_12 * 16;
        const int index_14 = product_13 + lead_3;
        const long address_15 = (long)index_14;
        const uchar16 loaded_16 = ((__global const unaligned_uchar16 *)(first_1 + address_15))->value;
        const int16 cast_17 = convert_int16(loaded_16);
        const uchar16 loaded_18 = ((__global const unaligned_uchar16 *)(first_0 + address_15))->value;
        const int16 cast_19 = convert_int16(loaded_18);
        const int16 sum_20 = cast_17 + cast_19;
        const int16 least_21 = min(sum_20, ((int16)(255)));
        const uchar16 cast_22 = convert_uchar16(least_21);
        ((__global unaligned_uchar16 *)(first_1 + address_15))->value = cast_22;
    }
}
