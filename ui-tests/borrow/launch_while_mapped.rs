use cltensor::{Program, Tensor};

fn main() -> cltensor::Result<()> {
    let kernel = Program::build("__kernel void k(__global uchar *x) {}")?.kernel("k")?;
    let mut image = Tensor::<u8, 2>::new([480, 640])?;
    let guard = image.map_read::<u8>()?;
    unsafe { kernel.launch([1], (&mut image,)) }?;
    guard.unmap()?;
    Ok(())
}
