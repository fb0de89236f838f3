#[derive(Clone, Copy, cltensor::Element)]
#[repr(C)]
struct Point(f32, f32);

type Vertex = Point;

cltensor::cl_program! {
    struct Kernels = source "__kernel void f(Vertex v) {}" { structs: [Vertex] }
}

fn main() {}
