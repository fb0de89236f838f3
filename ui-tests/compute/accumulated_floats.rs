use cltensor::{Tensor, compute};

fn main() -> cltensor::Result<()> {
    let mut totals = Tensor::<f32, 1>::new([4])?;
    compute::accumulate(&mut totals, [4], (), |index, ()| (index, 1.0.into()))
}
