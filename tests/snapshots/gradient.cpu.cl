#pragma OPENCL FP_CONTRACT OFF

typedef struct __attribute__((packed, may_alias)) { float16 value; } unaligned_float16;

typedef struct { uint word[20]; } Numbers;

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
    const int block_items_4 = as_int(numbers.word[5]);
    const int block_items_5 = as_int(numbers.word[6]);
    const int lead_6 = as_int(numbers.word[7]);
    const int run_7 = as_int(numbers.word[8]);
    const int blocks_8 = as_int(numbers.word[9]);
    const int lead_9 = as_int(numbers.word[10]);
    const int stride_10 = as_int(numbers.word[11]);
    const ulong offset_11 = as_ulong(upsample(numbers.word[13], numbers.word[12]));
    const int stride_12 = as_int(numbers.word[14]);
    const ulong offset_13 = as_ulong(upsample(numbers.word[16], numbers.word[15]));
    const int covered_14 = as_int(numbers.word[17]);
    const int covered_15 = as_int(numbers.word[18]);
    const int extent_16 = as_int(numbers.word[19]);
    __global const uchar *first_0 = buffer_0 + offset_11;
    __global uchar *first_1 = buffer_1 + offset_13;

    const int item_17 = get_global_id(0);
    const bool test_18 = item_17 < items_0;
    const bool bits_19 = test_18 ^ true;
    if (bits_19) {
        return;
    }
    const ulong product_20 = (ulong)item_17 * (ulong)multiplier_2;
    const uint shifted_21 = product_20 >> 32UL;
    const uint sum_22 = shifted_21 + (uint)item_17;
    const int quotient_23 = sum_22 >> shift_3;
    const int product_24 = quotient_23 * tiles_1;
    const int difference_25 = item_17 - product_24;
    const bool test_26 = quotient_23 < block_items_4;
    const bool test_27 = difference_25 < block_items_5;
    const bool bits_28 = test_26 & test_27;
    if (bits_28) {
        const int index_29 = quotient_23 + lead_6;
        const int product_30 = difference_25 * run_7;
        const long sum_31 = (long)product_30 + (long)run_7;
        const int least_32 = min(sum_31, (long)blocks_8);
        for (int k_33 = product_30; k_33 < least_32; k_33 += 1) {
            const int product_34 = k_33 * 16;
            const int index_35 = product_34 + lead_9;
            const long cast_36 = (long)index_29;
            const long sum_37 = cast_36 + 1L;
            const long product_38 = sum_37 * (long)stride_10;
            const long cast_39 = (long)index_35;
            const long product_40 = cast_39 * 4L;
            const long address_41 = product_40 + product_38;
            const long product_42 = cast_36 * (long)stride_10;
            const long address_43 = product_40 + product_42;
            const long product_44 = cast_36 * (long)stride_12;
            const long address_45 = product_40 + product_44;
            const float16 loaded_46 = ((__global const unaligned_float16 *)(first_0 + address_41))->value;
            const float16 loaded_47 = ((__global const unaligned_float16 *)(first_0 + address_43))->value;
            const float16 difference_48 = loaded_46 - loaded_47;
            ((__global unaligned_float16 *)(first_1 + address_45))->value = difference_48;
        }
    } else {
        const int difference_49 = quotient_23 - block_items_4;
        const bool test_50 = difference_49 < lead_6;
        const long sum_51 = (long)difference_49 + (long)covered_14;
        const long chosen_52 = test_50 ? (long)difference_49 : sum_51;
        const int sum_53 = block_items_4 + -1;
        const int least_54 = min(quotient_23, sum_53);
        const int sum_55 = least_54 + lead_6;
        const long chosen_56 = test_26 ? (long)sum_55 : chosen_52;
        const int difference_57 = difference_25 - block_items_5;
        const bool test_58 = difference_57 < lead_9;
        const long sum_59 = (long)difference_57 + (long)covered_15;
        const long chosen_60 = test_58 ? (long)difference_57 : sum_59;
        const int sum_61 = block_items_5 + -1;
        const int least_62 = min(difference_25, sum_61);
        const int product_63 = least_62 * run_7;
        const long sum_64 = (long)product_63 + (long)run_7;
        const int least_65 = min(sum_64, (long)blocks_8);
        const int product_66 = product_63 * 16;
        const int sum_67 = product_66 + lead_9;
        const long chosen_68 = test_27 ? (long)sum_67 : chosen_60;
        const int product_69 = least_65 * 16;
        const int sum_70 = product_69 + lead_9;
        const long sum_71 = chosen_60 + 1L;
        const long chosen_72 = test_27 ? (long)sum_70 : sum_71;
        for (int k_73 = (int)chosen_68; k_73 < (int)chosen_72; k_73 += 1) {
            const int sum_74 = (int)chosen_56 + 1;
            const int sum_75 = extent_16 + -1;
            const int least_76 = min(sum_74, sum_75);
            const long cast_77 = (long)least_76;
            const long product_78 = cast_77 * (long)stride_10;
            const long cast_79 = (long)k_73;
            const long product_80 = cast_79 * 4L;
            const long address_81 = product_80 + product_78;
            const float loaded_82 = *(__global const float *)(first_0 + address_81);
            const long cast_83 = chosen_56;
            const long product_84 = cast_83 * (long)stride_10;
            const long address_85 = product_80 + product_84;
            const float loaded_86 = *(__global const float *)(first_0 + address_85);
            const float difference_87 = loaded_82 - loaded_86;
            const long product_88 = cast_83 * (long)stride_12;
            const long address_89 = product_80 + product_88;
            *(__global float *)(first_1 + address_89) = difference_87;
        }
    }
}
