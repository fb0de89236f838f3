use cltensor::Element;

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Keypoint {
    octave: u8,
    score: f32,
}

fn main() {}
