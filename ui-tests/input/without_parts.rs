cltensor::cl_object! {
    pub struct Planes(pub len: usize) {
        element: u8,
        size: len,
        input: PlanesInput,
    }
}

fn main() {}
