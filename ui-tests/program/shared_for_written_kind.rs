use cltensor::{Hog, Result, cl_program};

cl_program! { struct Kernels = source "__kernel void f(KIND(Hog, hog)) {}" { kinds: [Hog] } }

fn launch(kernels: Kernels, hog: Hog) -> Result<()> {
    unsafe { kernels.f([4], &hog) }?.wait()
}

fn main() {}
