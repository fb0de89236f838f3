use cltensor::cl_object;

cl_object! {
    struct Frame { parts: { luma: { element: u8, size: 4 }, luma: { element: u8, size: 8 } } }
}

fn main() {}
