use cltensor::cl_object;

cl_object! {
    struct Image(height: usize, width: usize) { element: u8, size: [height, width] }
    struct Tile { element: u8, size: 16, parent: Image, origin: [0, 0], padding: Padding::NONE }
}

fn main() {}
