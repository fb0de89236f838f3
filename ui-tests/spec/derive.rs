use cltensor::cl_object;

cl_object! {
    #[derive(Clone)]
    struct Lut(len: usize) { element: u8, size: len }
}

fn main() {}
