use cltensor::cl_object;

cl_object! {
    struct Frame { parts: { luma: { element: u8, size: 4 }, names: { element: String, size: 4 } } }
}

fn main() {}
