use cltensor::Tensor;

fn main() -> cltensor::Result<()> {
    let mut image = Tensor::<u8, 2>::new([480, 640])?;
    image.map::<f32>()?;
    Ok(())
}
