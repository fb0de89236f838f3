cltensor::cl_program! { struct Filters = "kernels/absent.cl"; }

fn main() -> cltensor::Result<()> {
    // This call adds no second error.
    unsafe { Filters::new()?.gain([4], 1.5) }?;
    Ok(())
}
