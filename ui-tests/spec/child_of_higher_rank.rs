use cltensor::cl_object;

cl_object! {
    struct Image(height: usize, width: usize) { element: u8, size: [height, width] }
    struct Cube { element: u8, size: [2, 2, 2], parent: Image, origin: [0, 0] }
}

fn main() {}
