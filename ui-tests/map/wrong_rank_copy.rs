use cltensor::Tensor;

fn main() -> cltensor::Result<()> {
    let mut image = Tensor::<u8, 2>::new([480, 640])?;
    image.copy_from(&Tensor::<u8, 3>::new([1, 480, 640])?)?;
    Ok(())
}
