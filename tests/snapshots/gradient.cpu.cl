#pragma OPENCL FP_CONTRACT OFF

typedef struct __attribute__((packed, may_alias)) { float16 value; } unaligned_float16;

typedef struct { uint word[23]; } Numbers;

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
    const int run_6 = as_int(numbers.word[7]);
    const int blocks_7 = as_int(numbers.word[8]);
    const int lead_8 = as_int(numbers.word[9]);
    const int run_9 = as_int(numbers.word[10]);
    const int blocks_10 = as_int(numbers.word[11]);
    const int lead_11 = as_int(numbers.word[12]);
    const int stride_12 = as_int(numbers.word[13]);
    const ulong offset_13 = as_ulong(upsample(numbers.word[15], numbers.word[14]));
    const int stride_14 = as_int(numbers.word[16]);
    const ulong offset_15 = as_ulong(upsample(numbers.word[18], numbers.word[17]));
    const int covered_16 = as_int(numbers.word[19]);
    const int covered_17 = as_int(numbers.word[20]);
    const int extent_18 = as_int(numbers.word[21]);
    const int extent_19 = as_int(numbers.word[22]);
    __global const uchar *first_0 = buffer_0 + offset_13;
    __global uchar *first_1 = buffer_1 + offset_15;

    const int item_20 = get_global_id(0);
    const bool test_21 = item_20 < items_0;
    const bool bits_22 = test_21 ^ true;
    if (bits_22) {
        return;
    }
    const ulong product_23 = (ulong)item_20 * (ulong)multiplier_2;
    const uint shifted_24 = product_23 >> 32UL;
    const uint sum_25 = shifted_24 + (uint)item_20;
    const int quotient_26 = sum_25 >> shift_3;
    const int product_27 = quotient_26 * tiles_1;
    const int difference_28 = item_20 - product_27;
    const bool test_29 = quotient_26 < block_items_4;
    const bool test_30 = difference_28 < block_items_5;
    const bool bits_31 = test_29 & test_30;
    if (bits_31) {
        const int product_32 = quotient_26 * run_6;
        const long sum_33 = (long)product_32 + (long)run_6;
        const int least_34 = min(sum_33, (long)blocks_7);
        for (int k_35 = product_32; k_35 < least_34; k_35 += 1) {
            const int index_36 = k_35 + lead_8;
            const int product_37 = difference_28 * run_9;
            const long sum_38 = (long)product_37 + (long)run_9;
            const int least_39 = min(sum_38, (long)blocks_10);
            for (int k_40 = product_37; k_40 < least_39; k_40 += 1) {
                const int product_41 = k_40 * 16;
                const int index_42 = product_41 + lead_11;
                const long cast_43 = (long)index_36;
                const long sum_44 = cast_43 + 1L;
                const long product_45 = sum_44 * (long)stride_12;
                const long cast_46 = (long)index_42;
                const long product_47 = cast_46 * 4L;
                const long address_48 = product_47 + product_45;
                const long product_49 = cast_43 * (long)stride_12;
                const long address_50 = product_47 + product_49;
                const long product_51 = cast_43 * (long)stride_14;
                const long address_52 = product_47 + product_51;
                const float16 loaded_53 = ((__global const unaligned_float16 *)(first_0 + address_48))->value;
                const float16 loaded_54 = ((__global const unaligned_float16 *)(first_0 + address_50))->value;
                const float16 difference_55 = loaded_53 - loaded_54;
                ((__global unaligned_float16 *)(first_1 + address_52))->value = difference_55;
            }
        }
    } else {
        const int difference_56 = quotient_26 - block_items_4;
        const bool test_57 = difference_56 < lead_8;
        const long sum_58 = (long)difference_56 + (long)covered_16;
        const long chosen_59 = test_57 ? (long)difference_56 : sum_58;
        const int sum_60 = block_items_4 + -1;
        const int least_61 = min(quotient_26, sum_60);
        const int product_62 = least_61 * run_6;
        const long sum_63 = (long)product_62 + (long)run_6;
        const int least_64 = min(sum_63, (long)blocks_7);
        const int sum_65 = product_62 + lead_8;
        const long chosen_66 = test_29 ? (long)sum_65 : chosen_59;
        const int sum_67 = least_64 + lead_8;
        const long sum_68 = chosen_59 + 1L;
        const long chosen_69 = test_29 ? (long)sum_67 : sum_68;
        for (int k_70 = (int)chosen_66; k_70 < (int)chosen_69; k_70 += 1) {
            const int difference_71 = difference_28 - block_items_5;
            const long product_72 = (long)difference_71 * 16L;
            const int difference_73 = extent_18 - covered_17;
            const long sum_74 = product_72 + 16L;
            const long least_75 = min(sum_74, (long)difference_73);
            const int sum_76 = block_items_5 + -1;
            const int least_77 = min(difference_28, sum_76);
            const int product_78 = least_77 * run_9;
            const long sum_79 = (long)product_78 + (long)run_9;
            const int least_80 = min(sum_79, (long)blocks_10);
            const int product_81 = product_78 * 16;
            const int sum_82 = product_81 + lead_11;
            const long chosen_83 = test_30 ? (long)sum_82 : product_72;
            const int product_84 = least_80 * 16;
            const int sum_85 = product_84 + lead_11;
            const long chosen_86 = test_30 ? (long)sum_85 : least_75;
            for (int k_87 = (int)chosen_83; k_87 < (int)chosen_86; k_87 += 1) {
                const bool test_88 = k_87 < lead_11;
                const long sum_89 = (long)k_87 + (long)covered_17;
                const long chosen_90 = test_88 ? (long)k_87 : sum_89;
                const long chosen_91 = test_30 ? (long)k_87 : chosen_90;
                const int sum_92 = k_70 + 1;
                const int sum_93 = extent_19 + -1;
                const int least_94 = min(sum_92, sum_93);
                const long cast_95 = (long)least_94;
                const long product_96 = cast_95 * (long)stride_12;
                const long cast_97 = chosen_91;
                const long product_98 = cast_97 * 4L;
                const long address_99 = product_98 + product_96;
                const float loaded_100 = *(__global const float *)(first_0 + address_99);
                const long cast_101 = (long)k_70;
                const long product_102 = cast_101 * (long)stride_12;
                const long address_103 = product_98 + product_102;
                const float loaded_104 = *(__global const float *)(first_0 + address_103);
                const float difference_105 = loaded_100 - loaded_104;
                const long product_106 = cast_101 * (long)stride_14;
                const long address_107 = product_98 + product_106;
                *(__global float *)(first_1 + address_107) = difference_105;
            }
        }
    }
}
