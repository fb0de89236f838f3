use cltensor::{Result, Tensor, cl_program};

cl_program! { struct Kernels = source "__kernel void invert(__global uchar3 *pixels) {}"; }

fn main() -> Result<()> {
    let mut pixels = Tensor::<[u8; 3], 1>::new([4])?;
    let kernels = Kernels::new()?;
    unsafe { kernels.invert([4], &mut pixels) }?;
    Ok(())
}
