// From an image to HOG blocks, descriptors and hits. `pyramid.rs` describes the buffers.
//
// In every kernel, dimension 1 picks a row and dimension 0 a run of LANES columns of the block
// grid. A run may end past its row: those lanes hold stale, finite values that reach no result.

// A CPU needs vectors spelled out. On a GPU, neighbouring work-items are the lanes.
#if LANES == 8
typedef float8 Floats;
// `vload8` and `floor` would do, but PoCL makes several instructions of each.
typedef struct __attribute__((packed)) { float8 values; } Unaligned;
#define LANES_AT(element) (((__global Unaligned *)&(element))->values)
#define WHOLE_PART(values) convert_float8(convert_int8(values))
#else
typedef float Floats;
#define LANES_AT(element) (element)
#define WHOLE_PART(values) trunc(values)
#endif

// Sets `y` to the work-item's row of `rows`, `row` to its entry, `part` to which of the row's
// `parts` it works on, and `x` to its first column. Returns if it has nothing to do.
#define FIND_WORK(rows, parts)                                               \
    const long y = get_global_id(1) / (parts), x = get_global_id(0) * LANES; \
    const int part = get_global_id(1) - y * (parts);                         \
    if (y >= EXTENT(rows, 0)) return;                                        \
    const Row row = AT1(rows, y);                                            \
    if (x >= row.columns) return

// Bilinear, to 8 bits. Positions in the image are in 256ths of a pixel.
__kernel void resize(TENSOR2(const uchar, image), TENSOR1(const Row, rows),
                     TENSOR3(const uint, positions), TENSOR1(const float, intensities),
                     TENSOR4(float, pixels)) {
    const int channels = EXTENT(pixels, 0);
    FIND_WORK(rows, channels);
    const uint above = row.source >> 8, down = row.source & 255, below = above + (down != 0);
    for (int phase = 0; phase < EXTENT(pixels, 1); phase++) {
#pragma unroll
        for (int lane = 0; lane < LANES; lane++) {
            const uint position = AT3(positions, row.level, phase, x + lane);
            const uint across = position & 255, left = (position >> 8) * channels + part;
            const uint right = left + (across != 0) * channels;
            const uint on_left = AT2(image, above, left) * (256 - down) + AT2(image, below, left) * down;
            const uint on_right = AT2(image, above, right) * (256 - down) + AT2(image, below, right) * down;
            const uint value = (on_left * (256 - across) + on_right * across + 32768) >> 16;
            AT4(pixels, part, phase, y, x + lane) = AT1(intensities, value);
        }
    }
}

// The pixels of a block that reach a pair of cells, along one axis.
typedef struct {
    int origin; // The pixel that the pair's first `CellShares` is for; may be before the block.
    int start;
    int end;
} Reach;

Reach reach_of_pair(int pair, int cell, int cells) {
    const int origin = 2 * pair * cell - cell / 2;
    const Reach reach = {origin, max(origin, 0), min(2 * (pair + 1) * cell + cell / 2, cells * cell)};
    return reach;
}

// A work-item sums BINS_AT_ONCE bins of 2 x 2 cells, so its sums stay in registers however large a
// block is. A pixel's weight is a product of one for its row and one for its column.
__kernel void sum_blocks(TENSOR4(const float, gradients), TENSOR1(const Row, rows),
                         TENSOR2(const CellShares, row_shares), TENSOR2(const CellShares, column_shares),
                         int cell_height, int cell_width, int cells_down, int cells_across, int bins,
                         TENSOR3(float, blocks)) {
    const int runs = (bins + BINS_AT_ONCE - 1) / BINS_AT_ONCE, pairs_down = EXTENT(row_shares, 0);
    FIND_WORK(rows, runs * pairs_down * EXTENT(column_shares, 0));
    const int first_bin = part % runs * BINS_AT_ONCE, bin_before = (first_bin ? first_bin : bins) - 1;
    const int pair_y = part / runs % pairs_down, pair_x = part / runs / pairs_down;
    const Reach down = reach_of_pair(pair_y, cell_height, cells_down);
    const Reach across = reach_of_pair(pair_x, cell_width, cells_across);

    const int phases = EXTENT(gradients, 1);
    int phase = across.start % phases;
    long column = x + across.start / phases;
    Floats sums[BINS_AT_ONCE][2][2] = {{{0.0f}}};
    for (int j = across.start; j < across.end; j++) {
        Floats upper[BINS_AT_ONCE] = {0.0f}, lower[BINS_AT_ONCE] = {0.0f};
        for (int i = down.start; i < down.end; i++) {
            const Floats magnitude = LANES_AT(AT4(gradients, 0, phase, (long)row.source + i, column));
            const Floats direction = LANES_AT(AT4(gradients, 1, phase, (long)row.source + i, column));
            const Floats bin = WHOLE_PART(direction), for_next = magnitude * (direction - bin);
            const CellShares shares = AT2(row_shares, pair_y, i - down.origin);
#pragma unroll
            for (int k = 0; k < BINS_AT_ONCE; k++) {
                const float own = first_bin + k, before = k ? first_bin + k - 1 : bin_before;
                const Floats vote = bin == own ? magnitude - for_next : bin == before ? for_next : 0.0f;
                upper[k] += vote * shares.first;
                lower[k] += vote * shares.second;
            }
        }
        const CellShares shares = AT2(column_shares, pair_x, j - across.origin);
#pragma unroll
        for (int k = 0; k < BINS_AT_ONCE; k++) {
            sums[k][0][0] += upper[k] * shares.first;
            sums[k][0][1] += lower[k] * shares.first;
            sums[k][1][0] += upper[k] * shares.second;
            sums[k][1][1] += lower[k] * shares.second;
        }
        if (++phase == phases) phase = 0, column++;
    }

#pragma unroll
    for (int cell = 0; cell < 4; cell++) {
        const int cell_x = 2 * pair_x + cell / 2, cell_y = 2 * pair_y + cell % 2;
#pragma unroll
        for (int k = 0; k < BINS_AT_ONCE; k++)
            if (cell_x < cells_across && cell_y < cells_down && first_bin + k < bins)
                LANES_AT(AT3(blocks, y, (cell_x * cells_down + cell_y) * bins + first_bin + k, x)) =
                    sums[k][cell / 2][cell % 2];
    }
}

// L1 if `l1` is set, and otherwise L2; with a finite `cap`, L2-Hys.
__kernel void normalize_blocks(TENSOR1(const Row, rows), int l1, float cap, TENSOR3(float, blocks)) {
    FIND_WORK(rows, 1);
    const int features = EXTENT(blocks, 1);
    Floats sum = 0.0f;
    for (int feature = 0; feature < features; feature++) {
        const Floats value = LANES_AT(AT3(blocks, y, feature, x));
        sum += l1 ? value : value * value;
    }
    const Floats scale = 1.0f / ((l1 ? sum : sqrt(sum)) + 0.1f * features);
    Floats rescale = 1.0f;
    if (isfinite(cap)) {
        sum = 0.0f;
        for (int feature = 0; feature < features; feature++) {
            const Floats value = min(LANES_AT(AT3(blocks, y, feature, x)) * scale, cap);
            sum += value * value;
        }
        rescale = 1.0f / (sqrt(sum) + 0.001f);
    }
    for (int feature = 0; feature < features; feature++) {
        const Floats value = LANES_AT(AT3(blocks, y, feature, x)) * scale;
        LANES_AT(AT3(blocks, y, feature, x)) = (value > cap ? cap : value) * rescale;
    }
}

// Scores a window at every grid column, and appends those on the window stride that reach the
// threshold. `hits` has room for them all. Steps are in grid rows and columns.
__kernel void find_hits(TENSOR3(const float, blocks), TENSOR1(const Row, rows), uint first_row,
                        TENSOR1(const float, model), int blocks_down, int blocks_across,
                        int block_step_y, int block_step_x, int window_step_x, float threshold,
                        TENSOR1(Hit, hits), TENSOR1(uint, count)) {
    FIND_WORK(rows, 1);
    const int features = EXTENT(blocks, 1);
    Floats score = AT1(model, EXTENT(model, 0) - 1);
    for (int i = 0; i < blocks_down; i++) {
        for (int j = 0; j < blocks_across; j++) {
            const long block_y = (long)row.source + i * block_step_y, block_x = x + j * block_step_x;
            const long weights = ((long)j * blocks_down + i) * features;
#define TERM(feature) (AT1(model, weights + (feature)) * LANES_AT(AT3(blocks, block_y, feature, block_x)))
            long feature = 0;
            for (; feature + 4 <= features; feature += 4)
                score += (TERM(feature) + TERM(feature + 1)) + (TERM(feature + 2) + TERM(feature + 3));
            for (; feature < features; feature++) score += TERM(feature);
        }
    }

    const union { Floats all; float lane[LANES]; } scores = {score};
    for (int lane = 0; lane < LANES; lane++) {
        const uint column = x + lane;
        if (scores.lane[lane] >= threshold && column < row.columns && column % window_step_x == 0) {
            const Hit hit = {first_row + y, column / window_step_x, scores.lane[lane]};
            const uint slot = atomic_inc(&AT1(count, 0));
            AT1(hits, slot) = hit;
        }
    }
}

// Here dimension 1 picks a window, and dimension 0 a run of LANES values of its descriptor.
__kernel void gather_descriptors(TENSOR3(const float, blocks), TENSOR1(const Row, rows), int blocks_down,
                                 int block_step_y, int block_step_x, int window_step_x,
                                 TENSOR3(float, descriptors)) {
    const long y = get_global_id(1) / EXTENT(descriptors, 1), x = get_global_id(1) % EXTENT(descriptors, 1);
    if (y >= EXTENT(descriptors, 0)) return;
    const int features = EXTENT(blocks, 1), first = get_global_id(0) * LANES;
    for (int index = first; index < first + LANES && index < EXTENT(descriptors, 2); index++) {
        const int block = index / features;
        const long block_y = (long)AT1(rows, y).source + block % blocks_down * block_step_y;
        const long block_x = x * window_step_x + block / blocks_down * block_step_x;
        AT3(descriptors, y, x, index) = AT3(blocks, block_y, index % features, block_x);
    }
}
