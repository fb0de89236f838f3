cltensor::cl_program! {
    struct Kernels = source "__kernel void f() {}" { skip: [g] }
}

fn main() {}
