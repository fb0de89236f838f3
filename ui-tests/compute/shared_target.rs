use cltensor::{Tensor, compute};

fn main() -> cltensor::Result<()> {
    let row = Tensor::<u8, 1>::new([4])?;
    compute::assign(&row, (), |_, ()| 0.into())
}
