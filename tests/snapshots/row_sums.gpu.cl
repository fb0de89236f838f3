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
    float total_23 = 0.0f;
    #pragma unroll 8
    for (int k_24 = member_16; k_24 < steps_6; k_24 += workers_5) {
        const int index_25 = k_24 * 4;
        const float total_26 = total_23;
        const int product_27 = index_22 * stride_7;
        const int product_28 = index_25 * 4;
        const int address_29 = product_28 + product_27;
        const float4 loaded_30 = *(__global const float4 *)(first_0 + address_29);
        const float element_31 = loaded_30.s0;
        const float element_32 = loaded_30.s1;
        const float element_33 = loaded_30.s2;
        const float element_34 = loaded_30.s3;
        const float sum_35 = element_31 + element_33;
        const float sum_36 = element_32 + element_34;
        const float sum_37 = sum_35 + sum_36;
        const float sum_38 = total_26 + sum_37;
        total_23 = sum_38;
    }
    const float total_39 = total_23;
    const int product_40 = local_item_10 * 4;
    *(__local float *)(totals + product_40) = total_39;
    for (int k_41 = 0; k_41 < 6; k_41 += 1) {
        const int shifted_42 = 1u << (uint)k_41;
        const bool test_43 = shifted_42 < members_1;
        const bool bits_44 = test_43 ^ true;
        if (bits_44) {
            break;
        }
        const int sum_45 = k_41 + 1;
        const int shifted_46 = members_1 >> sum_45;
        barrier(CLK_LOCAL_MEM_FENCE);
        const bool test_47 = member_16 < shifted_46;
        if (test_47) {
            const int sum_48 = local_item_10 + shifted_46;
            const float loaded_49 = *(__local const float *)(totals + product_40);
            const int product_50 = sum_48 * 4;
            const float loaded_51 = *(__local const float *)(totals + product_50);
            const float sum_52 = loaded_49 + loaded_51;
            *(__local float *)(totals + product_40) = sum_52;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const int difference_53 = 0 - member_16;
    const int sum_54 = local_item_10 + difference_53;
    const int product_55 = sum_54 * 4;
    const float loaded_56 = *(__local const float *)(totals + product_55);
    const bool test_57 = member_16 == 0;
    const bool bits_58 = test_20 & test_57;
    if (bits_58) {
        const int address_59 = index_22 * 4;
        *(__global float *)(first_1 + address_59) = loaded_56;
    }
}
