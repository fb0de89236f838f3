use cltensor::cl_object;

cl_object! {
    struct Row { element: u8, size: 8, parent: cltensor::Tensor<u8, 2>, origin: [0, 0] }
    struct Half { element: f32, size: 4, parent: Row<'_>, origin: 0 }
}

fn main() {}
