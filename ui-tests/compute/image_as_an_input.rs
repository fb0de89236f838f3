use cltensor::{ClImage, Tensor, compute};

fn main() -> cltensor::Result<()> {
    let (image, mut row) = (ClImage::<f32, 2>::new([4, 4])?, Tensor::<f32, 1>::new([4])?);
    compute::update(&mut row, &image, |old, _, _| old)
}
