use cltensor::Tensor;

fn main() -> cltensor::Result<()> {
    let image = Tensor::<u8, 2>::new([480, 640])?;
    let pending = image.map_read_async::<u8>()?;
    println!("{}", pending[[0, 0]]);
    Ok(())
}
