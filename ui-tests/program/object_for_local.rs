use cltensor::{Result, Tensor, cl_program};

cl_program! { struct Kernels = source "__kernel void reduce(__local float *scratch) {}"; }

fn main() -> Result<()> {
    let mut scratch = Tensor::<f32, 1>::new([4])?;
    let kernels = Kernels::new()?;
    unsafe { kernels.reduce([4], &mut scratch) }?;
    Ok(())
}
