#pragma OPENCL FP_CONTRACT OFF

typedef struct { uint word[11]; } Numbers;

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
    const int stride_5 = as_int(numbers.word[6]);
    const ulong offset_6 = as_ulong(upsample(numbers.word[8], numbers.word[7]));
    const ulong offset_7 = as_ulong(upsample(numbers.word[10], numbers.word[9]));
    __global const uchar *first_0 = buffer_0 + offset_7;
    __global uchar *first_1 = buffer_1 + offset_6;

    const int item_8 = get_global_id(0);
    const bool test_9 = item_8 < items_0;
    const bool bits_10 = test_9 ^ true;
    if (bits_10) {
        return;
    }
    const ulong product_11 = (ulong)item_8 * (ulong)multiplier_2;
    const uint shifted_12 = product_11 >> 32UL;
    const uint sum_13 = shifted_12 + (uint)item_8;
    const int quotient_14 = sum_13 >> shift_3;
    const int product_15 = quotient_14 * tiles_1;
    const int difference_16 = item_8 - product_15;
    const int product_17 = difference_16 * 4;
    const int index_18 = product_17 + lead_4;
    const int product_19 = quotient_14 * stride_5;
    const int product_20 = index_18 * 4;
    const int address_21 = product_20 + product_19;
    const float4 loaded_22 = *(__global const float4 *)(first_1 + address_21);
    const float element_23 = loaded_22.s0;
    const float element_24 = loaded_22.s1;
    const float element_25 = loaded_22.s2;
    const float element_26 = loaded_22.s3;
    const int address_27 = quotient_14 * 4;
    const float loaded_28 = *(__global const float *)(first_0 + address_27);
    const float sum_29 = element_23 + loaded_28;
    const float sum_30 = element_24 + loaded_28;
    const float sum_31 = element_25 + loaded_28;
    const float sum_32 = element_26 + loaded_28;
    const float4 packed_33 = (float4)(sum_29, sum_30, sum_31, sum_32);
    *(__global float4 *)(first_1 + address_21) = packed_33;
}
