// Multiplies each pixel by `factor`.
__kernel void gain(TENSOR2(float, image), float factor) {
    size_t y = get_global_id(1), x = get_global_id(0);
    if (y < EXTENT(image, 0) && x < EXTENT(image, 1)) AT2(image, y, x) *= factor;
}
