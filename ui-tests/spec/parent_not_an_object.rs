use cltensor::cl_object;

cl_object! {
    struct Head { element: u8, size: 16, parent: Vec<u8>, origin: [0] }
}

fn main() {}
