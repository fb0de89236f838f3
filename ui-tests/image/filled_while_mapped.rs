fn main() -> cltensor::Result<()> {
    let mut image = cltensor::ClImage::<f32, 2>::new([480, 640])?;
    let guard = image.map_read::<f32>()?;
    image.fill(1.0)?;
    guard.unmap()
}
