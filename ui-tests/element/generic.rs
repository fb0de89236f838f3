use cltensor::Element;

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Pair<T>(T, T);

fn main() {}
