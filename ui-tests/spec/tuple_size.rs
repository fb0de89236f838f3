use cltensor::cl_object;

cl_object! {
    struct Image(height: usize, width: usize) { element: u8, size: (height, width) }
}

fn main() {}
