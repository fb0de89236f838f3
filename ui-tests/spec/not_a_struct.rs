use cltensor::cl_object;

cl_object! {
    enum Lut { element: u8, size: 256 }
}

fn main() {}
