use cltensor::cl_object;

cl_object! {
    struct Line(mut gain: f32) { element: u8, size: 2 }
}

fn main() {}
