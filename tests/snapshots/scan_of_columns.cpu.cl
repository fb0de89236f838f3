#pragma OPENCL FP_CONTRACT OFF

typedef struct __attribute__((packed, may_alias)) { int16 value; } unaligned_int16;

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

    const int item_7 = get_global_id(0);
    const bool test_8 = item_7 < blocks_0;
    const bool bits_9 = test_8 ^ true;
    if (bits_9) {
        return;
    }
    const int index_10 = item_7 * 64;
    int16 carried_11 = ((int16)(0));
    int16 carried_12 = ((int16)(0));
    int16 carried_13 = ((int16)(0));
    int16 carried_14 = ((int16)(0));
    for (int k_15 = 0; k_15 < steps_each_1; k_15 += 1) {
        const int16 carried_16 = carried_11;
        const int16 carried_17 = carried_12;
        const int16 carried_18 = carried_13;
        const int16 carried_19 = carried_14;
        const bool test_20 = k_15 < length_2;
        const int sum_21 = length_2 + -1;
        const int least_22 = min(k_15, sum_21);
        const long cast_23 = (long)least_22;
        const long product_24 = cast_23 * (long)stride_3;
        const long cast_25 = (long)index_10;
        const long product_26 = cast_25 * 4L;
        const long address_27 = product_26 + product_24;
        const long product_28 = cast_23 * (long)stride_5;
        const long address_29 = product_26 + product_28;
        const int16 loaded_30 = ((__global const unaligned_int16 *)(first_0 + address_27))->value;
        const int16 chosen_31 = test_20 ? loaded_30 : ((int16)(0));
        const int16 sum_32 = convert_int16(convert_uint16(carried_16) + convert_uint16(chosen_31));
        const int16 loaded_33 = ((__global const unaligned_int16 *)(first_0 + ((long)address_27 + 64)))->value;
        const int16 chosen_34 = test_20 ? loaded_33 : ((int16)(0));
        const int16 sum_35 = convert_int16(convert_uint16(carried_17) + convert_uint16(chosen_34));
        const int16 loaded_36 = ((__global const unaligned_int16 *)(first_0 + ((long)address_27 + 128)))->value;
        const int16 chosen_37 = test_20 ? loaded_36 : ((int16)(0));
        const int16 sum_38 = convert_int16(convert_uint16(carried_18) + convert_uint16(chosen_37));
        const int16 loaded_39 = ((__global const unaligned_int16 *)(first_0 + ((long)address_27 + 192)))->value;
        const int16 chosen_40 = test_20 ? loaded_39 : ((int16)(0));
        const int16 sum_41 = convert_int16(convert_uint16(carried_19) + convert_uint16(chosen_40));
        if (test_20) {
            ((__global unaligned_int16 *)(first_1 + address_29))->value = sum_32;
            ((__global unaligned_int16 *)(first_1 + ((long)address_29 + 64)))->value = sum_35;
            ((__global unaligned_int16 *)(first_1 + ((long)address_29 + 128)))->value = sum_38;
            ((__global unaligned_int16 *)(first_1 + ((long)address_29 + 192)))->value = sum_41;
        }
        carried_11 = sum_32;
        carried_12 = sum_35;
        carried_13 = sum_38;
        carried_14 = sum_41;
    }
}
