use cltensor::Tensor;

fn main() -> cltensor::Result<()> {
    let mut image = Tensor::<u8, 2>::new([480, 640])?;
    let mut first = image.sub_tensor_mut([0, 0], [8, 8])?;
    let second = image.sub_tensor_mut([4, 4], [8, 8])?;
    first.copy_from(&second)?;
    Ok(())
}
