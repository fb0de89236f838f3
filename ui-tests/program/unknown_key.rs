cltensor::cl_program! {
    struct Kernels = source "__kernel void f() {}" { defines: [N = 1] }
}

fn main() {}
