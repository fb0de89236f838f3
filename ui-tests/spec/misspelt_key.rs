use cltensor::cl_object;

cl_object! {
    struct Lut(len: usize) { elemnet: u8, size: len }
}

fn main() -> cltensor::Result<()> {
    // Uses of the broken kind add no errors.
    Lut::new(256)?.map::<u8>()?[0] = 1;
    Ok(())
}
