use cltensor::cl_object;

cl_object! {
    struct Lut(len: usize) { size: len }
}

fn main() {}
