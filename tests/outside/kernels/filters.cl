__kernel void rescale(TENSOR2(float, image), Line line) {
    size_t y = get_global_id(1), x = get_global_id(0);
    AT2(image, y, x) = AT2(image, y, x) * line.gain + line.bias;
}
