// Quantizing and dequantizing, bit for bit as `Quantized` does on the host.
//
// OpenCL lets division be 2.5 ulp off, and lets a device flush subnormal numbers to zero. So this
// uses only +, * and fma, which are correctly rounded, and only on normal numbers.

#pragma OPENCL FP_CONTRACT OFF

// A channel is an int4: the bits of its scale, the bits of 1 / significand(scale), and its offset.

// |x| = significand(x) * 2^(exponent(x) - 150), for the bits of any finite x.
int exponent(int bits) { return max(bits >> 23 & 0xff, 1); }
float significand(int bits) { return (bits & 0x7fffffff) - ((exponent(bits) - 1) << 23); }

// An offset may be too long for a float, but each of these parts fits.
float high_part(int offset) { return offset & ~0xff; }
float low_part(int offset) { return offset & 0xff; }

// The result is exact wherever it is within 16 bits.
float quantized(float value, int4 channel) {
    int bits = as_int(value), magnitude = bits & 0x7fffffff;
    float a = significand(bits), b = significand(channel.x), reciprocal = as_float(channel.y);

    // One step brings a / b within an ulp, and a second rounds it correctly (Markstein's theorem).
    float quotient = a * reciprocal;
    quotient = fma(fma(-quotient, b, a), reciprocal, quotient);
    quotient = fma(fma(-quotient, b, a), reciprocal, quotient);

    // Past 2^60 either way, every quotient rounds to zero or is clamped, as infinity must be.
    int shift = magnitude == 0x7f800000 ? 60 : clamp(exponent(bits) - exponent(channel.x), -60, 60);
    float steps = round(quotient * as_float((shift + 127) << 23));
    steps = magnitude > 0x7f800000 ? 0.0f : bits < 0 ? -steps : steps;
    return steps + high_part(channel.z) + low_part(channel.z);
}

float dequantized(float integer, int4 channel) {
    float steps = integer - low_part(channel.z) - high_part(channel.z);
    if (channel.x >= 1 << 23) return steps * as_float(channel.x);

    // A subnormal scale's bits count units of 2^-149, and so do those of a subnormal result.
    float units = fabs(steps) * channel.x;
    int magnitude = units < 0x1p23f ? (int)units : as_int(units) - (149 << 23);
    return as_float(magnitude | (as_int(steps) & INT_MIN));
}

// The elements of one row that a work-item converts: every `lanes`th from `first` up to `end`.
typedef struct {
    long row[5], channel, first, end;
} Run;

// Rows are cut into segments of `span` elements, and `lanes`, a power of two, share a segment.
Run run_of(TENSOR6(const float, reals), int axis, int lanes, int span, long segments_per_row) {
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

// Runs `statement` with each `x` and its `channel`. A step of 1 has a loop of its own, which a CPU's
// compiler can vectorise. With no `axis`, which is -1, the only channel is `whole`.
#define FOR_EACH_ELEMENT(statement)                                                     \
    Run run = run_of(TENSOR_ARG(reals), axis, lanes, span, segments_per_row);         \
    if (axis == 5) {                                                                    \
        for (long x = run.first; x < run.end; x += lanes) {                             \
            int4 channel = AT1(channels, x);                                            \
            statement;                                                                  \
        }                                                                               \
        return;                                                                         \
    }                                                                                   \
    int4 channel = axis < 0 ? whole : AT1(channels, run.channel);                       \
    if (lanes == 1)                                                                     \
        for (long x = run.first; x < run.end; x++) statement;                           \
    else                                                                                \
        for (long x = run.first; x < run.end; x += lanes) statement;

#define PLAN TENSOR1(const int4, channels), int4 whole, int axis, int lanes, int span, long segments_per_row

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
