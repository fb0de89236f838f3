// Quantizing and dequantizing, bit for bit as `Quantized` does on the host.
//
// OpenCL lets division be 2.5 ulp off, and lets a device flush subnormal numbers to zero. So this
// uses only +, * and fma, which are correctly rounded, and only on normal numbers.

#pragma OPENCL FP_CONTRACT OFF

// A loop that calls a function is not vectorised.
#define INLINE static inline __attribute__((always_inline))

typedef struct {
    int scale; // As bits, which no device flushes to zero.
    float reciprocal; // One over the scale's significand, correctly rounded.
    int offset;
} Channel;

// The table has a row for each field, so that neighbouring channels load as vectors.
#define CHANNEL(index) {AT2(table, 0, index), as_float(AT2(table, 1, index)), AT2(table, 2, index)}

// |x| = significand(x) * 2^(exponent(x) - 150), for the bits of any finite x.
INLINE int exponent(int bits) { return max(bits >> 23 & 0xff, 1); }
INLINE float significand(int bits) { return (bits & 0x7fffffff) - ((exponent(bits) - 1) << 23); }

// An offset may be too long for a float, but each of these parts fits.
INLINE float high_part(int offset) { return offset & ~0xff; }
INLINE float low_part(int offset) { return offset & 0xff; }

// The result is exact wherever it is within 16 bits.
INLINE float quantized(float value, Channel channel) {
    int bits = as_int(value), magnitude = bits & 0x7fffffff;
    float a = significand(bits), b = significand(channel.scale);

    // One step brings a / b within an ulp, and a second rounds it correctly (Markstein's theorem).
    float quotient = a * channel.reciprocal;
    quotient = fma(fma(-quotient, b, a), channel.reciprocal, quotient);
    quotient = fma(fma(-quotient, b, a), channel.reciprocal, quotient);

    // Past 2^60 either way, every quotient rounds to zero or is clamped, as infinity must be.
    int shift = clamp(exponent(bits) - exponent(channel.scale), -60, 60);
    if (magnitude == 0x7f800000) shift = 60;
    float steps = round(quotient * as_float((shift + 127) << 23));
    steps = magnitude > 0x7f800000 ? 0.0f : bits < 0 ? -steps : steps;
    return steps + high_part(channel.offset) + low_part(channel.offset);
}

INLINE float dequantized(float integer, Channel channel) {
    float steps = integer - low_part(channel.offset) - high_part(channel.offset);
    if (channel.scale >= 1 << 23) return steps * as_float(channel.scale);

    // A subnormal scale's bits count units of 2^-149, and so do those of a subnormal result.
    float units = fabs(steps) * channel.scale;
    int magnitude = units < 0x1p23f ? (int)units : as_int(units) - (149 << 23);
    return as_float(magnitude | (as_int(steps) & INT_MIN));
}

// The elements of one row that a work-item converts: every `lanes`th from `first` up to `end`.
typedef struct {
    long row[5], channel, first, end;
} Run;

// Rows are cut into segments of `span` elements, and `lanes`, a power of two, share a segment.
INLINE Run run_of(TENSOR6(const float, reals), int axis, int lanes, int span,
                  long segments_per_row) {
    Run run = {{0}, 0, 0, 0};
    long segment = get_global_id(0) >> (31 - clz(lanes)), rest = segment / segments_per_row;
    long start = (segment - rest * segments_per_row) * span;
#pragma unroll
    for (int each = 4; each >= 0; each--) {
        long extent = EXTENT(reals, each), outer = rest < extent ? 0 : rest / extent;
        run.row[each] = rest - outer * extent;
        if (each == axis) run.channel = run.row[each];
        rest = outer;
    }
    run.first = start + (get_global_id(0) & (lanes - 1));
    // The launch is rounded up to whole work-groups.
    run.end = rest == 0 ? min(start + span, EXTENT(reals, 5)) : 0;
    return run;
}

#define IN_ROW(tensor) AT6(tensor, run.row[0], run.row[1], run.row[2], run.row[3], run.row[4], x)

// A step of 1 has a loop of its own, which a CPU's compiler can vectorise.
#define FOR_EACH_X(statement)                                   \
    if (lanes == 1)                                             \
        for (long x = run.first; x < run.end; x++) statement    \
    else                                                        \
        for (long x = run.first; x < run.end; x += lanes) statement

// Runs `statement` with each `x` and its `channel`. If `axis` is -1, the only channel is `whole`.
#define FOR_EACH_ELEMENT(statement)                                           \
    Run run = run_of(TENSOR_ARG(reals), axis, lanes, span, segments_per_row); \
    if (axis == 5) {                                                          \
        FOR_EACH_X({ Channel channel = CHANNEL(x); statement; })              \
    } else {                                                                  \
        Channel channel = {whole.x, as_float(whole.y), whole.z};              \
        if (axis >= 0) channel = (Channel)CHANNEL(run.channel);               \
        FOR_EACH_X({ statement; })                                            \
    }

#define PLAN \
    TENSOR2(const int, table), int4 whole, int axis, int lanes, int span, long segments_per_row

#define KERNELS(type, lowest, highest)                                                              \
    __kernel void quantize_##type(TENSOR6(type, integers), TENSOR6(const float, reals), PLAN) {     \
        FOR_EACH_ELEMENT(IN_ROW(integers) = clamp(quantized(IN_ROW(reals), channel), lowest, highest)) \
    }                                                                                               \
    __kernel void dequantize_##type(TENSOR6(float, reals), TENSOR6(const type, integers), PLAN) {   \
        FOR_EACH_ELEMENT(IN_ROW(reals) = dequantized(IN_ROW(integers), channel))                    \
    }

KERNELS(uchar, 0.0f, 255.0f)
KERNELS(char, -128.0f, 127.0f)
KERNELS(ushort, 0.0f, 65535.0f)
KERNELS(short, -32768.0f, 32767.0f)
