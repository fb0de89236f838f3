// Copies and fills regions that OpenCL's own commands cannot describe.
//
// A work-group of LANES items takes one SEGMENT of one row at a time. All numbers count words.

typedef struct {
    ulong num_segments, segments_per_row, row_length;
    // The length of the pattern that the source holds, or 0 if it holds rows.
    ulong period;
    ulong target_offset, source_offset;
    // Innermost axis first.
    ulong rank, extent[5], target_stride[5], source_stride[5];
} Job;

#define MOVE(word)                                                                              \
    __kernel __attribute__((reqd_work_group_size(LANES, 1, 1))) void move_##word(               \
        __global word *target, __global const word *source, Job job) {                          \
        for (ulong each = get_group_id(0); each < job.num_segments; each += get_num_groups(0)) { \
            ulong row = each / job.segments_per_row;                                            \
            const ulong start = (each - row * job.segments_per_row) * SEGMENT;                  \
            const uint length = min((ulong)SEGMENT, job.row_length - start);                    \
            __global word *to = target + job.target_offset + start;                             \
            __global const word *from = source + job.source_offset;                             \
            for (uint axis = 0; axis < job.rank; axis++) {                                      \
                const ulong outer = axis + 1 < job.rank ? row / job.extent[axis] : 0;           \
                const ulong index = row - outer * job.extent[axis];                             \
                to += index * job.target_stride[axis];                                          \
                from += index * job.source_stride[axis];                                        \
                row = outer;                                                                    \
            }                                                                                   \
            const uint lane = get_local_id(0);                                                  \
            if (job.period == 0) {                                                              \
                for (uint x = lane; x < length; x += LANES) to[x] = from[start + x];            \
            } else if (job.period == 1) {                                                       \
                const word value = from[0];                                                     \
                for (uint x = lane; x < length; x += LANES) to[x] = value;                      \
            } else {                                                                            \
                const ulong step = LANES % job.period;                                          \
                ulong phase = (start + lane) % job.period;                                      \
                for (uint x = lane; x < length; x += LANES) {                                   \
                    to[x] = from[phase];                                                        \
                    phase += step;                                                              \
                    if (phase >= job.period) phase -= job.period;                               \
                }                                                                               \
            }                                                                                   \
        }                                                                                       \
    }

MOVE(uchar)
MOVE(uint)
MOVE(uint4)

__kernel void fill_words(__global uint4 *target, ulong first, ulong count, uint4 word) {
    if (get_global_id(0) < count) target[first + get_global_id(0)] = word;
}
