#pragma OPENCL FP_CONTRACT OFF

typedef struct { uint word[12]; } Numbers;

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
    const int lead_4 = as_int(numbers.word[5]);
    const int lead_5 = as_int(numbers.word[6]);
    const int stride_6 = as_int(numbers.word[7]);
    const ulong offset_7 = as_ulong(upsample(numbers.word[9], numbers.word[8]));
    const ulong offset_8 = as_ulong(upsample(numbers.word[11], numbers.word[10]));
    __global const uchar *first_0 = buffer_0 + offset_8;
    __global uchar *first_1 = buffer_1 + offset_7;

    const int item_9 = get_global_id(0);
    const bool test_10 = item_9 < items_0;
    const bool bits_11 = test_10 ^ true;
    if (bits_11) {
        return;
    }
    const ulong product_12 = (ulong)item_9 * (ulong)multiplier_2;
    const uint shifted_13 = product_12 >> 32UL;
    const uint sum_14 = shifted_13 + (uint)item_9;
    const int quotient_15 = sum_14 >> shift_3;
    const int product_16 = quotient_15 * tiles_1;
    const int difference_17 = item_9 - product_16;
    const int product_18 = quotient_15 * 4;
    const int index_19 = product_18 + lead_4;
    const int product_20 = difference_17 * 4;
    const int index_21 = product_20 + lead_5;
    const int product_22 = index_19 * stride_6;
    const int product_23 = index_21 * 4;
    const int address_24 = product_23 + product_22;
    const int sum_25 = index_19 + 1;
    const int product_26 = sum_25 * stride_6;
    const int address_27 = product_23 + product_26;
    const int sum_28 = index_19 + 2;
    const int product_29 = sum_28 * stride_6;
    const int address_30 = product_23 + product_29;
    const int sum_31 = index_19 + 3;
    const int product_32 = sum_31 * stride_6;
    const int address_33 = product_23 + product_32;
    const float4 loaded_34 = *(__global const float4 *)(first_1 + address_24);
    const float element_35 = loaded_34.s0;
    const float element_36 = loaded_34.s1;
    const float element_37 = loaded_34.s2;
    const float element_38 = loaded_34.s3;
    const float4 loaded_39 = *(__global const float4 *)(first_1 + address_27);
    const float element_40 = loaded_39.s0;
    const float element_41 = loaded_39.s1;
    const float element_42 = loaded_39.s2;
    const float element_43 = loaded_39.s3;
    const float4 loaded_44 = *(__global const float4 *)(first_1 + address_30);
    const float element_45 = loaded_44.s0;
    const float element_46 = loaded_44.s1;
    const float element_47 = loaded_44.s2;
    const float element_48 = loaded_44.s3;
    const float4 loaded_49 = *(__global const float4 *)(first_1 + address_33);
    const float element_50 = loaded_49.s0;
    const float element_51 = loaded_49.s1;
    const float element_52 = loaded_49.s2;
    const float element_53 = loaded_49.s3;
    const int address_54 = index_19 * 4;
    const float4 loaded_55 = *(__global const float4 *)(first_0 + address_54);
    const float element_56 = loaded_55.s0;
    const float element_57 = loaded_55.s1;
    const float element_58 = loaded_55.s2;
    const float element_59 = loaded_55.s3;
    const float sum_60 = element_35 + element_56;
    const float sum_61 = element_36 + element_56;
    const float sum_62 = element_37 + element_56;
    const float sum_63 = element_38 + element_56;
    const float sum_64 = element_40 + element_57;
    const float sum_65 = element_41 + element_57;
    const float sum_66 = element_42 + element_57;
    const float sum_67 = element_43 + element_57;
    const float sum_68 = element_45 + element_58;
    const float sum_69 = element_46 + element_58;
    const float sum_70 = element_47 + element_58;
    const float sum_71 = element_48 + element_58;
    const float sum_72 = element_50 + element_59;
    const float sum_73 = element_51 + element_59;
    const float sum_74 = element_52 + element_59;
    const float sum_75 = element_53 + element_59;
    const float4 packed_76 = (float4)(sum_60, sum_61, sum_62, sum_63);
    *(__global float4 *)(first_1 + address_24) = packed_76;
    const float4 packed_77 = (float4)(sum_64, sum_65, sum_66, sum_67);
    *(__global float4 *)(first_1 + address_27) = packed_77;
    const float4 packed_78 = (float4)(sum_68, sum_69, sum_70, sum_71);
    *(__global float4 *)(first_1 + address_30) = packed_78;
    const float4 packed_79 = (float4)(sum_72, sum_73, sum_74, sum_75);
    *(__global float4 *)(first_1 + address_33) = packed_79;
}
