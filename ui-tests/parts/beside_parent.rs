use cltensor::cl_object;

cl_object! {
    struct Frame { parts: { luma: { element: u8, size: 16 } }, parent: Other, origin: 0 }
}

fn main() {}
