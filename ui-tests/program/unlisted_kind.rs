cltensor::cl_program! { struct Kernels = source "__kernel void f(KIND(Hog, hog)) {}"; }

fn main() {}
