use cltensor::cl_object;

cl_object! {
    struct Lut(len: usize, len: u32) { element: u8, size: len }
}

fn main() {}
