// Counting an image's values into bins.
//
// SAMPLE is the image's element. ALONE is 1 if a work-group is one work-item.

#define IS_BYTE (sizeof(SAMPLE) == 1)
// A work-item reads a chunk, one `uint4`, at once.
#define PER_WORD (sizeof(uint) / sizeof(SAMPLE))
#define PER_CHUNK (4 * PER_WORD)

// One work-item's means of counting.
typedef struct {
    Binning binning;
    // Each slot has `copies` counters, which neighbouring work-items or values take in turn. So
    // equal values never wait for one another, and a flat image is as quick as any.
    __local uint *counters;
    uint copies;
    uint item;
    // Equal values in a row, which go to their global bin together.
    long run_bin;
    uint run_length;
} Tally;

// -1 outside the range.
long bin_of(int value, Binning binning) {
    const ulong above = (long)value - binning.offset;
    return above < binning.range ? above * binning.whole + mul_hi(above, binning.fraction) : -1;
}

void end_run(Tally *tally, TENSOR1(uint, bins)) {
    if (tally->run_length) atomic_add(&AT1(bins, tally->run_bin), tally->run_length);
    tally->run_length = 0;
}

// A byte has a slot for each value, anything wider for each bin. Without slots, it goes to `bins`.
void count(SAMPLE value, uint turn, Tally *tally, TENSOR1(uint, bins)) {
    const long slot = IS_BYTE ? value : bin_of(value, tally->binning);
    if (slot < 0) return;
    if (!IS_BYTE && !tally->copies) {
        if (slot != tally->run_bin) end_run(tally, TENSOR_ARG(bins));
        tally->run_bin = slot;
        tally->run_length++;
        return;
    }
    const uint copy = (ALONE ? turn : tally->item) & (tally->copies - 1);
    __local uint *counter = tally->counters + (uint)slot * tally->copies + copy;
    if (ALONE)
        ++*counter;
    else
        atomic_inc(counter);
}

// The work-item's share of a row: aligned chunks, between a head and a tail of single elements.
void count_row(__global const SAMPLE *row, uint length, Tally *tally, TENSOR1(uint, bins)) {
    const uint head = min((uint)(-(uintptr_t)row % sizeof(uint4) / sizeof(SAMPLE)), length);
    const uint chunks = (length - head) / PER_CHUNK, loose = length - chunks * PER_CHUNK;
    // A work-group takes one stretch of the row, which suits a CPU's cache.
    const uint stretch = chunks / (uint)get_num_groups(0) + 1, first = get_group_id(0) * stretch;
    const uint end = min(first + stretch, chunks);
    __global const uint4 *body = (__global const uint4 *)(row + head);
    for (uint index = first + get_local_id(0); index < end; index += get_local_size(0)) {
        const uint4 chunk = body[index];
        const uint words[4] = {chunk.x, chunk.y, chunk.z, chunk.w};
#pragma unroll
        for (uint i = 0; i < PER_CHUNK; i++)
            count((SAMPLE)(words[i / PER_WORD] >> i % PER_WORD * 8 * sizeof(SAMPLE)), i, tally, TENSOR_ARG(bins));
    }
    for (size_t index = get_global_id(0); index < loose; index += get_global_size(0))
        count(row[index < head ? index : index + chunks * PER_CHUNK], 0, tally, TENSOR_ARG(bins));
}

// Adds the counts of `image`, the bytes of fewer than 2^32 elements, to `bins`. Dimension 0 shares
// out a row, 1 the rows and 2 the planes.
__kernel void count_values(TENSOR6(const uchar, image), Binning binning, __local uint *counters,
                           uint slots, uint copies, TENSOR1(uint, bins)) {
    const uint item = get_local_id(1) * get_local_size(0) + get_local_id(0);
    const uint items = get_local_size(1) * get_local_size(0);
    Tally tally = {binning, counters, copies, item, 0, 0};
    for (uint counter = item; counter < slots * copies; counter += items) counters[counter] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint extent_1 = EXTENT(image, 1), extent_2 = EXTENT(image, 2), extent_3 = EXTENT(image, 3);
    const long planes = EXTENT(image, 0) * extent_1 * extent_2 * extent_3;
    for (long plane = get_global_id(2); plane < planes; plane += get_global_size(2)) {
        const uint outer_3 = plane, outer_2 = outer_3 / extent_3, outer_1 = outer_2 / extent_2;
        for (long y = get_global_id(1); y < EXTENT(image, 4); y += get_global_size(1)) {
            __global const uchar *row =
                &AT6(image, outer_1 / extent_1, outer_1 % extent_1, outer_2 % extent_2, outer_3 % extent_3, y, 0);
            count_row((__global const SAMPLE *)row, EXTENT(image, 5) / sizeof(SAMPLE), &tally, TENSOR_ARG(bins));
        }
    }
    end_run(&tally, TENSOR_ARG(bins));
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint slot = item; slot < slots; slot += items) {
        tally.run_bin = IS_BYTE ? bin_of(slot, binning) : slot;
        if (tally.run_bin < 0) continue;
        // Each work-item starts at another copy, and so in another bank.
        for (uint copy = 0; copy < copies; copy++)
            tally.run_length += counters[slot * copies + ((slot + copy) & (copies - 1))];
        end_run(&tally, TENSOR_ARG(bins));
    }
}
