use cltensor::{QAsymm8, Tensor};

fn main() -> cltensor::Result<()> {
    Tensor::<QAsymm8, 1>::new([8])?.map::<u8>()?;
    Ok(())
}
