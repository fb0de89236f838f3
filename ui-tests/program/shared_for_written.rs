use cltensor::{Result, Tensor, cl_program};

cl_program! { struct Kernels = source "__kernel void gain(TENSOR2(float, image), float factor) {}"; }

fn main() -> Result<()> {
    let image = Tensor::<f32, 2>::new([4, 4])?;
    let kernels = Kernels::new()?;
    unsafe { kernels.gain([4, 4], &image, 1.5) }?;
    Ok(())
}
