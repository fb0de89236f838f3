use cltensor::Tensor;

fn main() -> cltensor::Result<()> {
    Tensor::<usize, 1>::new([8])?;
    Ok(())
}
