use cltensor::{ClImage, Unorm8};

fn main() -> cltensor::Result<()> {
    let mut image = ClImage::<Unorm8, 2>::new([480, 640])?;
    image.map::<f32>()?;
    Ok(())
}
