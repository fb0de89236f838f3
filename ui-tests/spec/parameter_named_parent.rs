use cltensor::cl_object;

cl_object! {
    struct Image(height: usize, width: usize) { element: u8, size: [height, width] }
    struct Row(parent: usize) { element: u8, size: 16, parent: Image, origin: [0, 0] }
}

fn main() {}
