use cltensor::{Result, Tensor, cl_program};

cl_program! { struct Kernels = source "__kernel void blur(TENSOR2(const float, from), TENSOR2(float, into)) {}"; }

fn main() -> Result<()> {
    let mut image = Tensor::<f32, 2>::new([4, 4])?;
    let kernels = Kernels::new()?;
    unsafe { kernels.blur([4, 4], &image, &mut image) }?;
    Ok(())
}
