use cltensor::cl_object;

cl_object! {
    struct Frame { element: u8, parts: { luma: { element: u8, size: 16 } } }
}

fn main() {}
