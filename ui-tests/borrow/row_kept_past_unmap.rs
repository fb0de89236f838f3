use cltensor::Tensor;

fn main() -> cltensor::Result<()> {
    let image = Tensor::<u8, 2>::new([480, 640])?;
    let guard = image.map_read::<u8>()?;
    let row = guard.rows().next();
    drop(guard);
    println!("{row:?}");
    Ok(())
}
