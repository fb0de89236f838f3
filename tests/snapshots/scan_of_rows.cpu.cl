#pragma OPENCL FP_CONTRACT OFF

typedef struct { uint word[10]; } Numbers;

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void call(
    __global const uchar *restrict buffer_0,
    __global uchar *restrict buffer_1,
    const Numbers numbers)
{
    if (get_work_dim() > 1) return;
    const int zero = numbers.word[0];
    const int blocks_0 = as_int(numbers.word[1]);
    const int steps_each_1 = as_int(numbers.word[2]);
    const int length_2 = as_int(numbers.word[3]);
    const int stride_3 = as_int(numbers.word[4]);
    const ulong offset_4 = as_ulong(upsample(numbers.word[6], numbers.word[5]));
    const int stride_5 = as_int(numbers.word[7]);
    const ulong offset_6 = as_ulong(upsample(numbers.word[9], numbers.word[8]));
    __global const uchar *first_0 = buffer_0 + offset_4;
    __global uchar *first_1 = buffer_1 + offset_6;

    const int index_7 = get_global_id(0);
    const bool test_8 = index_7 < blocks_0;
    const bool bits_9 = test_8 ^ true;
    if (bits_9) {
        return;
    }
    int carried_10 = 0;
    for (int k_11 = 0; k_11 < steps_each_1; k_11 += 1) {
        const int carried_12 = carried_10;
        const int product_13 = k_11 * 4;
        const bool test_14 = product_13 < length_2;
        const int sum_15 = length_2 + -4;
        const int least_16 = min(product_13, sum_15);
        const long cast_17 = (long)index_7;
        const long product_18 = cast_17 * (long)stride_3;
        const long cast_19 = (long)least_16;
        const long product_20 = cast_19 * 4L;
        const long address_21 = product_20 + product_18;
        const int loaded_22 = *(__global const int *)(first_0 + address_21);
        const long product_23 = cast_17 * (long)stride_5;
        const long address_24 = product_20 + product_23;
        const int chosen_25 = test_14 ? loaded_22 : 0;
        const int loaded_26 = *(__global const int *)(first_0 + ((long)address_21 + 4));
        const int chosen_27 = test_14 ? loaded_26 : 0;
        const int sum_28 = (uint)chosen_25 + (uint)chosen_27;
        const int loaded_29 = *(__global const int *)(first_0 + ((long)address_21 + 8));
        const int chosen_30 = test_14 ? loaded_29 : 0;
        const int sum_31 = (uint)sum_28 + (uint)chosen_30;
        const int loaded_32 = *(__global const int *)(first_0 + ((long)address_21 + 12));
        const int chosen_33 = test_14 ? loaded_32 : 0;
        const int sum_34 = (uint)sum_31 + (uint)chosen_33;
        const int sum_35 = (uint)carried_12 + (uint)chosen_25;
        const int sum_36 = (uint)carried_12 + (uint)sum_28;
        const int sum_37 = (uint)carried_12 + (uint)sum_31;
        const int sum_38 = (uint)carried_12 + (uint)sum_34;
        if (test_14) {
            *(__global int *)(first_1 + address_24) = sum_35;
            *(__global int *)(first_1 + ((long)address_24 + 4)) = sum_36;
            *(__global int *)(first_1 + ((long)address_24 + 8)) = sum_37;
            *(__global int *)(first_1 + ((long)address_24 + 12)) = sum_38;
        }
        carried_10 = sum_38;
    }
}
