#pragma OPENCL FP_CONTRACT OFF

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
    const int stride_6 = as_int(numbers.word[7]);
    const ulong offset_7 = as_ulong(upsample(numbers.word[9], numbers.word[8]));
    const int extent_8 = as_int(numbers.word[10]);
    const int stride_9 = as_int(numbers.word[11]);
    const ulong offset_10 = as_ulong(upsample(numbers.word[13], numbers.word[12]));
    __global const uchar *first_0 = buffer_0 + offset_10;
    __global uchar *first_1 = buffer_1 + offset_7;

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
        const long cast_24 = (long)quotient_17;
        const long product_25 = cast_24 * (long)stride_6;
        const long cast_26 = (long)k_23;
        const long product_27 = cast_26 * 4L;
        const long address_28 = product_27 + product_25;
        const int loaded_29 = *(__global const int *)(first_1 + address_28);
        const long sum_30 = (long)extent_8 + (long)extent_8;
        const long sum_31 = sum_30 + -2L;
        const long greatest_32 = max(sum_31, 1L);
        const int result_33 = (long)loaded_29 < greatest_32 && (long)loaded_29 > -greatest_32 ? (long)loaded_29 : (long)loaded_29 % greatest_32;
        const bool test_34 = result_33 < 0;
        const long difference_35 = 0L - (long)result_33;
        const long chosen_36 = test_34 ? difference_35 : (long)result_33;
        const int difference_37 = (uint)extent_8 - (uint)chosen_36;
        const int sum_38 = difference_37 + -1;
        const bool test_39 = sum_38 < 0;
        const int difference_40 = 0 - difference_37;
        const int sum_41 = difference_40 + 1;
        const int chosen_42 = test_39 ? sum_41 : sum_38;
        const int difference_43 = extent_8 - chosen_42;
        const long product_44 = cast_24 * (long)stride_9;
        const long cast_45 = (long)difference_43;
        const long product_46 = cast_45 * 4L;
        const long address_47 = product_46 + product_44;
        const int loaded_48 = *(__global const int *)(first_0 + ((long)address_47 + -4));
        *(__global int *)(first_1 + address_28) = loaded_48;
    }
}
