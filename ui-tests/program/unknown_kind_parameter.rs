use cltensor::{Distribution1D as Bins, cl_program};

cl_program! { struct Kernels = source "__kernel void f(KIND(Bins, b)) { PARAM(b, ofset); }" { kinds: [Bins] } }

fn main() {}
