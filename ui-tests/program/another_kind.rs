use cltensor::{Result, cl_object, cl_program};

cl_object! {
    struct Luma(rows: usize) { element: u8, size: [rows] }
    struct Mask(rows: usize) { element: u8, size: [rows] }
}
cl_program! { struct Kernels = source "__kernel void f(KIND(const Luma, luma)) {}" { kinds: [Luma] } }

fn main() -> Result<()> {
    let mask = Mask::new(4)?;
    unsafe { Kernels::new()?.f([4], &mask) }?;
    Ok(())
}
