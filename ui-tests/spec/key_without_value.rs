use cltensor::cl_object;

cl_object! {
    struct Lut(size: usize) { element: u8, size }
}

fn main() {}
