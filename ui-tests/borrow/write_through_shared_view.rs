use cltensor::Tensor;

fn main() -> cltensor::Result<()> {
    let image = Tensor::<u8, 2>::new([480, 640])?;
    image.sub_tensor([0, 0], [8, 8])?.fill(1)?;
    Ok(())
}
