#pragma OPENCL FP_CONTRACT OFF

typedef struct __attribute__((packed, may_alias)) { float16 value; } unaligned_float16;

typedef struct { uint word[10]; } Numbers;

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
    const float argument_5 = as_float(numbers.word[7]);
    const ulong offset_6 = as_ulong(upsample(numbers.word[9], numbers.word[8]));
    __global const uchar *first_0 = buffer_0 + offset_6;
    __global uchar *first_1 = buffer_1 + offset_4;

    const int item_7 = get_global_id(0);
    const bool test_8 = item_7 < items_0;
    const bool bits_9 = test_8 ^ true;
    if (bits_9) {
        return;
    }
    const int product_10 = item_7 * run_1;
    const long sum_11 = (long)product_10 + (long)run_1;
    const int least_12 = min(sum_11, (long)blocks_2);
    for (int k_13 = product_10; k_13 < least_12; k_13 += 1) {
        const int product_14 = k_13 * 16;
        const int index_15 = product_14 + lead_3;
        const long cast_16 = (long)index_15;
        const long address_17 = cast_16 * 4L;
        const float16 loaded_18 = ((__global const unaligned_float16 *)(first_1 + address_17))->value;
        const float16 product_19 = ((float16)(argument_5)) * loaded_18;
        const float16 loaded_20 = ((__global const unaligned_float16 *)(first_0 + address_17))->value;
        const float16 sum_21 = product_19 + loaded_20;
        ((__global unaligned_float16 *)(first_1 + address_17))->value = sum_21;
    }
}
