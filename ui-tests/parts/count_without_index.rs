use cltensor::cl_object;

cl_object! {
    struct Pyramid(depth: usize) { parts: { levels[depth]: { element: u8, size: 4 } } }
}

fn main() {}
