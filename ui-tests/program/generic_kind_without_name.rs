cltensor::cl_program! { struct Kernels = source "__kernel void f(int a) {}" { kinds: [List<u8>] } }

fn main() {}
