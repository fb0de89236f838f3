// Adds each pixel of `image` to its bin. There are 256 bins.
__kernel void count(TENSOR2(const uchar, image), __global uint *bins) {
    atomic_inc(&bins[AT2(image, get_global_id(1), get_global_id(0))]);
}

// Replaces each pixel of `image` with its entry in `table`, which has 256.
__kernel void look_up(TENSOR2(uchar, image), __global const uchar *table) {
    size_t y = get_global_id(1), x = get_global_id(0);
    AT2(image, y, x) = table[AT2(image, y, x)];
}
