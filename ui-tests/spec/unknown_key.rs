use cltensor::cl_object;

cl_object! {
    struct Lut(len: usize) { element: u8, size: len, align: 16 }
}

fn main() {}
