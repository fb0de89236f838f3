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
    const int steps_6 = as_int(numbers.word[7]);
    const int stride_7 = as_int(numbers.word[8]);
    const ulong offset_8 = as_ulong(upsample(numbers.word[10], numbers.word[9]));
    const ulong offset_9 = as_ulong(upsample(numbers.word[12], numbers.word[11]));
    __global const uchar *first_0 = buffer_0 + offset_8;
    __global uchar *first_1 = buffer_1 + offset_9;
    __local uchar totals[1024] __attribute__((aligned(16)));

    const int local_item_10 = get_local_id(0);
    const ulong product_11 = (ulong)local_item_10 * (ulong)multiplier_3;
    const uint shifted_12 = product_11 >> 32UL;
    const uint sum_13 = shifted_12 + (uint)local_item_10;
    const int quotient_14 = sum_13 >> shift_4;
    const int product_15 = quotient_14 * teams_2;
    const int difference_16 = local_item_10 - product_15;
    const int group_17 = get_group_id(0);
    const int product_18 = group_17 * teams_2;
    const int sum_19 = product_18 + difference_16;
    const bool test_20 = sum_19 < blocks_0;
    const int sum_21 = blocks_0 + -1;
    const int least_22 = min(sum_19, sum_21);
    const int index_23 = least_22 * 4;
    float total_24 = 0.0f;
    float total_25 = 0.0f;
    float total_26 = 0.0f;
    float total_27 = 0.0f;
    #pragma unroll 8
    for (int k_28 = quotient_14; k_28 < steps_6; k_28 += workers_5) {
        const float total_29 = total_24;
        const float total_30 = total_25;
        const float total_31 = total_26;
        const float total_32 = total_27;
        const int product_33 = k_28 * stride_7;
        const int product_34 = index_23 * 4;
        const int address_35 = product_34 + product_33;
        const float4 loaded_36 = *(__global const float4 *)(first_0 + address_35);
        const float element_37 = loaded_36.s0;
        const float element_38 = loaded_36.s1;
        const float element_39 = loaded_36.s2;
        const float element_40 = loaded_36.s3;
        const float sum_41 = total_29 + element_37;
        const float sum_42 = total_30 + element_38;
        const float sum_43 = total_31 + element_39;
        const float sum_44 = total_32 + element_40;
        total_24 = sum_41;
        total_25 = sum_42;
        total_26 = sum_43;
        total_27 = sum_44;
    }
    const float total_45 = total_24;
    const float total_46 = total_25;
    const float total_47 = total_26;
    const float total_48 = total_27;
    const int product_49 = local_item_10 * 4;
    *(__local float *)(totals + product_49) = total_45;
    *(__local float *)(totals + product_49 + 256) = total_46;
    *(__local float *)(totals + product_49 + 512) = total_47;
    *(__local float *)(totals + product_49 + 768) = total_48;
    for (int k_50 = 0; k_50 < 6; k_50 += 1) {
        const int shifted_51 = 1u << (uint)k_50;
        const bool test_52 = shifted_51 < members_1;
        const bool bits_53 = test_52 ^ true;
        if (bits_53) {
            break;
        }
        const int sum_54 = k_50 + 1;
        const int shifted_55 = members_1 >> sum_54;
        barrier(CLK_LOCAL_MEM_FENCE);
        const bool test_56 = quotient_14 < shifted_55;
        if (test_56) {
            const int product_57 = shifted_55 * teams_2;
            const int sum_58 = local_item_10 + product_57;
            const float loaded_59 = *(__local const float *)(totals + product_49);
            const float loaded_60 = *(__local const float *)(totals + product_49 + 256);
            const float loaded_61 = *(__local const float *)(totals + product_49 + 512);
            const float loaded_62 = *(__local const float *)(totals + product_49 + 768);
            const int product_63 = sum_58 * 4;
            const float loaded_64 = *(__local const float *)(totals + product_63);
            const float loaded_65 = *(__local const float *)(totals + product_63 + 256);
            const float loaded_66 = *(__local const float *)(totals + product_63 + 512);
            const float loaded_67 = *(__local const float *)(totals + product_63 + 768);
            const float sum_68 = loaded_59 + loaded_64;
            const float sum_69 = loaded_60 + loaded_65;
            const float sum_70 = loaded_61 + loaded_66;
            const float sum_71 = loaded_62 + loaded_67;
            *(__local float *)(totals + product_49) = sum_68;
            *(__local float *)(totals + product_49 + 256) = sum_69;
            *(__local float *)(totals + product_49 + 512) = sum_70;
            *(__local float *)(totals + product_49 + 768) = sum_71;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const int difference_72 = 0 - quotient_14;
    const int product_73 = difference_72 * teams_2;
    const int sum_74 = local_item_10 + product_73;
    const int product_75 = sum_74 * 4;
    const float loaded_76 = *(__local const float *)(totals + product_75);
    const float loaded_77 = *(__local const float *)(totals + product_75 + 256);
    const float loaded_78 = *(__local const float *)(totals + product_75 + 512);
    const float loaded_79 = *(__local const float *)(totals + product_75 + 768);
    const bool test_80 = quotient_14 == 0;
    const bool bits_81 = test_20 & test_80;
    if (bits_81) {
        const int address_82 = index_23 * 4;
        const float4 packed_83 = (float4)(loaded_76, loaded_77, loaded_78, loaded_79);
        *(__global float4 *)(first_1 + address_82) = packed_83;
    }
}
