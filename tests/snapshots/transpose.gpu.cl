#pragma OPENCL FP_CONTRACT OFF

typedef struct { uint word[15]; } Numbers;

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
    const int items_4 = as_int(numbers.word[5]);
    const int items_5 = as_int(numbers.word[6]);
    const int lead_6 = as_int(numbers.word[7]);
    const int lead_7 = as_int(numbers.word[8]);
    const int stride_8 = as_int(numbers.word[9]);
    const ulong offset_9 = as_ulong(upsample(numbers.word[11], numbers.word[10]));
    const int stride_10 = as_int(numbers.word[12]);
    const ulong offset_11 = as_ulong(upsample(numbers.word[14], numbers.word[13]));
    __global const uchar *first_0 = buffer_0 + offset_9;
    __global uchar *first_1 = buffer_1 + offset_11;

    const int item_12 = get_global_id(0);
    const bool test_13 = item_12 < items_0;
    const bool bits_14 = test_13 ^ true;
    if (bits_14) {
        return;
    }
    const int shifted_15 = item_12 >> 2;
    const int bits_16 = item_12 & 3;
    const int shifted_17 = shifted_15 >> 6;
    const int bits_18 = shifted_15 & 63;
    const ulong product_19 = (ulong)shifted_17 * (ulong)multiplier_2;
    const uint shifted_20 = product_19 >> 32UL;
    const uint sum_21 = shifted_20 + (uint)shifted_17;
    const int quotient_22 = sum_21 >> shift_3;
    const int product_23 = quotient_22 * tiles_1;
    const int difference_24 = shifted_17 - product_23;
    const int product_25 = quotient_22 * 64;
    const int sum_26 = product_25 + bits_18;
    const int product_27 = difference_24 * 4;
    const int sum_28 = product_27 + bits_16;
    const bool test_29 = sum_26 < items_4;
    const bool bits_30 = test_29 ^ true;
    if (bits_30) {
        return;
    }
    const bool test_31 = sum_28 < items_5;
    const bool bits_32 = test_31 ^ true;
    if (bits_32) {
        return;
    }
    const int product_33 = sum_26 * 4;
    const int index_34 = product_33 + lead_6;
    const int product_35 = sum_28 * 4;
    const int index_36 = product_35 + lead_7;
    const int product_37 = index_36 * stride_8;
    const int product_38 = index_34 * 4;
    const int address_39 = product_38 + product_37;
    const int sum_40 = index_36 + 1;
    const int product_41 = sum_40 * stride_8;
    const int address_42 = product_38 + product_41;
    const int sum_43 = index_36 + 2;
    const int product_44 = sum_43 * stride_8;
    const int address_45 = product_38 + product_44;
    const int sum_46 = index_36 + 3;
    const int product_47 = sum_46 * stride_8;
    const int address_48 = product_38 + product_47;
    const float4 loaded_49 = *(__global const float4 *)(first_0 + address_39);
    const float element_50 = loaded_49.s0;
    const float element_51 = loaded_49.s1;
    const float element_52 = loaded_49.s2;
    const float element_53 = loaded_49.s3;
    const float4 loaded_54 = *(__global const float4 *)(first_0 + address_42);
    const float element_55 = loaded_54.s0;
    const float element_56 = loaded_54.s1;
    const float element_57 = loaded_54.s2;
    const float element_58 = loaded_54.s3;
    const float4 loaded_59 = *(__global const float4 *)(first_0 + address_45);
    const float element_60 = loaded_59.s0;
    const float element_61 = loaded_59.s1;
    const float element_62 = loaded_59.s2;
    const float element_63 = loaded_59.s3;
    const float4 loaded_64 = *(__global const float4 *)(first_0 + address_48);
    const float element_65 = loaded_64.s0;
    const float element_66 = loaded_64.s1;
    const float element_67 = loaded_64.s2;
    const float element_68 = loaded_64.s3;
    const int product_69 = index_34 * stride_10;
    const int product_70 = index_36 * 4;
    const int address_71 = product_70 + product_69;
    const int sum_72 = index_34 + 1;
    const int product_73 = sum_72 * stride_10;
    const int address_74 = product_70 + product_73;
    const int sum_75 = index_34 + 2;
    const int product_76 = sum_75 * stride_10;
    const int address_77 = product_70 + product_76;
    const int sum_78 = index_34 + 3;
    const int product_79 = sum_78 * stride_10;
    const int address_80 = product_70 + product_79;
    const float4 packed_81 = (float4)(element_50, element_55, element_60, element_65);
    *(__global float4 *)(first_1 + address_71) = packed_81;
    const float4 packed_82 = (float4)(element_51, element_56, element_61, element_66);
    *(__global float4 *)(first_1 + address_74) = packed_82;
    const float4 packed_83 = (float4)(element_52, element_57, element_62, element_67);
    *(__global float4 *)(first_1 + address_77) = packed_83;
    const float4 packed_84 = (float4)(element_53, element_58, element_63, element_68);
    *(__global float4 *)(first_1 + address_80) = packed_84;
}
