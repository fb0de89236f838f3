use cltensor::cl_object;

cl_object! {
    struct Lut(pub values: &[u8]) { element: u8, size: values.len() }
}

fn main() {}
