use cltensor::cl_object;

cl_object! {
    struct Frame { parts: {} }
}

fn main() {}
