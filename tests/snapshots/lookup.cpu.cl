#pragma OPENCL FP_CONTRACT OFF

typedef struct { uint word[10]; } Numbers;

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void call(
    __global const uchar *restrict buffer_0,
    __global const uchar *restrict buffer_1,
    __global uchar *restrict buffer_2,
    const Numbers numbers)
{
    if (get_work_dim() > 1) return;
    const int zero = numbers.word[0];
    const int items_0 = as_int(numbers.word[1]);
    const int run_1 = as_int(numbers.word[2]);
    const int blocks_2 = as_int(numbers.word[3]);
    const ulong offset_3 = as_ulong(upsample(numbers.word[5], numbers.word[4]));
    const ulong offset_4 = as_ulong(upsample(numbers.word[7], numbers.word[6]));
    const ulong offset_5 = as_ulong(upsample(numbers.word[9], numbers.word[8]));
    __global const uchar *first_0 = buffer_0 + offset_3;
    __global const uchar *first_1 = buffer_1 + offset_4;
    __global uchar *first_2 = buffer_2 + offset_5;

    const int item_6 = get_global_id(0);
    const bool test_7 = item_6 < items_0;
    const bool bits_8 = test_7 ^ true;
    if (bits_8) {
        return;
    }
    const int product_9 = item_6 * run_1;
    const long sum_10 = (long)product_9 + (long)run_1;
    const int least_11 = min(sum_10, (long)blocks_2);
    #pragma clang loop interleave_count(4)
    for (int k_12 = product_9; k_12 < least_11; k_12 += 1) {
        const long address_13 = (long)k_12;
        const uchar loaded_14 = *(__global const uchar *)(first_0 + address_13);
        const int cast_15 = (int)loaded_14;
        const long cast_16 = (long)cast_15;
        const long address_17 = cast_16 * 4L;
        const float loaded_18 = *(__global const float *)(first_1 + address_17);
        const long address_19 = address_13 * 4L;
        *(__global float *)(first_2 + address_19) = loaded_18;
    }
}
