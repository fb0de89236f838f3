// What cltensor puts before every program. docs/kernels.md is the manual, and abi.rs the host's half.
//
// A user's macro may have any ordinary name, so every name here that is not a macro's parameter
// starts with `cltensor_`.

// Where a tensor's elements are in its buffer. Offset and strides are in bytes, axes outermost
// first. The lower and upper bounds are those of the indices that checked mode lets through.
#ifdef CLTENSOR_CHECK
#define CLTENSOR_BOUNDS(n) long cltensor_lower[n], cltensor_upper[n];
#else
#define CLTENSOR_BOUNDS(n)
#endif
#define CLTENSOR_LAYOUT(n) \
    struct { long cltensor_offset, cltensor_extent[n], cltensor_stride[n]; CLTENSOR_BOUNDS(n) }
typedef CLTENSOR_LAYOUT(1) cltensor_layout1;
typedef CLTENSOR_LAYOUT(2) cltensor_layout2;
typedef CLTENSOR_LAYOUT(3) cltensor_layout3;
typedef CLTENSOR_LAYOUT(4) cltensor_layout4;
typedef CLTENSOR_LAYOUT(5) cltensor_layout5;
typedef CLTENSOR_LAYOUT(6) cltensor_layout6;

// Three channels with no fourth: Rust's `[T; 3]`, which `uchar3` and its like are not. The
// fields are `x`, `y` and `z`, unless the build options make a macro of one.
#ifdef x
#define CLTENSOR_X cltensor_x
#else
#define CLTENSOR_X x
#endif
#ifdef y
#define CLTENSOR_Y cltensor_y
#else
#define CLTENSOR_Y y
#endif
#ifdef z
#define CLTENSOR_Z cltensor_z
#else
#define CLTENSOR_Z z
#endif
#define CLTENSOR_PACKED(type) struct { type CLTENSOR_X, CLTENSOR_Y, CLTENSOR_Z; }
typedef CLTENSOR_PACKED(char) packed_char3;
typedef CLTENSOR_PACKED(uchar) packed_uchar3;
typedef CLTENSOR_PACKED(short) packed_short3;
typedef CLTENSOR_PACKED(ushort) packed_ushort3;
typedef CLTENSOR_PACKED(int) packed_int3;
typedef CLTENSOR_PACKED(uint) packed_uint3;
typedef CLTENSOR_PACKED(long) packed_long3;
typedef CLTENSOR_PACKED(ulong) packed_ulong3;
typedef CLTENSOR_PACKED(float) packed_float3;
#ifdef cl_khr_fp64
typedef CLTENSOR_PACKED(double) packed_double3;
#endif

#define CLTENSOR_POINTER(name) __typeof__(name##_cltensor_data + 0)
#define CLTENSOR_STEP(name, axis, index) ((long)(index) * name##_cltensor_layout.cltensor_stride[axis])

#ifdef CLTENSOR_CHECK

// The first stray index is recorded at the start of the report. Every stray access goes to the
// spare element at byte 128 of it.
__global char *cltensor_locate(__global const void *cltensor_base, __global long *cltensor_stray,
                               int cltensor_rank, const long *cltensor_words, long cltensor_a,
                               long cltensor_b, long cltensor_c, long cltensor_d, long cltensor_e,
                               long cltensor_f) {
    const long *cltensor_stride = cltensor_words + 1 + cltensor_rank;
    const long *cltensor_lower = cltensor_stride + cltensor_rank;
    const long *cltensor_upper = cltensor_lower + cltensor_rank;
    const long cltensor_index[6] = {cltensor_a, cltensor_b, cltensor_c,
                                    cltensor_d, cltensor_e, cltensor_f};
    long cltensor_offset = cltensor_words[0];
    for (int cltensor_axis = 0; cltensor_axis < cltensor_rank; cltensor_axis++) {
        long cltensor_at = cltensor_index[cltensor_axis];
        if (cltensor_at < cltensor_lower[cltensor_axis] ||
            cltensor_at >= cltensor_upper[cltensor_axis]) {
            if (atomic_xchg((volatile __global int *)cltensor_stray, 1) == 0)
                for (int cltensor_each = 0; cltensor_each < cltensor_rank; cltensor_each++)
                    cltensor_stray[1 + cltensor_each] = cltensor_index[cltensor_each];
            return (__global char *)cltensor_stray + 128;
        }
        cltensor_offset += cltensor_at * cltensor_stride[cltensor_axis];
    }
    return (__global char *)cltensor_base + cltensor_offset;
}

#define CLTENSOR_TENSOR(n, type, name)                                            \
    __global type *name##_cltensor_data, cltensor_layout##n name##_cltensor_layout, \
        __global long *name##_cltensor_report
#define CLTENSOR_ARG(name) name##_cltensor_data, name##_cltensor_layout, name##_cltensor_report
#define CLTENSOR_AT(n, name, row, x, a, b, c, d, e, f)                                    \
    (*(CLTENSOR_POINTER(name))cltensor_locate(                                            \
        name##_cltensor_data, name##_cltensor_report, n, CLTENSOR_OF_RANK(n, name),       \
        (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f)))
#define CLTENSOR_OF_RANK(n, name) \
    (CLTENSOR_EXPECT_RANK(n, name), &name##_cltensor_layout.cltensor_offset)

#else

#define CLTENSOR_TENSOR(n, type, name) \
    __global type *name##_cltensor_data, cltensor_layout##n name##_cltensor_layout
#define CLTENSOR_ARG(name) name##_cltensor_data, name##_cltensor_layout
#define CLTENSOR_AT(n, name, row, x, a, b, c, d, e, f)                                     \
    ((CLTENSOR_POINTER(name))(CLTENSOR_EXPECT_RANK(n, name),                               \
                              (__global char *)name##_cltensor_data +                      \
                                  name##_cltensor_layout.cltensor_offset + (row)))[(long)(x)]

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

// An axis's entry in a layout. Does not compile for a constant axis that the tensor lacks.
#define CLTENSOR_OF_AXIS(entries, axis)                                                    \
    ((long)entries[(void)sizeof(struct {                                                   \
        char cltensor_axis_is_past_the_rank[                                               \
            __builtin_constant_p(axis) ? ((ulong)(axis) < sizeof entries / 8 ? 1 : -1) : 1]; \
    }), (axis)])
#define CLTENSOR_EXTENT(name, axis) CLTENSOR_OF_AXIS(name##_cltensor_layout.cltensor_extent, axis)
#define CLTENSOR_STRIDE(name, axis) CLTENSOR_OF_AXIS(name##_cltensor_layout.cltensor_stride, axis)
// The second level expands a name that is a macro, as `TENSORn` and `ATn` do.
#define TENSOR_ARG(name) CLTENSOR_ARG(name)
#ifndef EXTENT
#define EXTENT(name, axis) CLTENSOR_EXTENT(name, axis)
#endif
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
