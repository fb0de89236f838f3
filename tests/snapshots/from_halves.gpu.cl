#pragma OPENCL FP_CONTRACT OFF

static inline __attribute__((always_inline)) float from_half(ushort bits) {
    return vload_half(0, (const half *)&bits);
}

typedef struct { uint word[7]; } Numbers;

__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void call(
    __global const uchar *restrict buffer_0,
    __global uchar *restrict buffer_1,
    const Numbers numbers)
{
    const int zero = numbers.word[0];
    const int items_0 = as_int(numbers.word[1]);
    const int lead_1 = as_int(numbers.word[2]);
    const ulong offset_2 = as_ulong(upsample(numbers.word[4], numbers.word[3]));
    const ulong offset_3 = as_ulong(upsample(numbers.word[6], numbers.word[5]));
    __global const uchar *first_0 = buffer_0 + offset_2;
    __global uchar *first_1 = buffer_1 + offset_3;

    const int item_4 = get_global_id(0);
    const bool test_5 = item_4 < items_0;
    const bool bits_6 = test_5 ^ true;
    if (bits_6) {
        return;
    }
    const int product_7 = item_4 * 4;
    const int index_8 = product_7 + lead_1;
    const int address_9 = index_8 * 2;
    const uint2 loaded_10 = *(__global const uint2 *)(first_0 + address_9);
    const uint element_11 = loaded_10.s0;
    const ushort element_12 = element_11 >> 0;
    const ushort element_13 = element_11 >> 16;
    const uint element_14 = loaded_10.s1;
    const ushort element_15 = element_14 >> 0;
    const ushort element_16 = element_14 >> 16;
    const float result_17 = from_half(element_12);
    const float result_18 = from_half(element_13);
    const float result_19 = from_half(element_15);
    const float result_20 = from_half(element_16);
    const int address_21 = index_8 * 4;
    const float4 packed_22 = (float4)(result_17, result_18, result_19, result_20);
    *(__global float4 *)(first_1 + address_21) = packed_22;
}
