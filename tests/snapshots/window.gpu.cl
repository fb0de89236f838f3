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
    const int stride_5 = as_int(numbers.word[6]);
    const ulong offset_6 = as_ulong(upsample(numbers.word[8], numbers.word[7]));
    const int stride_7 = as_int(numbers.word[9]);
    const ulong offset_8 = as_ulong(upsample(numbers.word[11], numbers.word[10]));
    __global const uchar *first_0 = buffer_0 + offset_6;
    __global uchar *first_1 = buffer_1 + offset_8;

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
    const int product_18 = difference_17 * 4;
    const int index_19 = product_18 + lead_4;
    const int product_20 = quotient_15 * stride_5;
    const int product_21 = index_19 * 4;
    const int address_22 = product_21 + product_20;
    const float loaded_23 = *(__global const float *)(first_0 + address_22);
    const float loaded_24 = *(__global const float *)(first_0 + ((long)address_22 + 4));
    const float loaded_25 = *(__global const float *)(first_0 + ((long)address_22 + 8));
    const float loaded_26 = *(__global const float *)(first_0 + ((long)address_22 + 12));
    const int product_27 = quotient_15 * stride_7;
    const int address_28 = product_21 + product_27;
    const float4 packed_29 = (float4)(loaded_23, loaded_24, loaded_25, loaded_26);
    *(__global float4 *)(first_1 + address_28) = packed_29;
}
