use cltensor::cl_object;

cl_object! {
    struct Frame { parts: { luma: u8 } }
}

fn main() {}
