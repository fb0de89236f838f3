use cltensor::cl_object;

cl_object! {
    struct Scaled(len: f32) { element: u8, size: len }
}

fn main() {}
