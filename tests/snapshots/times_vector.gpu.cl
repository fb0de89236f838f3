#pragma OPENCL FP_CONTRACT OFF

static inline __attribute__((always_inline)) float multiply_add_float(float a, float b, float c) {
    #pragma OPENCL FP_CONTRACT ON
    return a * b + c;
}

typedef struct { uint word[15]; } Numbers;

__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void call(
    __global const uchar *restrict buffer_0,
    __global const uchar *restrict buffer_1,
    __global uchar *restrict buffer_2,
    const Numbers numbers)
{
    const int zero = numbers.word[0];
    const int blocks_0 = as_int(numbers.word[1]);
    const int members_1 = as_int(numbers.word[2]);
    const int teams_2 = as_int(numbers.word[3]);
    const uint multiplier_3 = as_uint(numbers.word[4]);
    const uint shift_4 = as_uint(numbers.word[5]);
    const int workers_5 = as_int(numbers.word[6]);
    const int steps_6 = as_int(numbers.word[7]);
    const int stride_7 = as_int(numbers.word[8]);
    const ulong offset_8 = as_ulong(upsample(numbers.word[10], numbers.word[9]));
    const ulong offset_9 = as_ulong(upsample(numbers.word[12], numbers.word[11]));
    const ulong offset_10 = as_ulong(upsample(numbers.word[14], numbers.word[13]));
    __global const uchar *first_0 = buffer_0 + offset_8;
    __global const uchar *first_1 = buffer_1 + offset_9;
    __global uchar *first_2 = buffer_2 + offset_10;
    __local uchar totals[1024] __attribute__((aligned(16)));

    const int local_item_11 = get_local_id(0);
    const ulong product_12 = (ulong)local_item_11 * (ulong)multiplier_3;
    const uint shifted_13 = product_12 >> 32UL;
    const uint sum_14 = shifted_13 + (uint)local_item_11;
    const int quotient_15 = sum_14 >> shift_4;
    const int product_16 = quotient_15 * members_1;
    const int member_17 = local_item_11 - product_16;
    const int group_18 = get_group_id(0);
    const int product_19 = group_18 * teams_2;
    const int sum_20 = product_19 + quotient_15;
    const bool test_21 = sum_20 < blocks_0;
    const int sum_22 = blocks_0 + -1;
    const int least_23 = min(sum_20, sum_22);
    const int index_24 = least_23 * 4;
    float total_25 = 0.0f;
    float total_26 = 0.0f;
    float total_27 = 0.0f;
    float total_28 = 0.0f;
    #pragma unroll 8
    for (int k_29 = member_17; k_29 < steps_6; k_29 += workers_5) {
        const int index_30 = k_29 * 4;
        const float total_31 = total_25;
        const float total_32 = total_26;
        const float total_33 = total_27;
        const float total_34 = total_28;
        const int product_35 = index_24 * stride_7;
        const int address_36 = index_30 * 4;
        const int address_37 = address_36 + product_35;
        const int sum_38 = index_24 + 1;
        const int product_39 = sum_38 * stride_7;
        const int address_40 = address_36 + product_39;
        const int sum_41 = index_24 + 2;
        const int product_42 = sum_41 * stride_7;
        const int address_43 = address_36 + product_42;
        const int sum_44 = index_24 + 3;
        const int product_45 = sum_44 * stride_7;
        const int address_46 = address_36 + product_45;
        const float4 loaded_47 = *(__global const float4 *)(first_0 + address_37);
        const float element_48 = loaded_47.s0;
        const float element_49 = loaded_47.s1;
        const float element_50 = loaded_47.s2;
        const float element_51 = loaded_47.s3;
        const float4 loaded_52 = *(__global const float4 *)(first_0 + address_40);
        const float element_53 = loaded_52.s0;
        const float element_54 = loaded_52.s1;
        const float element_55 = loaded_52.s2;
        const float element_56 = loaded_52.s3;
        const float4 loaded_57 = *(__global const float4 *)(first_0 + address_43);
        const float element_58 = loaded_57.s0;
        const float element_59 = loaded_57.s1;
        const float element_60 = loaded_57.s2;
        const float element_61 = loaded_57.s3;
        const float4 loaded_62 = *(__global const float4 *)(first_0 + address_46);
        const float element_63 = loaded_62.s0;
        const float element_64 = loaded_62.s1;
        const float element_65 = loaded_62.s2;
        const float element_66 = loaded_62.s3;
        const float4 loaded_67 = *(__global const float4 *)(first_1 + address_36);
        const float element_68 = loaded_67.s0;
        const float element_69 = loaded_67.s1;
        const float element_70 = loaded_67.s2;
        const float element_71 = loaded_67.s3;
        const float sum_72 = multiply_add_float(element_48, element_68, total_31);
        const float sum_73 = multiply_add_float(element_49, element_69, sum_72);
        const float sum_74 = multiply_add_float(element_50, element_70, sum_73);
        const float sum_75 = multiply_add_float(element_51, element_71, sum_74);
        const float sum_76 = multiply_add_float(element_53, element_68, total_32);
        const float sum_77 = multiply_add_float(element_54, element_69, sum_76);
        const float sum_78 = multiply_add_float(element_55, element_70, sum_77);
        const float sum_79 = multiply_add_float(element_56, element_71, sum_78);
        const float sum_80 = multiply_add_float(element_58, element_68, total_33);
        const float sum_81 = multiply_add_float(element_59, element_69, sum_80);
        const float sum_82 = multiply_add_float(element_60, element_70, sum_81);
        const float sum_83 = multiply_add_float(element_61, element_71, sum_82);
        const float sum_84 = multiply_add_float(element_63, element_68, total_34);
        const float sum_85 = multiply_add_float(element_64, element_69, sum_84);
        const float sum_86 = multiply_add_float(element_65, element_70, sum_85);
        const float sum_87 = multiply_add_float(element_66, element_71, sum_86);
        total_25 = sum_75;
        total_26 = sum_79;
        total_27 = sum_83;
        total_28 = sum_87;
    }
    const float total_88 = total_25;
    const float total_89 = total_26;
    const float total_90 = total_27;
    const float total_91 = total_28;
    const int product_92 = local_item_11 * 4;
    *(__local float *)(totals + product_92) = total_88;
    *(__local float *)(totals + product_92 + 256) = total_89;
    *(__local float *)(totals + product_92 + 512) = total_90;
    *(__local float *)(totals + product_92 + 768) = total_91;
    for (int k_93 = 0; k_93 < 6; k_93 += 1) {
        const int shifted_94 = 1u << (uint)k_93;
        const bool test_95 = shifted_94 < members_1;
        const bool bits_96 = test_95 ^ true;
        if (bits_96) {
            break;
        }
        const int sum_97 = k_93 + 1;
        const int shifted_98 = members_1 >> sum_97;
        barrier(CLK_LOCAL_MEM_FENCE);
        const bool test_99 = member_17 < shifted_98;
        if (test_99) {
            const int sum_100 = local_item_11 + shifted_98;
            const float loaded_101 = *(__local const float *)(totals + product_92);
            const float loaded_102 = *(__local const float *)(totals + product_92 + 256);
            const float loaded_103 = *(__local const float *)(totals + product_92 + 512);
            const float loaded_104 = *(__local const float *)(totals + product_92 + 768);
            const int product_105 = sum_100 * 4;
            const float loaded_106 = *(__local const float *)(totals + product_105);
            const float loaded_107 = *(__local const float *)(totals + product_105 + 256);
            const float loaded_108 = *(__local const float *)(totals + product_105 + 512);
            const float loaded_109 = *(__local const float *)(totals + product_105 + 768);
            const float sum_110 = loaded_101 + loaded_106;
            const float sum_111 = loaded_102 + loaded_107;
            const float sum_112 = loaded_103 + loaded_108;
            const float sum_113 = loaded_104 + loaded_109;
            *(__local float *)(totals + product_92) = sum_110;
            *(__local float *)(totals + product_92 + 256) = sum_111;
            *(__local float *)(totals + product_92 + 512) = sum_112;
            *(__local float *)(totals + product_92 + 768) = sum_113;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const int difference_114 = 0 - member_17;
    const int sum_115 = local_item_11 + difference_114;
    const int product_116 = sum_115 * 4;
    const float loaded_117 = *(__local const float *)(totals + product_116);
    const float loaded_118 = *(__local const float *)(totals + product_116 + 256);
    const float loaded_119 = *(__local const float *)(totals + product_116 + 512);
    const float loaded_120 = *(__local const float *)(totals + product_116 + 768);
    const bool test_121 = member_17 == 0;
    const bool bits_122 = test_21 & test_121;
    if (bits_122) {
        const int address_123 = index_24 * 4;
        const float4 packed_124 = (float4)(loaded_117, loaded_118, loaded_119, loaded_120);
        *(__global float4 *)(first_2 + address_123) = packed_124;
    }
}
