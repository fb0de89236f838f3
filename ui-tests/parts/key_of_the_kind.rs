use cltensor::cl_object;

cl_object! {
    struct Frame(len: usize) { parts: { luma: { element: u8, size: len, require: len > 0 } } }
}

fn main() {}
