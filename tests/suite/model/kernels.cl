// Two kernels for each rank, with one work-item for each byte.

#define LOCATE(n, t)                             \
    long i[n], rest = get_global_id(0);          \
    for (int axis = n - 1; axis >= 0; axis--) {  \
        const long outer = rest / EXTENT(t, axis); \
        i[axis] = rest - outer * EXTENT(t, axis); \
        rest = outer;                            \
    }

#define KERNELS(n, element)                                                   \
    __kernel void bump##n(TENSOR##n(uchar, t)) {                              \
        LOCATE(n, t)                                                          \
        element = (element + 1) % LIMIT;                                      \
    }                                                                         \
    __kernel void gather##n(TENSOR##n(const uchar, t), __global uchar *out) { \
        LOCATE(n, t)                                                          \
        out[get_global_id(0)] = element;                                      \
    }

KERNELS(1, AT1(t, i[0]))
KERNELS(2, AT2(t, i[0], i[1]))
KERNELS(3, AT3(t, i[0], i[1], i[2]))
KERNELS(4, AT4(t, i[0], i[1], i[2], i[3]))
KERNELS(5, AT5(t, i[0], i[1], i[2], i[3], i[4]))
KERNELS(6, AT6(t, i[0], i[1], i[2], i[3], i[4], i[5]))

// A view that does not start its buffer comes as a sub-buffer, or as a copy.
__kernel void bump_pointer(__global uchar *bytes) {
    bytes[get_global_id(0)] = (bytes[get_global_id(0)] + 1) % LIMIT;
}
