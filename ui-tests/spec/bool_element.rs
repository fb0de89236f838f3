use cltensor::cl_object;

cl_object! {
    struct Mask(len: usize) { element: bool, size: len }
}

fn main() {}
