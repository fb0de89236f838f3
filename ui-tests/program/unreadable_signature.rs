cltensor::cl_program! {
    struct Kernels = source "__kernel void NAME(float)(int a) {}";
}

fn main() {}
