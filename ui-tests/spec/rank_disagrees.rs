use cltensor::cl_object;

cl_object! {
    struct Image(side: usize) { element: u8, rank: 3, size: [side, side] }
}

fn main() {}
