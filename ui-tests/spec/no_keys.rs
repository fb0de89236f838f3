use cltensor::cl_object;

cl_object! {
    struct Lut(len: usize);
}

fn main() {}
