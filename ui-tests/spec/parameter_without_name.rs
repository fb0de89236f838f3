use cltensor::cl_object;

cl_object! {
    struct Lut(usize) { element: u8, size: 256 }
}

fn main() {}
