use cltensor::{QAsymm8, Result, Tensor, cl_program};

cl_program! { struct Relu<T: u8 | QAsymm8> = source "__kernel void relu(TENSOR1(T, x)) {}"; }

fn main() -> Result<()> {
    let mut bytes = Tensor::<u8, 1>::new([4])?;
    unsafe { Relu::<QAsymm8>::new()?.relu([4], &mut bytes) }?;
    Ok(())
}
