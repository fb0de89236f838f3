#![doc = include_str!("../../docs/parallel.md")]

use super::expr::combined::{combined, dot_product, extreme_position, identity_of};
pub use super::expr::number::Factor;
use super::expr::number::Number;
use super::expr::value::{Expr, Index};
use super::ir::operation::Binary;

/// The sum of `term` at every index of the shape `over`. Integers wrap, and a sum of floats is
/// about as accurate as a pairwise one.
///
/// ```
/// use cltensor::compute::{self, parallel};
/// use cltensor::Tensor;
///
/// let a = Tensor::from_slice([2, 2], &[1.0f32, 3.0, 10.0, 30.0])?;
/// let centred = compute::tensor([2, 2], &a, |[y, x], a| {
///     a.at([y, x]) - parallel::sum([2], |[k]| a.at([y, k])) * 0.5
/// })?;
/// assert_eq!(centred.to_vec()?, [-1.0, 1.0, -10.0, 10.0]);
/// # Ok::<(), cltensor::Error>(())
/// ```
pub fn sum<T: Number, const K: usize>(
    over: [usize; K],
    term: impl FnOnce([Index; K]) -> Expr<T>,
) -> Expr<T> {
    combined(over, Binary::Add, identity_of(Binary::Add), term)
}

/// The least `term` over the shape `over` that is not NaN. If there is none, the type's greatest
/// value, which for a float is ∞.
pub fn min<T: Number, const K: usize>(
    over: [usize; K],
    term: impl FnOnce([Index; K]) -> Expr<T>,
) -> Expr<T> {
    combined(over, Binary::Min, identity_of(Binary::Min), term)
}

/// The greatest `term` over the shape `over` that is not NaN. If there is none, the type's least
/// value, which for a float is −∞.
pub fn max<T: Number, const K: usize>(
    over: [usize; K],
    term: impl FnOnce([Index; K]) -> Expr<T>,
) -> Expr<T> {
    combined(over, Binary::Max, identity_of(Binary::Max), term)
}

/// The index of the least `term` over the shape `over`. The bounds check knows that it is inside
/// `over`.
///
/// Among equals it is the first in row-major order. NaN is skipped, and if all terms are NaN the
/// index is zeros. An empty `over` makes the call an error.
///
/// ```
/// use cltensor::compute::{self, parallel};
/// use cltensor::Tensor;
///
/// let palette = Tensor::from_slice([3], &[0i32, 100, 250])?;
/// let mut grey = Tensor::from_slice([2], &[90, 200])?;
/// compute::update(&mut grey, &palette, |grey, _, palette| {
///     palette.at(parallel::arg_min([3], |entry| (palette.at(entry) - grey).abs()))
/// })?;
/// assert_eq!(grey.to_vec()?, [100, 250]);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[track_caller]
pub fn arg_min<T: Number, const K: usize>(
    over: [usize; K],
    term: impl FnOnce([Index; K]) -> Expr<T>,
) -> [Index; K] {
    extreme_position(over, Binary::Min, term)
}

/// The index of the greatest `term`, as [`arg_min`] gives that of the least.
#[track_caller]
pub fn arg_max<T: Number, const K: usize>(
    over: [usize; K],
    term: impl FnOnce([Index; K]) -> Expr<T>,
) -> [Index; K] {
    extreme_position(over, Binary::Max, term)
}

/// The sum of the products of the pair that `factors` gives at every index of the shape `over`.
///
/// `f16`, `bf16` and `f32` are added up as `f32`, `f64` as `f64`, and `i8` and `u8` as `i32`, which
/// wraps. A product may be fused with its addition, a factor that several terms share may be taken
/// out of their sum, and the device's matrix units may be used. The factors are never rounded.
///
/// ```
/// use cltensor::compute::{self, parallel};
/// use cltensor::Tensor;
///
/// let a = Tensor::from_slice([2, 3], &[1i8, 2, 3, 4, 5, 6])?;
/// let b = Tensor::from_slice([3, 1], &[1i8, 10, 100])?;
/// let c = compute::tensor([2, 1], (&a, &b), |[y, x], (a, b)| {
///     parallel::dot([3], |[k]| (a.at([y, k]), b.at([k, x])))
/// })?;
/// assert_eq!(c.to_vec()?, [321, 654]);
/// # Ok::<(), cltensor::Error>(())
/// ```
pub fn dot<T: Factor, const K: usize>(
    over: [usize; K],
    factors: impl FnOnce([Index; K]) -> (Expr<T>, Expr<T>),
) -> Expr<T::Dot> {
    dot_product(over, factors)
}
