use cltensor::cl_object;

cl_object! {
    struct Lut(len: usize) { element: u8, size: len, size: 256 }
}

fn main() {}
