use cltensor::cl_object;

cl_object! {
    struct Line(pub set_gain: bool, pub mut gain: f32) { element: u8, size: 2 }
}

fn main() {}
