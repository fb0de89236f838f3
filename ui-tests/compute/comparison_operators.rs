use cltensor::compute::Expr;

fn is_bright(grey: Expr<u8>) -> Expr<bool> {
    let _ = grey == 255;
    let _ = grey > 127;
    // The methods are still found through a reference.
    (&grey).gt(127)
}

fn main() {}
