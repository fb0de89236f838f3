use cltensor::cl_object;

cl_object! {
    struct Lut(len: usize) { element: u8, size: len }
}

fn main() -> cltensor::Result<()> {
    Lut::new(256)?.map::<u16>()?;
    Ok(())
}
