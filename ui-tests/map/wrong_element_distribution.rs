use cltensor::Distribution1D;

fn main() -> cltensor::Result<()> {
    let mut bins = Distribution1D::new(16, 0, 256)?;
    bins.map_async::<i32>()?.wait()?;
    Ok(())
}
