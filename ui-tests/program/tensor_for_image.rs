use cltensor::{Result, Tensor, cl_program};

cl_program! { struct Kernels = source "__kernel void f(read_only image2d_t picture) {}"; }

fn main() -> Result<()> {
    let tensor = Tensor::<f32, 2>::new([4, 4])?;
    unsafe { Kernels::new()?.f([4, 4], &tensor) }?;
    Ok(())
}
