#pragma OPENCL FP_CONTRACT OFF

typedef struct { uint word[13]; } Numbers;

__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void call(
    __global const uchar *restrict buffer_0,
    __global uchar *restrict buffer_1,
    const Numbers numbers)
{
    const int zero = numbers.word[0];
    const int items_0 = as_int(numbers.word[1]);
    const int tiles_1 = as_int(numbers.word[2]);
    const uint multiplier_2 = as_uint(numbers.word[3]);
    const uint shift_3 = as_uint(numbers.word[4]);
    const int lead_4 = as_int(numbers.word[5]);
    const int stride_5 = as_int(numbers.word[6]);
    const ulong offset_6 = as_ulong(upsample(numbers.word[8], numbers.word[7]));
    const int extent_7 = as_int(numbers.word[9]);
    const int stride_8 = as_int(numbers.word[10]);
    const ulong offset_9 = as_ulong(upsample(numbers.word[12], numbers.word[11]));
    __global const uchar *first_0 = buffer_0 + offset_9;
    __global uchar *first_1 = buffer_1 + offset_6;

    const int item_10 = get_global_id(0);
    const bool test_11 = item_10 < items_0;
    const bool bits_12 = test_11 ^ true;
    if (bits_12) {
        return;
    }
    const ulong product_13 = (ulong)item_10 * (ulong)multiplier_2;
    const uint shifted_14 = product_13 >> 32UL;
    const uint sum_15 = shifted_14 + (uint)item_10;
    const int quotient_16 = sum_15 >> shift_3;
    const int product_17 = quotient_16 * tiles_1;
    const int difference_18 = item_10 - product_17;
    const int product_19 = difference_18 * 4;
    const int index_20 = product_19 + lead_4;
    const int product_21 = quotient_16 * stride_5;
    const int product_22 = index_20 * 4;
    const int address_23 = product_22 + product_21;
    const int4 loaded_24 = *(__global const int4 *)(first_1 + address_23);
    const int element_25 = loaded_24.s0;
    const int element_26 = loaded_24.s1;
    const int element_27 = loaded_24.s2;
    const int element_28 = loaded_24.s3;
    const long sum_29 = (long)extent_7 + (long)extent_7;
    const long sum_30 = sum_29 + -2L;
    const long greatest_31 = max(sum_30, 1L);
    const int result_32 = (long)element_25 < greatest_31 && (long)element_25 > -greatest_31 ? (long)element_25 : (long)element_25 % greatest_31;
    const bool test_33 = result_32 < 0;
    const long difference_34 = 0L - (long)result_32;
    const long chosen_35 = test_33 ? difference_34 : (long)result_32;
    const int difference_36 = (uint)extent_7 - (uint)chosen_35;
    const int sum_37 = difference_36 + -1;
    const bool test_38 = sum_37 < 0;
    const int difference_39 = 0 - difference_36;
    const int sum_40 = difference_39 + 1;
    const int chosen_41 = test_38 ? sum_40 : sum_37;
    const int difference_42 = extent_7 - chosen_41;
    const int product_43 = quotient_16 * stride_8;
    const int product_44 = difference_42 * 4;
    const int address_45 = product_44 + product_43;
    const int result_46 = (long)element_26 < greatest_31 && (long)element_26 > -greatest_31 ? (long)element_26 : (long)element_26 % greatest_31;
    const bool test_47 = result_46 < 0;
    const long difference_48 = 0L - (long)result_46;
    const long chosen_49 = test_47 ? difference_48 : (long)result_46;
    const int difference_50 = (uint)extent_7 - (uint)chosen_49;
    const int sum_51 = difference_50 + -1;
    const bool test_52 = sum_51 < 0;
    const int difference_53 = 0 - difference_50;
    const int sum_54 = difference_53 + 1;
    const int chosen_55 = test_52 ? sum_54 : sum_51;
    const int difference_56 = extent_7 - chosen_55;
    const int product_57 = difference_56 * 4;
    const int address_58 = product_57 + product_43;
    const int result_59 = (long)element_27 < greatest_31 && (long)element_27 > -greatest_31 ? (long)element_27 : (long)element_27 % greatest_31;
    const bool test_60 = result_59 < 0;
    const long difference_61 = 0L - (long)result_59;
    const long chosen_62 = test_60 ? difference_61 : (long)result_59;
    const int difference_63 = (uint)extent_7 - (uint)chosen_62;
    const int sum_64 = difference_63 + -1;
    const bool test_65 = sum_64 < 0;
    const int difference_66 = 0 - difference_63;
    const int sum_67 = difference_66 + 1;
    const int chosen_68 = test_65 ? sum_67 : sum_64;
    const int difference_69 = extent_7 - chosen_68;
    const int product_70 = difference_69 * 4;
    const int address_71 = product_70 + product_43;
    const int result_72 = (long)element_28 < greatest_31 && (long)element_28 > -greatest_31 ? (long)element_28 : (long)element_28 % greatest_31;
    const bool test_73 = result_72 < 0;
    const long difference_74 = 0L - (long)result_72;
    const long chosen_75 = test_73 ? difference_74 : (long)result_72;
    const int difference_76 = (uint)extent_7 - (uint)chosen_75;
    const int sum_77 = difference_76 + -1;
    const bool test_78 = sum_77 < 0;
    const int difference_79 = 0 - difference_76;
    const int sum_80 = difference_79 + 1;
    const int chosen_81 = test_78 ? sum_80 : sum_77;
    const int difference_82 = extent_7 - chosen_81;
    const int product_83 = difference_82 * 4;
    const int address_84 = product_83 + product_43;
    const int loaded_85 = *(__global const int *)(first_0 + ((long)address_45 + -4));
    const int loaded_86 = *(__global const int *)(first_0 + ((long)address_58 + -4));
    const int loaded_87 = *(__global const int *)(first_0 + ((long)address_71 + -4));
    const int loaded_88 = *(__global const int *)(first_0 + ((long)address_84 + -4));
    const int4 packed_89 = (int4)(loaded_85, loaded_86, loaded_87, loaded_88);
    *(__global int4 *)(first_1 + address_23) = packed_89;
}
