use cltensor::cl_object;

cl_object! {
    struct Lut<'a>(values: &'a [u8]) { element: u8, size: values.len() }
}

fn main() {}
