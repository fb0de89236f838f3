use cltensor::Tensor;

fn main() -> cltensor::Result<()> {
    let image = Tensor::<u8, 2>::new([480, 640])?;
    image.map_read::<u8>()?[[0, 0]] = 1;
    Ok(())
}
