//! Running one of two closures on the device.

use super::operators::IntoExpr;
use super::state::{State, results_of, words_of};
use super::value::Expr;
use crate::compute::ir::operation::NodeId;
use crate::compute::ir::region::RegionKind;
use crate::compute::record::with_recorder;

/// Runs `if_true` or `if_false` on the device, and gives what that side gives.
///
/// Both closures run once on the host. The check that every read is in bounds uses the condition's
/// comparisons of integers, joined by `&`, `|` and `!`, on each side, and skips a side that cannot
/// run. For two cheap sides that are always in bounds, [`select`](Expr::select) is faster.
///
/// ```
/// use cltensor::compute::{self, branch};
/// use cltensor::Tensor;
///
/// let (a, b) = (Tensor::from_slice([2], &[1, 2])?, Tensor::from_slice([3], &[7, 8, 9])?);
/// let joined = compute::tensor([5], (&a, &b), |[x], (a, b)| {
///     branch(x.lt(2), || a.at([x]), || b.at([x - 2]))
/// })?;
/// assert_eq!(joined.to_vec()?, [1, 2, 7, 8, 9]);
/// # Ok::<(), cltensor::Error>(())
/// ```
pub fn branch<S: State>(
    condition: impl IntoExpr<bool>,
    if_true: impl FnOnce() -> S,
    if_false: impl FnOnce() -> S,
) -> S {
    let condition: Expr<bool> = condition.into();
    let region = with_recorder(|recorder| {
        let condition = condition.node(recorder)?;
        recorder.open(RegionKind::Branch { condition, otherwise: NodeId(0) })
    });
    let first = if_true();
    with_recorder(|recorder| {
        let words = words_of(&first, recorder)?;
        recorder.turn_to_other_side(region?, words)
    });
    let second = if_false();
    with_recorder(|recorder| {
        let words = words_of(&second, recorder)?;
        recorder.close(region?, words, None)
    });
    results_of(region)
}
