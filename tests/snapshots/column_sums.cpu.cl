#pragma OPENCL FP_CONTRACT OFF

typedef struct __attribute__((packed, may_alias)) { float16 value; } unaligned_float16;

typedef struct { uint word[11]; } Numbers;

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
    const int lead_3 = as_int(numbers.word[4]);
    const int steps_4 = as_int(numbers.word[5]);
    const int stride_5 = as_int(numbers.word[6]);
    const ulong offset_6 = as_ulong(upsample(numbers.word[8], numbers.word[7]));
    const ulong offset_7 = as_ulong(upsample(numbers.word[10], numbers.word[9]));
    __global const uchar *first_0 = buffer_0 + offset_6;
    __global uchar *first_1 = buffer_1 + offset_7;

    const int item_8 = get_global_id(0);
    const bool test_9 = item_8 < items_0;
    const bool bits_10 = test_9 ^ true;
    if (bits_10) {
        return;
    }
    const int product_11 = item_8 * run_1;
    const long sum_12 = (long)product_11 + (long)run_1;
    const int least_13 = min(sum_12, (long)blocks_2);
    for (int k_14 = product_11; k_14 < least_13; k_14 += 1) {
        const int product_15 = k_14 * 16;
        const int index_16 = product_15 + lead_3;
        float16 sum_17 = ((float16)(0.0f));
        float16 error_18 = ((float16)(0.0f));
        for (int k_19 = 0; k_19 < steps_4; k_19 += 16) {
            const int sum_20 = k_19 + 16;
            const int least_21 = min(sum_20, steps_4);
            float16 total_22 = ((float16)(0.0f));
            for (int k_23 = k_19; k_23 < least_21; k_23 += 1) {
                const float16 total_24 = total_22;
                const long cast_25 = (long)k_23;
                const long product_26 = cast_25 * (long)stride_5;
                const long cast_27 = (long)index_16;
                const long product_28 = cast_27 * 4L;
                const long address_29 = product_28 + product_26;
                const float16 loaded_30 = ((__global const unaligned_float16 *)(first_0 + address_29))->value;
                const float16 sum_31 = total_24 + loaded_30;
                total_22 = sum_31;
            }
            const float16 total_32 = total_22;
            const float16 sum_33 = sum_17;
            const float16 error_34 = error_18;
            const float16 difference_35 = total_32 - error_34;
            const float16 sum_36 = sum_33 + difference_35;
            const float16 difference_37 = sum_36 - sum_33;
            const float16 difference_38 = difference_37 - difference_35;
            const float16 difference_39 = difference_38 - difference_38;
            const int16 test_40 = difference_39 == ((float16)(0.0f));
            const float16 chosen_41 = select(((float16)(0.0f)), difference_38, test_40);
            sum_17 = sum_36;
            error_18 = chosen_41;
        }
        const float16 sum_42 = sum_17;
        const long cast_43 = (long)index_16;
        const long address_44 = cast_43 * 4L;
        ((__global unaligned_float16 *)(first_1 + address_44))->value = sum_42;
    }
}
