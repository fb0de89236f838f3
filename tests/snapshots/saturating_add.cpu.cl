#pragma OPENCL FP_CONTRACT OFF

typedef struct { uint word[8]; } Numbers;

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
    const ulong offset_3 = as_ulong(upsample(numbers.word[5], numbers.word[4]));
    const ulong offset_4 = as_ulong(upsample(numbers.word[7], numbers.word[6]));
    __global const uchar *first_0 = buffer_0 + offset_4;
    __global uchar *first_1 = buffer_1 + offset_3;

    const int item_5 = get_global_id(0);
    const bool test_6 = item_5 < items_0;
    const bool bits_7 = test_6 ^ true;
    if (bits_7) {
        return;
    }
    const int product_8 = item_5 * run_1;
    const long sum_9 = (long)product_8 + (long)run_1;
    const int least_10 = min(sum_9, (long)blocks_2);
    #pragma clang loop interleave_count(4)
    for (int k_11 = product_8; k_11 < least_10; k_11 += 1) {
        const long address_12 = (long)k_11;
        const uchar loaded_13 = *(__global const uchar *)(first_1 + address_12);
        const uchar loaded_14 = *(__global const uchar *)(first_0 + address_12);
        const uchar result_15 = add_sat(loaded_13, loaded_14);
        *(__global uchar *)(first_1 + address_12) = result_15;
    }
}
