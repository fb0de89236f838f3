use cltensor::cl_object;

cl_object! {
    struct Frame(len: usize) {
        parts: { luma: { element: u8, size: len }, depth: { element: f32, size: len } },
    }
    struct Row { element: u8, size: 4, parent: Frame, origin: 0 }
}

fn main() {}
