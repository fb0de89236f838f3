use cltensor::cl_object;

cl_object! {
    struct Tile(row: usize) { element: u8, size: [16, 16], origin: [row, 0] }
}

fn main() {}
