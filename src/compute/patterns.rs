//! The calls in which work-items combine their results: scans, sorts and scatters.

use super::arguments::{Call, Inputs};
use super::calls::{Reduction, finish};
use super::expr::combined::identity_bits;
use super::expr::input::Border;
use super::expr::number::{Atomic, Counter, Number};
use super::expr::order::ordered_bits;
use super::expr::value::{Expr, Index, coordinates};
use super::ir::job::{Effect, Scan, Scatter, Sort};
use super::ir::place::Site;
use super::record::with_recorder;
use super::run::OldElements;
use crate::error::problem::ExpressionProblem;
use crate::error::{Error, Result, check_limit};
use crate::layout::Axes;
use crate::object::ClObjectMut;

/// Makes each element of `target` the [`Sum`](Reduction::Sum), [`Min`](Reduction::Min) or
/// [`Max`](Reduction::Max) of the terms along `axis`, up to and including its own.
///
/// The work is linear, though a term may be computed twice. On one device, the order in which
/// floats are added depends only on the shapes.
///
/// ```
/// use cltensor::compute::{self, Max, Sum};
/// use cltensor::Tensor;
///
/// let a = Tensor::from_slice([2, 3], &[1, 5, 2, 4, 0, 6])?;
/// let mut running = Tensor::new([2, 3])?;
/// compute::scan(&mut running, Sum, 1, &a, |i, a| a.at(i))?;
/// assert_eq!(running.to_vec()?, [1, 6, 8, 4, 4, 10]);
/// compute::scan(&mut running, Max, 0, &a, |i, a| a.at(i))?;
/// assert_eq!(running.to_vec()?, [1, 5, 2, 4, 5, 6]);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[track_caller]
pub fn scan<T: Number, I: Inputs<M>, M, const N: usize>(
    target: &mut (impl ClObjectMut<N, Element = T> + ?Sized),
    reduction: Reduction,
    axis: usize,
    inputs: I,
    term: impl FnOnce([Index; N], I::Traced) -> Expr<T>,
) -> Result<()> {
    let site = Site::of_caller();
    if axis >= N {
        let reason =
            format!("{}: the target of a scan has rank {N}, so it has no axis {axis}", site.0);
        return Err(Error::Expression { reason, problem: ExpressionProblem::Axis });
    }
    let mut call = Call::new(OldElements::Replaced);
    let inputs = inputs.bind(&mut call);
    let ((target, shape), combine) = (call.write(target), reduction.operation());
    finish(call, Axes::new(shape), || {
        let index = coordinates(0);
        let value = term(index, inputs);
        with_recorder(|recorder| {
            let (place, value) = (target.locate(recorder, index, site)?, value.node(recorder)?);
            Some(Effect::Scan(Scan {
                place,
                value,
                combine,
                identity: identity_bits::<T>(combine),
                axis,
            }))
        })
    })
}

/// Gives each row of `order` the positions of the least keys of that row, in ascending order of the
/// keys. The last index that `key` gets runs to `count`.
///
/// The sort is stable. NaN comes last, and −0 equals 0. A row of `order` that is shorter than
/// `count` gets only the best, at less cost, and a longer one is an error. For the greatest first,
/// give `-key` for floats and `!key` for integers.
///
/// ```
/// use cltensor::{Tensor, compute};
///
/// let scores = Tensor::from_slice([5], &[0.5f32, 0.9, 0.1, 0.9, 0.7])?;
/// let mut best = Tensor::new([3])?;
/// compute::sort(&mut best, 5, &scores, |i, scores| -scores.at(i))?;
/// assert_eq!(best.to_vec()?, [1, 3, 4]);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[track_caller]
pub fn sort<K: Number, I: Inputs<M>, M, const N: usize>(
    order: &mut (impl ClObjectMut<N, Element = u32> + ?Sized),
    count: usize,
    inputs: I,
    key: impl FnOnce([Index; N], I::Traced) -> Expr<K>,
) -> Result<()> {
    check_limit("the number of keys in a row", count, u32::MAX as usize)?;
    let mut call = Call::new(OldElements::Replaced);
    let inputs = inputs.bind(&mut call);
    let operand = call.bindings.len() as u32;
    let (_, mut shape) = call.write(order);
    let wanted = std::mem::replace(&mut shape[N - 1], count);
    if wanted > count {
        let reason = format!(
            "{}: a row of the order has room for {wanted} positions, but there are only {count} keys",
            Site::of_caller().0
        );
        return Err(Error::Expression { reason, problem: ExpressionProblem::TooFewKeys });
    }
    finish(call, Axes::new(shape), || {
        let key = ordered_bits(key(coordinates(0), inputs))?;
        Some(Effect::Sort(Sort { key, order: operand }))
    })
}

/// At every index of the shape `over`, `entry` gives an index of `target` and a value. The element
/// there becomes the [`Sum`](Reduction::Sum), [`Min`](Reduction::Min) or [`Max`](Reduction::Max) of
/// itself and that value.
///
/// An index outside the target changes nothing, and the target is not cleared first. The order of a
/// sum of floats is not fixed. Elements of 64 bits are an error on a device that lacks their
/// atomics.
///
/// ```
/// use cltensor::compute::{self, Min};
/// use cltensor::Tensor;
///
/// let depths = Tensor::from_slice([4], &[3.0f32, 1.5, 8.0, 2.0])?;
/// let mut nearest = Tensor::from_slice([2], &[f32::INFINITY; 2])?;
/// compute::scatter(&mut nearest, Min, [4], &depths, |[i], depths| ([i / 2], depths.at([i])))?;
/// assert_eq!(nearest.to_vec()?, [1.5, 2.0]);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[track_caller]
pub fn scatter<T: Atomic, I: Inputs<M>, M, const N: usize, const K: usize>(
    target: &mut (impl ClObjectMut<N, Element = T> + ?Sized),
    reduction: Reduction,
    over: [usize; K],
    inputs: I,
    entry: impl FnOnce([Index; K], I::Traced) -> ([Index; N], Expr<T>),
) -> Result<()> {
    scatter_numbers(target, reduction, over, inputs, entry)
}

/// At every index of the shape `over`, `entry` gives an index of `target` and an amount to add
/// there.
///
/// The additions are atomic, and wrap. An index outside the target adds nothing. The target is not
/// cleared first. For floats, minima and maxima, see [`scatter`].
///
/// ```
/// use cltensor::{Tensor, compute};
///
/// let grey = Tensor::from_slice([4], &[0u8, 100, 110, 255])?;
/// let mut bins = Tensor::<u32, 1>::new([4])?;
/// compute::accumulate(&mut bins, grey.shape(), &grey, |i, grey| {
///     ([(grey.at(i) / 64).cast()], 1.into())
/// })?;
/// assert_eq!(bins.to_vec()?, [1, 2, 0, 1]);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[track_caller]
pub fn accumulate<T: Counter, I: Inputs<M>, M, const N: usize, const K: usize>(
    target: &mut (impl ClObjectMut<N, Element = T> + ?Sized),
    over: [usize; K],
    inputs: I,
    entry: impl FnOnce([Index; K], I::Traced) -> ([Index; N], Expr<T>),
) -> Result<()> {
    scatter_numbers(target, Reduction::Sum, over, inputs, entry)
}

/// [`scatter`], for a `T` that the caller knows to have atomic operations.
#[track_caller]
fn scatter_numbers<T: Number, I: Inputs<M>, M, const N: usize, const K: usize>(
    target: &mut (impl ClObjectMut<N, Element = T> + ?Sized),
    reduction: Reduction,
    over: [usize; K],
    inputs: I,
    entry: impl FnOnce([Index; K], I::Traced) -> ([Index; N], Expr<T>),
) -> Result<()> {
    let mut call = Call::new(OldElements::Kept);
    let inputs = inputs.bind(&mut call);
    let target = call.write(target).0.border(Border::Constant(T::zeroed()));
    let (site, combine) = (Site::of_caller(), reduction.operation());
    finish(call, Axes::new(over), || {
        let (index, value) = entry(coordinates(0), inputs);
        with_recorder(|recorder| {
            let (place, value) = (target.locate(recorder, index, site)?, value.node(recorder)?);
            Some(Effect::Scatter(Scatter {
                place,
                value,
                combine,
                identity: identity_bits::<T>(combine),
            }))
        })
    })
}
