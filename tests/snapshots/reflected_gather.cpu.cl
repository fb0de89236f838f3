#pragma OPENCL FP_CONTRACT OFF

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
    const int stride_8 = as_int(numbers.word[9]);
    const ulong offset_9 = as_ulong(upsample(numbers.word[11], numbers.word[10]));
    const int extent_10 = as_int(numbers.word[12]);
    const int stride_11 = as_int(numbers.word[13]);
    const ulong offset_12 = as_ulong(upsample(numbers.word[15], numbers.word[14]));
    __global const uchar *first_0 = buffer_0 + offset_12;
    __global uchar *first_1 = buffer_1 + offset_9;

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
            const long cast_30 = (long)k_25;
            const long product_31 = cast_30 * (long)stride_8;
            const long cast_32 = (long)k_29;
            const long product_33 = cast_32 * 4L;
            const long address_34 = product_33 + product_31;
            const int loaded_35 = *(__global const int *)(first_1 + address_34);
            const long sum_36 = (long)extent_10 + (long)extent_10;
            const long sum_37 = sum_36 + -2L;
            const long greatest_38 = max(sum_37, 1L);
            const int result_39 = (long)loaded_35 < greatest_38 && (long)loaded_35 > -greatest_38 ? (long)loaded_35 : (long)loaded_35 % greatest_38;
            const bool test_40 = result_39 < 0;
            const long difference_41 = 0L - (long)result_39;
            const long chosen_42 = test_40 ? difference_41 : (long)result_39;
            const int difference_43 = (uint)extent_10 - (uint)chosen_42;
            const int sum_44 = difference_43 + -1;
            const bool test_45 = sum_44 < 0;
            const int difference_46 = 0 - difference_43;
            const int sum_47 = difference_46 + 1;
            const int chosen_48 = test_45 ? sum_47 : sum_44;
            const int difference_49 = extent_10 - chosen_48;
            const long product_50 = cast_30 * (long)stride_11;
            const long cast_51 = (long)difference_49;
            const long product_52 = cast_51 * 4L;
            const long address_53 = product_52 + product_50;
            const int loaded_54 = *(__global const int *)(first_0 + ((long)address_53 + -4));
            *(__global int *)(first_1 + address_34) = loaded_54;
        }
    }
}
