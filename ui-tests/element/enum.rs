use cltensor::Element;

#[derive(Clone, Copy, Element)]
#[repr(C)]
enum Class {
    Cat,
    Dog,
}

fn main() {}
