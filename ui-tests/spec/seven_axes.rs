use cltensor::cl_object;

cl_object! {
    struct Deep(n: usize) { element: u8, size: [n, n, n, n, n, n, n] }
}

fn main() {}
