#pragma OPENCL FP_CONTRACT OFF

typedef struct { uint word[18]; } Numbers;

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
    const int block_items_4 = as_int(numbers.word[5]);
    const int block_items_5 = as_int(numbers.word[6]);
    const int lead_6 = as_int(numbers.word[7]);
    const int lead_7 = as_int(numbers.word[8]);
    const int stride_8 = as_int(numbers.word[9]);
    const ulong offset_9 = as_ulong(upsample(numbers.word[11], numbers.word[10]));
    const int stride_10 = as_int(numbers.word[12]);
    const ulong offset_11 = as_ulong(upsample(numbers.word[14], numbers.word[13]));
    const int covered_12 = as_int(numbers.word[15]);
    const int covered_13 = as_int(numbers.word[16]);
    const int extent_14 = as_int(numbers.word[17]);
    __global const uchar *first_0 = buffer_0 + offset_9;
    __global uchar *first_1 = buffer_1 + offset_11;

    const int item_15 = get_global_id(0);
    const bool test_16 = item_15 < items_0;
    const bool bits_17 = test_16 ^ true;
    if (bits_17) {
        return;
    }
    const ulong product_18 = (ulong)item_15 * (ulong)multiplier_2;
    const uint shifted_19 = product_18 >> 32UL;
    const uint sum_20 = shifted_19 + (uint)item_15;
    const int quotient_21 = sum_20 >> shift_3;
    const int product_22 = quotient_21 * tiles_1;
    const int difference_23 = item_15 - product_22;
    const bool test_24 = quotient_21 < block_items_4;
    const bool test_25 = difference_23 < block_items_5;
    const bool bits_26 = test_24 & test_25;
    if (bits_26) {
        const int index_27 = quotient_21 + lead_6;
        const int product_28 = difference_23 * 4;
        const int index_29 = product_28 + lead_7;
        const int sum_30 = index_27 + 1;
        const int product_31 = sum_30 * stride_8;
        const int product_32 = index_29 * 4;
        const int address_33 = product_32 + product_31;
        const float4 loaded_34 = *(__global const float4 *)(first_0 + address_33);
        const float element_35 = loaded_34.s0;
        const float element_36 = loaded_34.s1;
        const float element_37 = loaded_34.s2;
        const float element_38 = loaded_34.s3;
        const int product_39 = index_27 * stride_8;
        const int address_40 = product_32 + product_39;
        const float4 loaded_41 = *(__global const float4 *)(first_0 + address_40);
        const float element_42 = loaded_41.s0;
        const float element_43 = loaded_41.s1;
        const float element_44 = loaded_41.s2;
        const float element_45 = loaded_41.s3;
        const float difference_46 = element_35 - element_42;
        const float difference_47 = element_36 - element_43;
        const float difference_48 = element_37 - element_44;
        const float difference_49 = element_38 - element_45;
        const int product_50 = index_27 * stride_10;
        const int address_51 = product_32 + product_50;
        const float4 packed_52 = (float4)(difference_46, difference_47, difference_48, difference_49);
        *(__global float4 *)(first_1 + address_51) = packed_52;
    } else {
        const int difference_53 = quotient_21 - block_items_4;
        const bool test_54 = difference_53 < lead_6;
        const long sum_55 = (long)difference_53 + (long)covered_12;
        const long chosen_56 = test_54 ? (long)difference_53 : sum_55;
        const int sum_57 = block_items_4 + -1;
        const int least_58 = min(quotient_21, sum_57);
        const int sum_59 = least_58 + lead_6;
        const long chosen_60 = test_24 ? (long)sum_59 : chosen_56;
        const int difference_61 = difference_23 - block_items_5;
        const bool test_62 = difference_61 < lead_7;
        const long sum_63 = (long)difference_61 + (long)covered_13;
        const long chosen_64 = test_62 ? (long)difference_61 : sum_63;
        const int sum_65 = block_items_5 + -1;
        const int least_66 = min(difference_23, sum_65);
        const int product_67 = least_66 * 4;
        const int sum_68 = product_67 + lead_7;
        const long chosen_69 = test_25 ? (long)sum_68 : chosen_64;
        const int sum_70 = sum_68 + 4;
        const long sum_71 = chosen_64 + 1L;
        const long chosen_72 = test_25 ? (long)sum_70 : sum_71;
        #pragma unroll 1
        for (int k_73 = (int)chosen_69; k_73 < (int)chosen_72; k_73 += 1) {
            const int sum_74 = (int)chosen_60 + 1;
            const int sum_75 = extent_14 + -1;
            const int least_76 = min(sum_74, sum_75);
            const int product_77 = least_76 * stride_8;
            const int product_78 = k_73 * 4;
            const int address_79 = product_78 + product_77;
            const float loaded_80 = *(__global const float *)(first_0 + address_79);
            const int product_81 = (int)chosen_60 * stride_8;
            const int address_82 = product_78 + product_81;
            const float loaded_83 = *(__global const float *)(first_0 + address_82);
            const float difference_84 = loaded_80 - loaded_83;
            const int product_85 = (int)chosen_60 * stride_10;
            const int address_86 = product_78 + product_85;
            *(__global float *)(first_1 + address_86) = difference_84;
        }
    }
}
