fn show(_photograph: &cltensor::ClImage<[u8; 3], 2>) {}

fn main() {}
