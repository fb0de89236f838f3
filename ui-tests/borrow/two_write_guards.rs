use cltensor::Tensor;

fn main() -> cltensor::Result<()> {
    let mut image = Tensor::<u8, 2>::new([480, 640])?;
    let first = image.map::<u8>()?;
    let second = image.map::<u8>()?;
    drop((first, second));
    Ok(())
}
