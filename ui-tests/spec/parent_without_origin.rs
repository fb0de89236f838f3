use cltensor::cl_object;

cl_object! {
    struct Image(height: usize, width: usize) { element: u8, size: [height, width] }
    struct Tile { element: u8, size: [16, 16], parent: Image }
}

fn main() {}
