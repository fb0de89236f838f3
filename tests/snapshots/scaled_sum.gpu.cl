#pragma OPENCL FP_CONTRACT OFF

typedef struct { uint word[8]; } Numbers;

__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void call(
    __global const uchar *restrict buffer_0,
    __global uchar *restrict buffer_1,
    const Numbers numbers)
{
    const int zero = numbers.word[0];
    const int items_0 = as_int(numbers.word[1]);
    const int lead_1 = as_int(numbers.word[2]);
    const ulong offset_2 = as_ulong(upsample(numbers.word[4], numbers.word[3]));
    const float argument_3 = as_float(numbers.word[5]);
    const ulong offset_4 = as_ulong(upsample(numbers.word[7], numbers.word[6]));
    __global const uchar *first_0 = buffer_0 + offset_4;
    __global uchar *first_1 = buffer_1 + offset_2;

    const int item_5 = get_global_id(0);
    const bool test_6 = item_5 < items_0;
    const bool bits_7 = test_6 ^ true;
    if (bits_7) {
        return;
    }
    const int product_8 = item_5 * 4;
    const int index_9 = product_8 + lead_1;
    const int address_10 = index_9 * 4;
    const float4 loaded_11 = *(__global const float4 *)(first_1 + address_10);
    const float element_12 = loaded_11.s0;
    const float element_13 = loaded_11.s1;
    const float element_14 = loaded_11.s2;
    const float element_15 = loaded_11.s3;
    const float product_16 = argument_3 * element_12;
    const float product_17 = argument_3 * element_13;
    const float product_18 = argument_3 * element_14;
    const float product_19 = argument_3 * element_15;
    const float4 loaded_20 = *(__global const float4 *)(first_0 + address_10);
    const float element_21 = loaded_20.s0;
    const float element_22 = loaded_20.s1;
    const float element_23 = loaded_20.s2;
    const float element_24 = loaded_20.s3;
    const float sum_25 = product_16 + element_21;
    const float sum_26 = product_17 + element_22;
    const float sum_27 = product_18 + element_23;
    const float sum_28 = product_19 + element_24;
    const float4 packed_29 = (float4)(sum_25, sum_26, sum_27, sum_28);
    *(__global float4 *)(first_1 + address_10) = packed_29;
}
