cltensor::cl_program! {
    struct Kernels = source "typedef struct { float x, y; } Spot; __kernel void f(__global Spot *s) {}";
}

fn main() {}
