use cltensor::cl_object;

cl_object! {
    struct Lut(len: usize) { element: u8, size: length * 2 }
}

fn main() {}
