use cltensor::cl_object;

cl_object! {
    struct Image(extents: [usize; 2]) { element: u8, size: extents }
}

fn main() {}
