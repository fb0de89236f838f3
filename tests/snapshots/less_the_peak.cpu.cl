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
    const float greatest_37 = fmax(element_21, element_29);
    const float greatest_38 = fmax(element_22, element_30);
    const float greatest_39 = fmax(element_23, element_31);
    const float greatest_40 = fmax(element_24, element_32);
    const float greatest_41 = fmax(element_25, element_33);
    const float greatest_42 = fmax(element_26, element_34);
    const float greatest_43 = fmax(element_27, element_35);
    const float greatest_44 = fmax(element_28, element_36);
    const float greatest_45 = fmax(greatest_37, greatest_41);
    const float greatest_46 = fmax(greatest_38, greatest_42);
    const float greatest_47 = fmax(greatest_39, greatest_43);
    const float greatest_48 = fmax(greatest_40, greatest_44);
    const float greatest_49 = fmax(greatest_45, greatest_47);
    const float greatest_50 = fmax(greatest_46, greatest_48);
    const float greatest_51 = fmax(greatest_49, greatest_50);
    for (int k_52 = 0; k_52 < steps_1; k_52 += 1) {
        const int index_53 = k_52 * 16;
        const long cast_54 = (long)index_6;
        const long product_55 = cast_54 * (long)stride_2;
        const long cast_56 = (long)index_53;
        const long product_57 = cast_56 * 4L;
        const long address_58 = product_57 + product_55;
        const long product_59 = cast_54 * (long)stride_4;
        const long address_60 = product_57 + product_59;
        const float16 loaded_61 = ((__global const unaligned_float16 *)(first_0 + address_58))->value;
        const float16 difference_62 = loaded_61 - ((float16)(greatest_51));
        ((__global unaligned_float16 *)(first_1 + address_60))->value = difference_62;
    }
}
