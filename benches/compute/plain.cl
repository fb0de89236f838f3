// Each row as one would first write it: one element for each work-item, with the library's macros.

#define X get_global_id(0)
#define Y get_global_id(1)
#define Z get_global_id(2)
#define CLAMPED(t, y, x) \
    AT2(t, clamp((long)(y), 0L, EXTENT(t, 0) - 1), clamp((long)(x), 0L, EXTENT(t, 1) - 1))

__kernel void twice_plus(TENSOR2(float, out), TENSOR2(const float, a), TENSOR2(const float, b)) {
    AT2(out, Y, X) = 2 * AT2(a, Y, X) + AT2(b, Y, X);
}

__kernel void brighten(TENSOR2(uchar, out), TENSOR2(const uchar, a)) {
    AT2(out, Y, X) = add_sat(AT2(a, Y, X), (uchar)7);
}

__kernel void transpose(TENSOR2(float, out), TENSOR2(const float, a)) {
    AT2(out, Y, X) = AT2(a, X, Y);
}

__kernel void sum_columns(TENSOR1(float, out), TENSOR2(const float, a)) {
    float sum = 0;
    for (long y = 0; y < EXTENT(a, 0); y++) sum += AT2(a, y, X);
    AT1(out, X) = sum;
}

__kernel void sum_rows(TENSOR1(float, out), TENSOR2(const float, a)) {
    float sum = 0;
    for (long x = 0; x < EXTENT(a, 1); x++) sum += AT2(a, X, x);
    AT1(out, X) = sum;
}

__kernel void laplacian(TENSOR2(float, out), TENSOR2(const float, a)) {
    AT2(out, Y, X) = CLAMPED(a, Y - 1, X) + CLAMPED(a, Y + 1, X) + CLAMPED(a, Y, X - 1) +
                     CLAMPED(a, Y, X + 1) - 4 * AT2(a, Y, X);
}

__kernel void to_planes(TENSOR3(float, out), TENSOR3(const uchar, a)) {
    for (int c = 0; c < 3; c++) AT3(out, c, Y, X) = (AT3(a, Y, X, c) - 120.0f) * 0.017f;
}

__constant int WEIGHTS[5] = {1, 4, 6, 4, 1};

__kernel void gaussian(TENSOR2(uchar, out), TENSOR2(const uchar, a)) {
    int sum = 0;
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++)
            sum += WEIGHTS[dy + 2] * WEIGHTS[dx + 2] * CLAMPED(a, Y + dy, X + dx);
    AT2(out, Y, X) = (sum + 128) >> 8;
}

__kernel void product(TENSOR2(float, out), TENSOR2(const float, a), TENSOR2(const float, b)) {
    float sum = 0;
    for (long k = 0; k < EXTENT(a, 1); k++) sum += AT2(a, Y, k) * AT2(b, k, X);
    AT2(out, Y, X) = sum;
}

__kernel void convolve(TENSOR3(float, out), TENSOR3(const float, a), TENSOR4(const float, weights)) {
    float sum = 0;
    for (long c = 0; c < EXTENT(a, 0); c++)
        for (int dy = 0; dy < 3; dy++)
            for (int dx = 0; dx < 3; dx++) {
                long y = Y + dy - 1, x = X + dx - 1;
                if (y >= 0 && y < EXTENT(a, 1) && x >= 0 && x < EXTENT(a, 2))
                    sum += AT3(a, c, y, x) * AT4(weights, Z, c, dy, dx);
            }
    AT3(out, Z, Y, X) = sum;
}

__kernel void resize(TENSOR2(float, out), TENSOR2(const float, a), float scale) {
    float y = (Y + 0.5f) * scale - 0.5f, x = (X + 0.5f) * scale - 0.5f;
    int top = floor(y), left = floor(x);
    float upper = mix(CLAMPED(a, top, left), CLAMPED(a, top, left + 1), x - left);
    float lower = mix(CLAMPED(a, top + 1, left), CLAMPED(a, top + 1, left + 1), x - left);
    AT2(out, Y, X) = mix(upper, lower, y - top);
}

__kernel void pool(TENSOR2(float, out), TENSOR2(const float, a)) {
    AT2(out, Y, X) = fmax(fmax(AT2(a, 2 * Y, 2 * X), AT2(a, 2 * Y, 2 * X + 1)),
                          fmax(AT2(a, 2 * Y + 1, 2 * X), AT2(a, 2 * Y + 1, 2 * X + 1)));
}

__kernel void look_up(TENSOR2(uchar, out), TENSOR2(const uchar, a), TENSOR1(const uchar, table)) {
    AT2(out, Y, X) = AT1(table, AT2(a, Y, X));
}

__kernel void histogram(TENSOR1(uint, bins), TENSOR2(const uchar, a)) {
    atomic_inc(&AT1(bins, AT2(a, Y, X)));
}

__kernel void to_grey(TENSOR2(uchar, out), TENSOR3(const uchar, a)) {
    AT2(out, Y, X) = (77 * AT3(a, Y, X, 0) + 150 * AT3(a, Y, X, 1) + 29 * AT3(a, Y, X, 2)) >> 8;
}

__kernel void mirror(TENSOR2(uchar, out), TENSOR2(const uchar, a)) {
    AT2(out, Y, X) = AT2(a, Y, EXTENT(a, 1) - 1 - X);
}

__kernel void biased_tanh(TENSOR2(float, out), TENSOR2(const float, a), TENSOR1(const float, bias)) {
    AT2(out, Y, X) = tanh(AT2(a, Y, X) + AT1(bias, Y));
}

__kernel void to_half(TENSOR2(ushort, out), TENSOR2(const float, a)) {
    vstore_half_rte(AT2(a, Y, X), 0, (__global half *)&AT2(out, Y, X));
}
