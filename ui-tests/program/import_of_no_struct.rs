cltensor::cl_program! { struct Kernels = source "__kernel void f(int a) {}" { import: [Spot] } }

fn main() {}
