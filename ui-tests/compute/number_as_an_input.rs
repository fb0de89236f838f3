use cltensor::{Tensor, compute};

fn main() -> cltensor::Result<()> {
    let mut row = Tensor::<f32, 1>::new([4])?;
    compute::update(&mut row, 2.0f32, |old, _, _| old)
}
