use cltensor::Tensor;

fn main() -> cltensor::Result<()> {
    let mut image = Tensor::<u8, 2>::new([480, 640])?;
    let mut guard = image.map::<u8>()?;
    drop(image);
    guard[[0, 0]] = 1;
    Ok(())
}
