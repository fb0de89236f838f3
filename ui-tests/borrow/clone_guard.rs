use cltensor::Tensor;

fn main() -> cltensor::Result<()> {
    let mut image = Tensor::<u8, 2>::new([480, 640])?;
    let guard = image.map::<u8>()?;
    let twin = guard.clone();
    Ok(())
}
