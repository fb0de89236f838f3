#pragma OPENCL FP_CONTRACT OFF

typedef struct __attribute__((packed, may_alias)) { float16 value; } unaligned_float16;

typedef struct { uint word[21]; } Numbers;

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
    const int extent_17 = as_int(numbers.word[20]);
    __global const uchar *first_0 = buffer_0 + offset_11;
    __global uchar *first_1 = buffer_1 + offset_13;

    const int item_18 = get_global_id(0);
    const bool test_19 = item_18 < items_0;
    const bool bits_20 = test_19 ^ true;
    if (bits_20) {
        return;
    }
    const ulong product_21 = (ulong)item_18 * (ulong)multiplier_2;
    const uint shifted_22 = product_21 >> 32UL;
    const uint sum_23 = shifted_22 + (uint)item_18;
    const int quotient_24 = sum_23 >> shift_3;
    const int product_25 = quotient_24 * tiles_1;
    const int difference_26 = item_18 - product_25;
    const bool test_27 = quotient_24 < block_items_4;
    const bool test_28 = difference_26 < block_items_5;
    const bool bits_29 = test_27 & test_28;
    if (bits_29) {
        const int index_30 = quotient_24 + lead_6;
        const int product_31 = difference_26 * run_7;
        const long sum_32 = (long)product_31 + (long)run_7;
        const int least_33 = min(sum_32, (long)blocks_8);
        for (int k_34 = product_31; k_34 < least_33; k_34 += 1) {
            const int product_35 = k_34 * 16;
            const int index_36 = product_35 + lead_9;
            const long cast_37 = (long)index_30;
            const long sum_38 = cast_37 + 1L;
            const long product_39 = sum_38 * (long)stride_10;
            const long cast_40 = (long)index_36;
            const long product_41 = cast_40 * 4L;
            const long address_42 = product_41 + product_39;
            const long product_43 = cast_37 * (long)stride_10;
            const long address_44 = product_41 + product_43;
            const long product_45 = cast_37 * (long)stride_12;
            const long address_46 = product_41 + product_45;
            const float16 loaded_47 = ((__global const unaligned_float16 *)(first_0 + address_42))->value;
            const float16 loaded_48 = ((__global const unaligned_float16 *)(first_0 + address_44))->value;
            const float16 difference_49 = loaded_47 - loaded_48;
            ((__global unaligned_float16 *)(first_1 + address_46))->value = difference_49;
        }
    } else {
        const int difference_50 = quotient_24 - block_items_4;
        const bool test_51 = difference_50 < lead_6;
        const long sum_52 = (long)difference_50 + (long)covered_14;
        const long chosen_53 = test_51 ? (long)difference_50 : sum_52;
        const int sum_54 = block_items_4 + -1;
        const int least_55 = min(quotient_24, sum_54);
        const int sum_56 = least_55 + lead_6;
        const long chosen_57 = test_27 ? (long)sum_56 : chosen_53;
        const int difference_58 = difference_26 - block_items_5;
        const long product_59 = (long)difference_58 * 16L;
        const int difference_60 = extent_16 - covered_15;
        const long sum_61 = product_59 + 16L;
        const long least_62 = min(sum_61, (long)difference_60);
        const int sum_63 = block_items_5 + -1;
        const int least_64 = min(difference_26, sum_63);
        const int product_65 = least_64 * run_7;
        const long sum_66 = (long)product_65 + (long)run_7;
        const int least_67 = min(sum_66, (long)blocks_8);
        const int product_68 = product_65 * 16;
        const int sum_69 = product_68 + lead_9;
        const long chosen_70 = test_28 ? (long)sum_69 : product_59;
        const int product_71 = least_67 * 16;
        const int sum_72 = product_71 + lead_9;
        const long chosen_73 = test_28 ? (long)sum_72 : least_62;
        for (int k_74 = (int)chosen_70; k_74 < (int)chosen_73; k_74 += 1) {
            const bool test_75 = k_74 < lead_9;
            const long sum_76 = (long)k_74 + (long)covered_15;
            const long chosen_77 = test_75 ? (long)k_74 : sum_76;
            const long chosen_78 = test_28 ? (long)k_74 : chosen_77;
            const int sum_79 = (int)chosen_57 + 1;
            const int sum_80 = extent_17 + -1;
            const int least_81 = min(sum_79, sum_80);
            const long cast_82 = (long)least_81;
            const long product_83 = cast_82 * (long)stride_10;
            const long cast_84 = chosen_78;
            const long product_85 = cast_84 * 4L;
            const long address_86 = product_85 + product_83;
            const float loaded_87 = *(__global const float *)(first_0 + address_86);
            const long cast_88 = chosen_57;
            const long product_89 = cast_88 * (long)stride_10;
            const long address_90 = product_85 + product_89;
            const float loaded_91 = *(__global const float *)(first_0 + address_90);
            const float difference_92 = loaded_87 - loaded_91;
            const long product_93 = cast_88 * (long)stride_12;
            const long address_94 = product_85 + product_93;
            *(__global float *)(first_1 + address_94) = difference_92;
        }
    }
}
