use cltensor::cl_object;

cl_object! {
    struct Lut(pub shape: usize) { element: u8, size: shape }
}

fn main() {}
