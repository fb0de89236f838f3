use cltensor::cl_object;

cl_object! {
    struct Glass { parts: { clear: { element: u8, size: 16 } } }
}

fn main() {}
