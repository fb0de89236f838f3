use cltensor::cl_object;

cl_object! {
    struct Row { element: u8, size: 16, parent: impl ClObject, origin: [0, 0] }
}

fn main() {}
