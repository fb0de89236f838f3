use cltensor::cl_object;

cl_object! {
    struct Frame(pub depth: usize) { parts: { depth: { element: u16, size: depth } } }
}

fn main() {}
