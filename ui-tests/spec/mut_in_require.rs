use cltensor::cl_object;

cl_object! {
    struct Line(pub mut gain: f32) { element: u8, size: 2, require: gain > 0.0 }
}

fn main() {}
