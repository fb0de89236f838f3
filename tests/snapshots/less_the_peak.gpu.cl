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
    const float total_52 = total_23;
    const int product_53 = local_item_10 * 4;
    *(__local float *)(totals + product_53) = total_52;
    for (int k_54 = 0; k_54 < 6; k_54 += 1) {
        const int shifted_55 = 1u << (uint)k_54;
        const bool test_56 = shifted_55 < members_1;
        const bool bits_57 = test_56 ^ true;
        if (bits_57) {
            break;
        }
        const int sum_58 = k_54 + 1;
        const int shifted_59 = members_1 >> sum_58;
        barrier(CLK_LOCAL_MEM_FENCE);
        const bool test_60 = member_16 < shifted_59;
        if (test_60) {
            const int sum_61 = local_item_10 + shifted_59;
            const float loaded_62 = *(__local const float *)(totals + product_53);
            const int product_63 = sum_61 * 4;
            const float loaded_64 = *(__local const float *)(totals + product_63);
            const float greatest_65 = fmax(loaded_62, loaded_64);
            *(__local float *)(totals + product_53) = greatest_65;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const int difference_66 = 0 - member_16;
    const int sum_67 = local_item_10 + difference_66;
    const int product_68 = sum_67 * 4;
    const float loaded_69 = *(__local const float *)(totals + product_68);
    if (test_20) {
        const float difference_70 = element_30 - loaded_69;
        const float difference_71 = element_31 - loaded_69;
        const float difference_72 = element_32 - loaded_69;
        const float difference_73 = element_33 - loaded_69;
        const int product_74 = index_22 * stride_8;
        const int address_75 = product_27 + product_74;
        const float4 packed_76 = (float4)(difference_70, difference_71, difference_72, difference_73);
        *(__global float4 *)(first_1 + address_75) = packed_76;
        const float difference_77 = element_44 - loaded_69;
        const float difference_78 = element_45 - loaded_69;
        const float difference_79 = element_46 - loaded_69;
        const float difference_80 = element_47 - loaded_69;
        const int address_81 = product_41 + product_74;
        const float4 packed_82 = (float4)(difference_77, difference_78, difference_79, difference_80);
        *(__global float4 *)(first_1 + address_81) = packed_82;
    }
}
