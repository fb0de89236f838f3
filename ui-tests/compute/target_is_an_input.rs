use cltensor::{Tensor, compute};

fn main() -> cltensor::Result<()> {
    let mut row = Tensor::<u8, 1>::new([4])?;
    compute::assign(&mut row, &row, |[x], row| row.at([3 - x]))
}
