use cltensor::cl_object;

cl_object! {
    struct Names(len: usize) { element: String, size: len }
}

fn main() {}
