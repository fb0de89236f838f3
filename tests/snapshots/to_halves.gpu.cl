#pragma OPENCL FP_CONTRACT OFF

static inline __attribute__((always_inline)) ushort to_half(float value) {
    ushort bits;
    vstore_half_rte(value, 0, (half *)&bits);
    return bits;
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
    const int address_9 = index_8 * 4;
    const float4 loaded_10 = *(__global const float4 *)(first_0 + address_9);
    const float element_11 = loaded_10.s0;
    const float element_12 = loaded_10.s1;
    const float element_13 = loaded_10.s2;
    const float element_14 = loaded_10.s3;
    const ushort result_15 = to_half(element_11);
    const ushort result_16 = to_half(element_12);
    const ushort result_17 = to_half(element_13);
    const ushort result_18 = to_half(element_14);
    const int address_19 = index_8 * 2;
    const uint packed_20 = (uint)result_15 << 0 | (uint)result_16 << 16;
    const uint packed_21 = (uint)result_17 << 0 | (uint)result_18 << 16;
    const uint2 packed_22 = (uint2)(packed_20, packed_21);
    *(__global uint2 *)(first_1 + address_19) = packed_22;
}
