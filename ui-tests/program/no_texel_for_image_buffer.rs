use cltensor::{Result, Tensor, cl_program};

cl_program! { struct Kernels = source "__kernel void f(read_only image1d_buffer_t weights) {}"; }

fn main() -> Result<()> {
    let tensor = Tensor::<f64, 2>::new([4, 4])?;
    unsafe { Kernels::new()?.f([16], &tensor) }?;
    Ok(())
}
