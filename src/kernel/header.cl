// What cltensor puts before every program. docs/kernels.md is the manual.

// Where a tensor's elements are in its buffer. Offset and strides are in bytes, axes outermost
// first. `lower` and `upper` bound the indices that checked mode lets through.
#ifdef CLTENSOR_CHECK
#define CLTENSOR_LAYOUT(n) struct { long offset, extent[n], stride[n], lower[n], upper[n]; }
#else
#define CLTENSOR_LAYOUT(n) struct { long offset, extent[n], stride[n]; }
#endif
typedef CLTENSOR_LAYOUT(1) cltensor_layout1;
typedef CLTENSOR_LAYOUT(2) cltensor_layout2;
typedef CLTENSOR_LAYOUT(3) cltensor_layout3;
typedef CLTENSOR_LAYOUT(4) cltensor_layout4;
typedef CLTENSOR_LAYOUT(5) cltensor_layout5;
typedef CLTENSOR_LAYOUT(6) cltensor_layout6;

// Three channels with no fourth: Rust's `[T; 3]`, which `uchar3` and its like are not.
typedef struct { char x, y, z; } packed_char3;
typedef struct { uchar x, y, z; } packed_uchar3;
typedef struct { short x, y, z; } packed_short3;
typedef struct { ushort x, y, z; } packed_ushort3;
typedef struct { int x, y, z; } packed_int3;
typedef struct { uint x, y, z; } packed_uint3;
typedef struct { long x, y, z; } packed_long3;
typedef struct { ulong x, y, z; } packed_ulong3;
typedef struct { float x, y, z; } packed_float3;
#ifdef cl_khr_fp64
typedef struct { double x, y, z; } packed_double3;
#endif

#define CLTENSOR_POINTER(name) __typeof__(name##_cltensor_data + 0)
#define CLTENSOR_STEP(name, axis, index) ((long)(index) * name##_cltensor_layout.stride[axis])

#ifdef CLTENSOR_CHECK

// The first stray index is recorded at the start of `report`. Every stray access goes to the
// spare element at byte 128 of it.
__global char *cltensor_locate(__global const void *data, __global long *report, int rank,
                               const long *layout, long a, long b, long c, long d, long e, long f) {
    const long *stride = layout + 1 + rank, *lower = stride + rank, *upper = lower + rank;
    const long index[6] = {a, b, c, d, e, f};
    long offset = layout[0];
    for (int axis = 0; axis < rank; axis++) {
        if (index[axis] < lower[axis] || index[axis] >= upper[axis]) {
            if (atomic_xchg((volatile __global int *)report, 1) == 0)
                for (int each = 0; each < rank; each++) report[1 + each] = index[each];
            return (__global char *)report + 128;
        }
        offset += index[axis] * stride[axis];
    }
    return (__global char *)data + offset;
}

#define CLTENSOR_TENSOR(n, type, name)                                            \
    __global type *name##_cltensor_data, cltensor_layout##n name##_cltensor_layout, \
        __global long *name##_cltensor_report
#define CLTENSOR_ARG(name) name##_cltensor_data, name##_cltensor_layout, name##_cltensor_report
#define CLTENSOR_AT(n, name, row, x, a, b, c, d, e, f)                                    \
    (*(CLTENSOR_POINTER(name))cltensor_locate(                                            \
        name##_cltensor_data, name##_cltensor_report, n, CLTENSOR_OF_RANK(n, name),       \
        (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f)))
#define CLTENSOR_OF_RANK(n, name) (CLTENSOR_EXPECT_RANK(n, name), &name##_cltensor_layout.offset)

#else

#define CLTENSOR_TENSOR(n, type, name) \
    __global type *name##_cltensor_data, cltensor_layout##n name##_cltensor_layout
#define CLTENSOR_ARG(name) name##_cltensor_data, name##_cltensor_layout
#define CLTENSOR_AT(n, name, row, x, a, b, c, d, e, f)                                     \
    ((CLTENSOR_POINTER(name))(CLTENSOR_EXPECT_RANK(n, name),                               \
                              (__global char *)name##_cltensor_data +                      \
                                  name##_cltensor_layout.offset + (row)))[(long)(x)]

#endif

// Does not compile unless the tensor has rank n, and generates no code.
#define CLTENSOR_EXPECT_RANK(n, name)                                                       \
    (void)sizeof(struct {                                                                   \
        char AT##n##_needs_a_TENSOR##n[sizeof name##_cltensor_layout == sizeof(cltensor_layout##n) ? 1 : -1]; \
    })

#define TENSOR1(type, name) CLTENSOR_TENSOR(1, type, name)
#define TENSOR2(type, name) CLTENSOR_TENSOR(2, type, name)
#define TENSOR3(type, name) CLTENSOR_TENSOR(3, type, name)
#define TENSOR4(type, name) CLTENSOR_TENSOR(4, type, name)
#define TENSOR5(type, name) CLTENSOR_TENSOR(5, type, name)
#define TENSOR6(type, name) CLTENSOR_TENSOR(6, type, name)

#define CLTENSOR_EXTENT(name, axis) ((long)name##_cltensor_layout.extent[axis])
#define CLTENSOR_STRIDE(name, axis) ((long)name##_cltensor_layout.stride[axis])
// The second level expands a name that is a macro, as `TENSORn` and `ATn` do.
#define TENSOR_ARG(name) CLTENSOR_ARG(name)
#define EXTENT(name, axis) CLTENSOR_EXTENT(name, axis)
#define STRIDE_IN_BYTES(name, axis) CLTENSOR_STRIDE(name, axis)

#define CLTENSOR_ROW2(t, a) CLTENSOR_STEP(t, 0, a)
#define CLTENSOR_ROW3(t, a, b) CLTENSOR_ROW2(t, a) + CLTENSOR_STEP(t, 1, b)
#define CLTENSOR_ROW4(t, a, b, c) CLTENSOR_ROW3(t, a, b) + CLTENSOR_STEP(t, 2, c)
#define CLTENSOR_ROW5(t, a, b, c, d) CLTENSOR_ROW4(t, a, b, c) + CLTENSOR_STEP(t, 3, d)
#define CLTENSOR_ROW6(t, a, b, c, d, e) CLTENSOR_ROW5(t, a, b, c, d) + CLTENSOR_STEP(t, 4, e)

#define AT1(t, a) CLTENSOR_AT(1, t, 0, a, a, 0, 0, 0, 0, 0)
#define AT2(t, a, b) CLTENSOR_AT(2, t, CLTENSOR_ROW2(t, a), b, a, b, 0, 0, 0, 0)
#define AT3(t, a, b, c) CLTENSOR_AT(3, t, CLTENSOR_ROW3(t, a, b), c, a, b, c, 0, 0, 0)
#define AT4(t, a, b, c, d) CLTENSOR_AT(4, t, CLTENSOR_ROW4(t, a, b, c), d, a, b, c, d, 0, 0)
#define AT5(t, a, b, c, d, e) CLTENSOR_AT(5, t, CLTENSOR_ROW5(t, a, b, c, d), e, a, b, c, d, e, 0)
#define AT6(t, a, b, c, d, e, f) CLTENSOR_AT(6, t, CLTENSOR_ROW6(t, a, b, c, d, e), f, a, b, c, d, e, f)
