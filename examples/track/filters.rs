//! The filters that finding corners and following them are built on.

use cltensor::compute::{self, Border, Expr};
use cltensor::{Result, Tensor};

pub type Grey = Tensor<u8, 2>;

/// The sum of `term` at offsets around 0, weighted by `taps`. The loop unrolls on the host.
pub fn filter(taps: &[i32], term: impl Fn(i64) -> Expr<i32>) -> Expr<i32> {
    (-(taps.len() as i64 / 2)..).zip(taps).map(|(offset, &tap)| tap * term(offset)).sum()
}

/// The derivatives along y and x, each smoothed along the other axis.
pub fn gradients(grey: &Grey, smoothing: &[i32]) -> Result<Tensor<[i16; 2], 2>> {
    compute::tensor(grey.shape(), grey, |[y, x], grey| {
        let at = |dy, dx| grey.border(Border::Reflect).at([y + dy, x + dx]).cast();
        let separable = |down, across| filter(down, |dy| filter(across, |dx| at(dy, dx))).cast();
        [separable(&[-1, 0, 1], smoothing), separable(smoothing, &[-1, 0, 1])].into()
    })
}

/// The next level of a Gaussian pyramid.
pub fn halve(grey: &Grey) -> Result<Grey> {
    const GAUSSIAN: &[i32] = &[1, 4, 6, 4, 1];
    compute::tensor(grey.shape().map(|extent| extent.div_ceil(2)), grey, |[y, x], grey| {
        let at = |dy, dx| grey.border(Border::Reflect).at([2 * y + dy, 2 * x + dx]).cast();
        ((filter(GAUSSIAN, |dy| filter(GAUSSIAN, |dx| at(dy, dx))) + 128) >> 8).cast()
    })
}

/// The lesser eigenvalue of a symmetric 2×2 matrix.
pub fn least_eigenvalue([yy, xy, xx]: [Expr<f32>; 3]) -> Expr<f32> {
    (yy + xx - ((yy - xx).powi(2) + 4.0 * xy * xy).sqrt()) * 0.5
}
