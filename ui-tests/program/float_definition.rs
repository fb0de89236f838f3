cltensor::cl_program! {
    struct Kernels = source "__kernel void f() {}" { define: [GAIN = 1.5] }
}

fn main() {}
