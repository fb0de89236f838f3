#pragma OPENCL FP_CONTRACT OFF

typedef struct { uint word[13]; } Numbers;

__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void call(
    __global const uchar *restrict buffer_0,
    __global uchar *restrict buffer_1,
    const Numbers numbers)
{
    const int zero = numbers.word[0];
    const int blocks_0 = as_int(numbers.word[1]);
    const int members_1 = as_int(numbers.word[2]);
    const int teams_2 = as_int(numbers.word[3]);
    const uint multiplier_3 = as_uint(numbers.word[4]);
    const uint shift_4 = as_uint(numbers.word[5]);
    const int workers_5 = as_int(numbers.word[6]);
    const int stride_6 = as_int(numbers.word[7]);
    const ulong offset_7 = as_ulong(upsample(numbers.word[9], numbers.word[8]));
    const int stride_8 = as_int(numbers.word[10]);
    const ulong offset_9 = as_ulong(upsample(numbers.word[12], numbers.word[11]));
    __global const uchar *first_0 = buffer_0 + offset_7;
    __global uchar *first_1 = buffer_1 + offset_9;
    __local uchar totals[256] __attribute__((aligned(16)));

    const int local_item_10 = get_local_id(0);
    const ulong product_11 = (ulong)local_item_10 * (ulong)multiplier_3;
    const uint shifted_12 = product_11 >> 32UL;
    const uint sum_13 = shifted_12 + (uint)local_item_10;
    const int quotient_14 = sum_13 >> shift_4;
    const int product_15 = quotient_14 * members_1;
    const int member_16 = local_item_10 - product_15;
    const int group_17 = get_group_id(0);
    const int product_18 = group_17 * teams_2;
    const int sum_19 = product_18 + quotient_14;
    const bool test_20 = sum_19 < blocks_0;
    const int sum_21 = blocks_0 + -1;
    const int index_22 = min(sum_19, sum_21);
    float total_23 = as_float(0xff800000u);
    const int index_24 = member_16 * 4;
    const float total_25 = total_23;
    const int product_26 = index_22 * stride_6;
    const int product_27 = index_24 * 4;
    const int address_28 = product_27 + product_26;
    const float4 loaded_29 = *(__global const float4 *)(first_0 + address_28);
    const float element_30 = loaded_29.s0;
    const float element_31 = loaded_29.s1;
    const float element_32 = loaded_29.s2;
    const float element_33 = loaded_29.s3;
    const float greatest_34 = fmax(element_30, element_32);
    const float greatest_35 = fmax(element_31, element_33);
    const float greatest_36 = fmax(greatest_34, greatest_35);
    const float greatest_37 = fmax(total_25, greatest_36);
    total_23 = greatest_37;
    const int sum_38 = workers_5 + member_16;
    const int index_39 = sum_38 * 4;
    const float total_40 = total_23;
    const int product_41 = index_39 * 4;
    const int address_42 = product_41 + product_26;
    const float4 loaded_43 = *(__global const float4 *)(first_0 + address_42);
    const float element_44 = loaded_43.s0;
    const float element_45 = loaded_43.s1;
    const float element_46 = loaded_43.s2;
    const float element_47 = loaded_43.s3;
    const float greatest_48 = fmax(element_44, element_46);
    const float greatest_49 = fmax(element_45, element_47);
    const float greatest_50 = fmax(greatest_48, greatest_49);
    const float greatest_51 = fmax(total_40, greatest_50);
    total_23 = greatest_51;
    const int product_52 = workers_5 * 2;
    const int sum_53 = product_52 + member_16;
    const int index_54 = sum_53 * 4;
    const float total_55 = total_23;
    const int product_56 = index_54 * 4;
    const int address_57 = product_56 + product_26;
    const float4 loaded_58 = *(__global const float4 *)(first_0 + address_57);
    const float element_59 = loaded_58.s0;
    const float element_60 = loaded_58.s1;
    const float element_61 = loaded_58.s2;
    const float element_62 = loaded_58.s3;
    const float greatest_63 = fmax(element_59, element_61);
    const float greatest_64 = fmax(element_60, element_62);
    const float greatest_65 = fmax(greatest_63, greatest_64);
    const float greatest_66 = fmax(total_55, greatest_65);
    total_23 = greatest_66;
    const int product_67 = workers_5 * 3;
    const int sum_68 = product_67 + member_16;
    const int index_69 = sum_68 * 4;
    const float total_70 = total_23;
    const int product_71 = index_69 * 4;
    const int address_72 = product_71 + product_26;
    const float4 loaded_73 = *(__global const float4 *)(first_0 + address_72);
    const float element_74 = loaded_73.s0;
    const float element_75 = loaded_73.s1;
    const float element_76 = loaded_73.s2;
    const float element_77 = loaded_73.s3;
    const float greatest_78 = fmax(element_74, element_76);
    const float greatest_79 = fmax(element_75, element_77);
    const float greatest_80 = fmax(greatest_78, greatest_79);
    const float greatest_81 = fmax(total_70, greatest_80);
    total_23 = greatest_81;
    const float total_82 = total_23;
    const int product_83 = local_item_10 * 4;
    *(__local float *)(totals + product_83) = total_82;
    for (int k_84 = 0; k_84 < 6; k_84 += 1) {
        const int shifted_85 = 1u << (uint)k_84;
        const bool test_86 = shifted_85 < members_1;
        const bool bits_87 = test_86 ^ true;
        if (bits_87) {
            break;
        }
        const int sum_88 = k_84 + 1;
        const int shifted_89 = members_1 >> sum_88;
        barrier(CLK_LOCAL_MEM_FENCE);
        const bool test_90 = member_16 < shifted_89;
        if (test_90) {
            const int sum_91 = local_item_10 + shifted_89;
            const float loaded_92 = *(__local const float *)(totals + product_83);
            const int product_93 = sum_91 * 4;
            const float loaded_94 = *(__local const float *)(totals + product_93);
            const float greatest_95 = fmax(loaded_92, loaded_94);
            *(__local float *)(totals + product_83) = greatest_95;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const int difference_96 = 0 - member_16;
    const int sum_97 = local_item_10 + difference_96;
    const int product_98 = sum_97 * 4;
    const float loaded_99 = *(__local const float *)(totals + product_98);
    if (test_20) {
        const float difference_100 = element_30 - loaded_99;
        const float difference_101 = element_31 - loaded_99;
        const float difference_102 = element_32 - loaded_99;
        const float difference_103 = element_33 - loaded_99;
        const int product_104 = index_22 * stride_8;
        const int address_105 = product_27 + product_104;
        const float4 packed_106 = (float4)(difference_100, difference_101, difference_102, difference_103);
        *(__global float4 *)(first_1 + address_105) = packed_106;
        const float difference_107 = element_44 - loaded_99;
        const float difference_108 = element_45 - loaded_99;
        const float difference_109 = element_46 - loaded_99;
        const float difference_110 = element_47 - loaded_99;
        const int address_111 = product_41 + product_104;
        const float4 packed_112 = (float4)(difference_107, difference_108, difference_109, difference_110);
        *(__global float4 *)(first_1 + address_111) = packed_112;
        const float difference_113 = element_59 - loaded_99;
        const float difference_114 = element_60 - loaded_99;
        const float difference_115 = element_61 - loaded_99;
        const float difference_116 = element_62 - loaded_99;
        const int address_117 = product_56 + product_104;
        const float4 packed_118 = (float4)(difference_113, difference_114, difference_115, difference_116);
        *(__global float4 *)(first_1 + address_117) = packed_118;
        const float difference_119 = element_74 - loaded_99;
        const float difference_120 = element_75 - loaded_99;
        const float difference_121 = element_76 - loaded_99;
        const float difference_122 = element_77 - loaded_99;
        const int address_123 = product_71 + product_104;
        const float4 packed_124 = (float4)(difference_119, difference_120, difference_121, difference_122);
        *(__global float4 *)(first_1 + address_123) = packed_124;
    }
}
