use cltensor::cl_object;

cl_object! {
    struct Row(y: usize) { element: u8, size: 16, parent: impl ClObject<3>, origin: [y, 0] }
}

fn main() {}
