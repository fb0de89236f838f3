use cltensor::cl_object;

cl_object! {
    struct Line(pub mut len: usize) { element: u8, size: 2 * len }
}

fn main() {}
