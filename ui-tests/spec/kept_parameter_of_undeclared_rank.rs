use cltensor::cl_object;

cl_object! {
    struct Run(pub at: [usize; P]) { element: u8, size: 4, parent: impl ClObject<P>, origin: at }
}

fn main() {}
