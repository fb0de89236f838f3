cltensor::cl_object! {
    pub struct Planes(pub len: usize) {
        parts: { first: { element: u8, size: len } },
        input: inputs::PlanesInput,
    }
}

fn main() {}
