#pragma OPENCL FP_CONTRACT OFF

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
    const uint4 loaded_10 = *(__global const uint4 *)(first_0 + address_9);
    const uint element_11 = loaded_10.s0;
    const uchar element_12 = element_11 >> 8;
    const uint element_13 = loaded_10.s1;
    const uchar element_14 = element_13 >> 8;
    const uint element_15 = loaded_10.s2;
    const uchar element_16 = element_15 >> 8;
    const uint element_17 = loaded_10.s3;
    const uchar element_18 = element_17 >> 8;
    const uint packed_19 = (uint)element_12 << 0 | (uint)element_14 << 8 | (uint)element_16 << 16 | (uint)element_18 << 24;
    *(__global uint *)(first_1 + index_8) = packed_19;
}
