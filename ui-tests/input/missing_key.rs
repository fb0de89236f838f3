cltensor::cl_object! {
    pub struct Planes(pub len: usize) {
        parts: { first: { element: u8, size: len } },
    }
}

fn main() -> cltensor::Result<()> {
    let planes = Planes::new(4)?;
    cltensor::compute::tensor([4], &planes, |[x], _| x).map(drop)
}
