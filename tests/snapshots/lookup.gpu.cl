#pragma OPENCL FP_CONTRACT OFF

typedef struct { uint word[9]; } Numbers;

__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void call(
    __global const uchar *restrict buffer_0,
    __global const uchar *restrict buffer_1,
    __global uchar *restrict buffer_2,
    const Numbers numbers)
{
    const int zero = numbers.word[0];
    const int items_0 = as_int(numbers.word[1]);
    const int lead_1 = as_int(numbers.word[2]);
    const ulong offset_2 = as_ulong(upsample(numbers.word[4], numbers.word[3]));
    const ulong offset_3 = as_ulong(upsample(numbers.word[6], numbers.word[5]));
    const ulong offset_4 = as_ulong(upsample(numbers.word[8], numbers.word[7]));
    __global const uchar *first_0 = buffer_0 + offset_2;
    __global const uchar *first_1 = buffer_1 + offset_3;
    __global uchar *first_2 = buffer_2 + offset_4;

    const int item_5 = get_global_id(0);
    const bool test_6 = item_5 < items_0;
    const bool bits_7 = test_6 ^ true;
    if (bits_7) {
        return;
    }
    const int product_8 = item_5 * 4;
    const int index_9 = product_8 + lead_1;
    const uint loaded_10 = *(__global const uint *)(first_0 + index_9);
    const uchar element_11 = loaded_10 >> 0;
    const uchar element_12 = loaded_10 >> 8;
    const uchar element_13 = loaded_10 >> 16;
    const uchar element_14 = loaded_10 >> 24;
    const int cast_15 = (int)element_11;
    const int cast_16 = (int)element_12;
    const int cast_17 = (int)element_13;
    const int cast_18 = (int)element_14;
    const int address_19 = cast_15 * 4;
    const int address_20 = cast_16 * 4;
    const int address_21 = cast_17 * 4;
    const int address_22 = cast_18 * 4;
    const float loaded_23 = *(__global const float *)(first_1 + address_19);
    const float loaded_24 = *(__global const float *)(first_1 + address_20);
    const float loaded_25 = *(__global const float *)(first_1 + address_21);
    const float loaded_26 = *(__global const float *)(first_1 + address_22);
    const int address_27 = index_9 * 4;
    const float4 packed_28 = (float4)(loaded_23, loaded_24, loaded_25, loaded_26);
    *(__global float4 *)(first_2 + address_27) = packed_28;
}
