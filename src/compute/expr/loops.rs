//! Counted loops on the device.

use super::number::Number;
use super::operators::IntoExpr;
use super::state::{State, carried_by, results_of, words_of};
use super::value::{Expr, Index, coordinates};
use crate::compute::ir::operation::Binary;
use crate::compute::ir::place::Site;
use crate::compute::ir::region::RegionKind;
use crate::compute::record::with_recorder;

/// Runs `step` on the device for each `k` in `start..end`, and gives the last state.
///
/// The closure itself runs once. The bounds may differ from one element to the next, and may be
/// read from data.
///
/// ```
/// use cltensor::compute::{self, Expr, fold};
/// use cltensor::Tensor;
///
/// let fibonacci = compute::tensor([6], (), |[n], ()| {
///     fold(0, n, (Expr::from(0u32), Expr::from(1u32)), |(a, b), _| (b, a + b)).0
/// })?;
/// assert_eq!(fibonacci.to_vec()?, [0, 1, 1, 2, 3, 5]);
/// # Ok::<(), cltensor::Error>(())
/// ```
pub fn fold<S: State>(
    start: impl IntoExpr<i64>,
    end: impl IntoExpr<i64>,
    init: S,
    step: impl FnOnce(S, Index) -> S,
) -> S {
    record_loop([start.into(), end.into()], init, |state, counter| (None, step(state, counter)))
}

/// A [`fold`] that ends after the first step whose condition is false, with that step's state.
///
/// `step` gives whether to go on, and the next state.
///
/// ```
/// use cltensor::compute::{self, constant, fold_while};
/// use cltensor::Tensor;
///
/// // The first power of two that is at least as great as each number.
/// let mut numbers = Tensor::from_slice([4], &[1u32, 3, 64, 1000])?;
/// compute::update(&mut numbers, (), |number, _, ()| {
///     fold_while(0, 31, constant(1u32), |power, _| {
///         let is_short = power.lt(number);
///         (is_short, is_short.select(power * 2, power))
///     })
/// })?;
/// assert_eq!(numbers.to_vec()?, [1, 4, 64, 1024]);
/// # Ok::<(), cltensor::Error>(())
/// ```
pub fn fold_while<S: State>(
    start: impl IntoExpr<i64>,
    end: impl IntoExpr<i64>,
    init: S,
    step: impl FnOnce(S, Index) -> (Expr<bool>, S),
) -> S {
    record_loop([start.into(), end.into()], init, |state, counter| {
        let (go_on, next) = step(state, counter);
        (Some(go_on), next)
    })
}

/// Adds up `term(k)` on the device for each `k` in `0..count`, in order.
///
/// One work-item does the whole loop. For long sums,
/// [`parallel::sum`](crate::compute::parallel::sum) is faster and more accurate.
#[track_caller]
pub fn sum_over<T: Number>(
    count: impl IntoExpr<i64>,
    term: impl FnOnce(Index) -> Expr<T>,
) -> Expr<T> {
    let site = Some(Site::of_caller());
    fold(0, count, Expr::whole(0), |sum, k| sum.checked(Binary::Add, term(k), site))
}

/// Records a loop over `start..end`, and returns its last state. `step` gives any condition for
/// going on, and the next state.
fn record_loop<S: State>(
    [start, end]: [Index; 2],
    init: S,
    step: impl FnOnce(S, Index) -> (Option<Expr<bool>>, S),
) -> S {
    let opened = with_recorder(|recorder| {
        let (start, end) = (start.node(recorder)?, end.node(recorder)?);
        let (initial, level) = (words_of(&init, recorder)?, recorder.level());
        Some((recorder.open(RegionKind::Loop { start, end, initial, go_on: None })?, level))
    });
    let (region, level) = opened.unzip();
    let [counter] = coordinates(level.unwrap_or(0));
    let (go_on, next) = step(carried_by(region), counter);
    with_recorder(|recorder| {
        let go_on = go_on.map_or(Some(None), |go_on| go_on.node(recorder).map(Some))?;
        let next = words_of(&next, recorder)?;
        recorder.close(region?, next, go_on)
    });
    results_of(region)
}
