#pragma OPENCL FP_CONTRACT OFF

typedef struct __attribute__((packed, may_alias)) { float16 value; } unaligned_float16;

typedef struct { uint word[10]; } Numbers;

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void call(
    __global const uchar *restrict buffer_0,
    __global uchar *restrict buffer_1,
    const Numbers numbers)
{
    if (get_work_dim() > 1) return;
    const int zero = numbers.word[0];
    const int items_0 = as_int(numbers.word[1]);
    const int run_1 = as_int(numbers.word[2]);
    const int blocks_2 = as_int(numbers.word[3]);
    const int steps_3 = as_int(numbers.word[4]);
    const int stride_4 = as_int(numbers.word[5]);
    const ulong offset_5 = as_ulong(upsample(numbers.word[7], numbers.word[6]));
    const ulong offset_6 = as_ulong(upsample(numbers.word[9], numbers.word[8]));
    __global const uchar *first_0 = buffer_0 + offset_5;
    __global uchar *first_1 = buffer_1 + offset_6;

    const int item_7 = get_global_id(0);
    const bool test_8 = item_7 < items_0;
    const bool bits_9 = test_8 ^ true;
    if (bits_9) {
        return;
    }
    const int product_10 = item_7 * run_1;
    const long sum_11 = (long)product_10 + (long)run_1;
    const int least_12 = min(sum_11, (long)blocks_2);
    for (int k_13 = product_10; k_13 < least_12; k_13 += 1) {
        float16 total_14 = ((float16)(0.0f));
        for (int k_15 = 0; k_15 < steps_3; k_15 += 1) {
            const int index_16 = k_15 * 16;
            const float16 total_17 = total_14;
            const long cast_18 = (long)k_13;
            const long product_19 = cast_18 * (long)stride_4;
            const long cast_20 = (long)index_16;
            const long product_21 = cast_20 * 4L;
            const long address_22 = product_21 + product_19;
            const float16 loaded_23 = ((__global const unaligned_float16 *)(first_0 + address_22))->value;
            const float16 sum_24 = total_17 + loaded_23;
            total_14 = sum_24;
        }
        const float16 total_25 = total_14;
        const float element_26 = total_25.s0;
        const float element_27 = total_25.s1;
        const float element_28 = total_25.s2;
        const float element_29 = total_25.s3;
        const float element_30 = total_25.s4;
        const float element_31 = total_25.s5;
        const float element_32 = total_25.s6;
        const float element_33 = total_25.s7;
        const float element_34 = total_25.s8;
        const float element_35 = total_25.s9;
        const float element_36 = total_25.sa;
        const float element_37 = total_25.sb;
        const float element_38 = total_25.sc;
        const float element_39 = total_25.sd;
        const float element_40 = total_25.se;
        const float element_41 = total_25.sf;
        const float8 packed_42 = (float8)(element_26, element_27, element_28, element_29, element_30, element_31, element_32, element_33);
        const float8 packed_43 = (float8)(element_34, element_35, element_36, element_37, element_38, element_39, element_40, element_41);
        const float8 sum_44 = packed_42 + packed_43;
        float8 packed_45 = sum_44;
        const float8 packed_46 = packed_45;
        const float element_47 = packed_46.s0;
        const float element_48 = packed_46.s1;
        const float element_49 = packed_46.s2;
        const float element_50 = packed_46.s3;
        const float element_51 = packed_46.s4;
        const float element_52 = packed_46.s5;
        const float element_53 = packed_46.s6;
        const float element_54 = packed_46.s7;
        const float4 packed_55 = (float4)(element_47, element_48, element_49, element_50);
        const float4 packed_56 = (float4)(element_51, element_52, element_53, element_54);
        const float4 sum_57 = packed_55 + packed_56;
        float4 packed_58 = sum_57;
        const float4 packed_59 = packed_58;
        const float element_60 = packed_59.s0;
        const float element_61 = packed_59.s1;
        const float element_62 = packed_59.s2;
        const float element_63 = packed_59.s3;
        const float sum_64 = element_60 + element_62;
        const float sum_65 = element_61 + element_63;
        const float sum_66 = sum_64 + sum_65;
        const long cast_67 = (long)k_13;
        const long address_68 = cast_67 * 4L;
        *(__global float *)(first_1 + address_68) = sum_66;
    }
}
