cltensor::cl_object! {
    pub struct Planes(pub len: usize) {
        parts: { first: { element: u8, size: len } },
        input: PlanesInput,
    }
}

fn main() -> cltensor::Result<()> {
    let mut planes = Planes::new(4)?;
    cltensor::compute::assign(&mut planes.first_mut(), &planes, |x, planes| planes.first.at(x))
}
