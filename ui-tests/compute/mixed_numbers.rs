use cltensor::{Tensor, compute};

fn main() -> cltensor::Result<()> {
    let (grey, mut out) = (Tensor::<u8, 1>::new([4])?, Tensor::<f32, 1>::new([4])?);
    compute::update(&mut out, &grey, |old, i, grey| old * grey.at(i))
}
