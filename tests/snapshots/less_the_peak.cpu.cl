#pragma OPENCL FP_CONTRACT OFF

typedef struct __attribute__((packed, may_alias)) { float16 value; } unaligned_float16;

typedef struct { uint word[9]; } Numbers;

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void call(
    __global const uchar *restrict buffer_0,
    __global uchar *restrict buffer_1,
    const Numbers numbers)
{
    if (get_work_dim() > 1) return;
    const int zero = numbers.word[0];
    const int blocks_0 = as_int(numbers.word[1]);
    const int steps_1 = as_int(numbers.word[2]);
    const int stride_2 = as_int(numbers.word[3]);
    const ulong offset_3 = as_ulong(upsample(numbers.word[5], numbers.word[4]));
    const int stride_4 = as_int(numbers.word[6]);
    const ulong offset_5 = as_ulong(upsample(numbers.word[8], numbers.word[7]));
    __global const uchar *first_0 = buffer_0 + offset_3;
    __global uchar *first_1 = buffer_1 + offset_5;

    const int index_6 = get_global_id(0);
    const bool test_7 = index_6 < blocks_0;
    const bool bits_8 = test_7 ^ true;
    if (bits_8) {
        return;
    }
    float16 total_9 = ((float16)(as_float(0xff800000u)));
    for (int k_10 = 0; k_10 < steps_1; k_10 += 1) {
        const int index_11 = k_10 * 16;
        const float16 total_12 = total_9;
        const long cast_13 = (long)index_6;
        const long product_14 = cast_13 * (long)stride_2;
        const long cast_15 = (long)index_11;
        const long product_16 = cast_15 * 4L;
        const long address_17 = product_16 + product_14;
        const float16 loaded_18 = ((__global const unaligned_float16 *)(first_0 + address_17))->value;
        const float16 greatest_19 = fmax(total_12, loaded_18);
        total_9 = greatest_19;
    }
    const float16 total_20 = total_9;
    const float element_21 = total_20.s0;
    const float element_22 = total_20.s1;
    const float element_23 = total_20.s2;
    const float element_24 = total_20.s3;
    const float element_25 = total_20.s4;
    const float element_26 = total_20.s5;
    const float element_27 = total_20.s6;
    const float element_28 = total_20.s7;
    const float element_29 = total_20.s8;
    const float element_30 = total_20.s9;
    const float element_31 = total_20.sa;
    const float element_32 = total_20.sb;
    const float element_33 = total_20.sc;
    const float element_34 = total_20.sd;
    const float element_35 = total_20.se;
    const float element_36 = total_20.sf;
    const float8 packed_37 = (float8)(element_21, element_22, element_23, element_24, element_25, element_26, element_27, element_28);
    const float8 packed_38 = (float8)(element_29, element_30, element_31, element_32, element_33, element_34, element_35, element_36);
    const float8 greatest_39 = fmax(packed_37, packed_38);
    float8 packed_40 = greatest_39;
    const float8 packed_41 = packed_40;
    const float element_42 = packed_41.s0;
    const float element_43 = packed_41.s1;
    const float element_44 = packed_41.s2;
    const float element_45 = packed_41.s3;
    const float element_46 = packed_41.s4;
    const float element_47 = packed_41.s5;
    const float element_48 = packed_41.s6;
    const float element_49 = packed_41.s7;
    const float4 packed_50 = (float4)(element_42, element_43, element_44, element_45);
    const float4 packed_51 = (float4)(element_46, element_47, element_48, element_49);
    const float4 greatest_52 = fmax(packed_50, packed_51);
    float4 packed_53 = greatest_52;
    const float4 packed_54 = packed_53;
    const float element_55 = packed_54.s0;
    const float element_56 = packed_54.s1;
    const float element_57 = packed_54.s2;
    const float element_58 = packed_54.s3;
    const float greatest_59 = fmax(element_55, element_57);
    const float greatest_60 = fmax(element_56, element_58);
    const float greatest_61 = fmax(greatest_59, greatest_60);
    for (int k_62 = 0; k_62 < steps_1; k_62 += 1) {
        const int index_63 = k_62 * 16;
        const long cast_64 = (long)index_6;
        const long product_65 = cast_64 * (long)stride_2;
        const long cast_66 = (long)index_63;
        const long product_67 = cast_66 * 4L;
        const long address_68 = product_67 + product_65;
        const long product_69 = cast_64 * (long)stride_4;
        const long address_70 = product_67 + product_69;
        const float16 loaded_71 = ((__global const unaligned_float16 *)(first_0 + address_68))->value;
        const float16 difference_72 = loaded_71 - ((float16)(greatest_61));
        ((__global unaligned_float16 *)(first_1 + address_70))->value = difference_72;
    }
}
