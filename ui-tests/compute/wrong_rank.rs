use cltensor::{Tensor, compute};

fn main() -> cltensor::Result<()> {
    let (image, mut row) = (Tensor::<u8, 2>::new([4, 4])?, Tensor::<u8, 1>::new([4])?);
    compute::assign(&mut row, &image, |[x], image| image.at([x]))
}
