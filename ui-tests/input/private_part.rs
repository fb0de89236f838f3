mod format {
    cltensor::cl_object! {
        pub struct Planes(pub len: usize) {
            parts: { pub(self) first: { element: u8, size: len } },
            input: PlanesInput,
        }
    }
}

fn main() -> cltensor::Result<()> {
    let planes = format::Planes::new(4)?;
    cltensor::compute::tensor([4], &planes, |x, planes| planes.first.at(x)).map(drop)
}
