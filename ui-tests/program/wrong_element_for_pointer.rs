use cltensor::{Result, Tensor, cl_program};

cl_program! { struct Kernels = source "__kernel void sum(__global const float *values) {}"; }

fn main() -> Result<()> {
    let bytes = Tensor::<u8, 1>::new([4])?;
    let kernels = Kernels::new()?;
    unsafe { kernels.sum([4], &bytes) }?;
    Ok(())
}
