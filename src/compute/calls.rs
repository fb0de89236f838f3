//! The functions that run a closure on the device.

use smallvec::SmallVec;

use super::arguments::{Call, Inputs, Stores, Targets};
use super::expr::combined::{combined, identity_of};
use super::expr::number::Number;
use super::expr::value::{Expr, Index, coordinates};
use super::ir::job::{Append, Effect};
use super::ir::operation::Binary;
use super::ir::place::Site;
use super::record::{record, with_recorder};
use super::recorder::Setting;
use super::run::{OldElements, run};
use crate::element::Element;
use crate::error::Result;
use crate::kinds::{List, Tensor};
use crate::layout::{Axes, TensorInfo};
use crate::object::ClObjectMut;
use crate::scheduler::Scheduler;

/// How [`reduce`], [`scan`](super::scan) and [`scatter`](super::scatter) combine values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reduction {
    /// The sum of the values. Integers wrap.
    Sum,
    /// The least value that is not NaN. If there is none, the type's greatest value, which for a
    /// float is ∞.
    Min,
    /// The greatest value that is not NaN. If there is none, the type's least value, which for a
    /// float is −∞.
    Max,
}

impl Reduction {
    pub(super) fn operation(self) -> Binary {
        match self {
            Self::Sum => Binary::Add,
            Self::Min => Binary::Min,
            Self::Max => Binary::Max,
        }
    }
}

/// Sets every element of `targets` to what the closure `element` computes from its index and
/// `inputs`.
///
/// It returns without waiting. The work goes to the first target's scheduler, whose context all the
/// objects share.
///
/// ```
/// use cltensor::{Tensor, compute};
///
/// let a = Tensor::from_slice([3], &[1.0f32, 2.0, 3.0])?;
/// let (mut twice, mut whole) = (Tensor::new([3])?, Tensor::<u8, 1>::new([3])?);
/// compute::assign(&mut twice, &a, |i, a| 2.0 * a.at(i))?;
/// assert_eq!(twice.to_vec()?, [2.0, 4.0, 6.0]);
///
/// compute::assign((&mut twice, &mut whole), &a, |i, a| (-a.at(i), a.at(i).cast()))?;
/// assert_eq!(whole.to_vec()?, [1, 2, 3]);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[track_caller]
pub fn assign<O: Targets<N>, I: Inputs<M>, M, const N: usize>(
    targets: O,
    inputs: I,
    element: impl FnOnce([Index; N], I::Traced) -> O::Values,
) -> Result<()> {
    assign_seeing_target(targets, inputs, |_, index, inputs| element(index, inputs))
}

/// Like [`assign`] in place: `element` gets the old value first.
///
/// ```
/// use cltensor::{Tensor, compute};
///
/// let mut grey = Tensor::from_slice([2], &[100u8, 250])?;
/// compute::update(&mut grey, (), |grey, _, ()| grey.saturating_add(10))?;
/// assert_eq!(grey.to_vec()?, [110, 255]);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[track_caller]
pub fn update<T: Element, I: Inputs<M>, M, const N: usize>(
    target: &mut (impl ClObjectMut<N, Element = T> + ?Sized),
    inputs: I,
    element: impl FnOnce(Expr<T>, [Index; N], I::Traced) -> Expr<T>,
) -> Result<()> {
    let mut call = Call::new(OldElements::Kept);
    let inputs = inputs.bind(&mut call);
    store(call, target, |old, index| element(old.at(index), index, inputs))
}

/// Like [`assign`] into a new tensor, on the first input's scheduler or else the default.
///
/// ```
/// use cltensor::{Tensor, compute};
///
/// let table: Tensor<i32, 2> = compute::tensor([2, 3], (), |[y, x], ()| (10 * y + x).cast())?;
/// assert_eq!(table.to_vec()?, [0, 1, 2, 10, 11, 12]);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[track_caller]
pub fn tensor<T: Element, I: Inputs<M>, M, const N: usize>(
    info: impl Into<TensorInfo<N>>,
    inputs: I,
    element: impl FnOnce([Index; N], I::Traced) -> Expr<T>,
) -> Result<Tensor<T, N>> {
    let mut call = Call::new(OldElements::Replaced);
    let inputs = inputs.bind(&mut call);
    let scheduler = call.bindings.first_scheduler().cloned().map_or_else(Scheduler::get, Ok)?;
    fill_new(call, &scheduler, info, |index| element(index, inputs))
}

/// Like [`tensor`], on a scheduler of the inputs' context.
#[track_caller]
pub fn tensor_on<T: Element, I: Inputs<M>, M, const N: usize>(
    scheduler: &Scheduler,
    info: impl Into<TensorInfo<N>>,
    inputs: I,
    element: impl FnOnce([Index; N], I::Traced) -> Expr<T>,
) -> Result<Tensor<T, N>> {
    let mut call = Call::new(OldElements::Replaced);
    let inputs = inputs.bind(&mut call);
    fill_new(call, scheduler, info, |index| element(index, inputs))
}

#[track_caller]
#[inline]
fn fill_new<T: Element, const N: usize>(
    call: Call<'_>,
    scheduler: &Scheduler,
    info: impl Into<TensorInfo<N>>,
    element: impl FnOnce([Index; N]) -> Expr<T>,
) -> Result<Tensor<T, N>> {
    // The tensor is returned only once a kernel that writes every element is queued.
    let mut tensor = Tensor::unwritten_on(scheduler, info)?;
    store(call, &mut tensor, |_, index| element(index))?;
    Ok(tensor)
}

/// Makes each element of `target` the [`Sum`](Reduction::Sum), [`Min`](Reduction::Min) or
/// [`Max`](Reduction::Max) of `term` at every index of the shape `over`, in parallel.
///
/// A sum of floats is about as accurate as a pairwise one. On one device its order depends only on
/// the shapes.
///
/// ```
/// use cltensor::compute::{self, Sum};
/// use cltensor::Tensor;
///
/// let a = Tensor::from_slice([2, 3], &[1, 2, 3, 4, 5, 6])?;
/// let mut rows = Tensor::new([2])?;
/// compute::reduce(&mut rows, Sum, [3], &a, |[y], [x], a| a.at([y, x]))?;
/// assert_eq!(rows.to_vec()?, [6, 15]);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[track_caller]
pub fn reduce<T: Number, I: Inputs<M>, M, const N: usize, const K: usize>(
    target: &mut (impl ClObjectMut<N, Element = T> + ?Sized),
    reduction: Reduction,
    over: [usize; K],
    inputs: I,
    term: impl FnOnce([Index; N], [Index; K], I::Traced) -> Expr<T>,
) -> Result<()> {
    let operation = reduction.operation();
    assign(target, inputs, |index, inputs| {
        combined(over, operation, identity_of(operation), |over| term(index, over, inputs))
    })
}

/// At every index of the shape `over`, `entry` gives a condition and an item. Where the condition
/// holds, the item is added to `list`, in no promised order.
///
/// The list keeps what it holds. Items that find no room are [counted](List::dropped).
///
/// ```
/// use cltensor::{List, Tensor, compute};
///
/// let grey = Tensor::from_slice([2, 2], &[0u8, 0, 255, 0])?;
/// let mut bright = List::<[i32; 2]>::new(100)?;
/// compute::append(&mut bright, grey.shape(), &grey, |[y, x], grey| {
///     (grey.at([y, x]).gt(128), [y.cast(), x.cast()].into())
/// })?;
/// assert_eq!(bright.to_vec()?, [[1, 0]]);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[track_caller]
pub fn append<T: Element, I: Inputs<M>, M, const K: usize>(
    list: &mut List<T>,
    over: [usize; K],
    inputs: I,
    entry: impl FnOnce([Index; K], I::Traced) -> (Expr<bool>, Expr<T>),
) -> Result<()> {
    let mut call = Call::new(OldElements::Kept);
    let inputs = inputs.bind(&mut call);
    let slots = call.bindings.len() as u32;
    let (items, count) = list.views_mut();
    call.bindings.write::<T>(items, OldElements::Kept);
    call.bindings.write::<u32>(count, OldElements::Kept);
    finish(call, Axes::new(over), || {
        let (condition, item) = entry(coordinates(0), inputs);
        with_recorder(|recorder| {
            let (condition, words) = (condition.node(recorder)?, item.words(recorder)?);
            Some(Effect::Append(Append { condition, words, slots }))
        })
    })
}

/// Like [`assign`], but the closure also gets the targets, for their quantization scales. It must
/// not read their elements, so it is never a user's closure.
#[track_caller]
pub(crate) fn assign_seeing_target<O: Targets<N>, I: Inputs<M>, M, const N: usize>(
    targets: O,
    inputs: I,
    element: impl FnOnce(&O::Traced, [Index; N], I::Traced) -> O::Values,
) -> Result<()> {
    let mut call = Call::new(OldElements::Replaced);
    let inputs = inputs.bind(&mut call);
    store(call, targets, |targets, index| element(targets, index, inputs))
}

#[track_caller]
fn store<'a, O: Targets<N> + 'a, const N: usize>(
    mut call: Call<'a>,
    targets: O,
    element: impl FnOnce(&O::Traced, [Index; N]) -> O::Values,
) -> Result<()> {
    let (targets, shape) = targets.bind(&mut call)?;
    let site = Site::of_caller();
    finish(call, Axes::new(shape), || {
        let index = coordinates(0);
        let values = element(&targets, index);
        with_recorder(|recorder| {
            let mut stores = Stores { recorder, index, site, list: SmallVec::new() };
            O::store(targets, values, &mut stores)?;
            Some(Effect::Store(stores.list))
        })
    })
}

/// Records the operations of `describe` as an expression, and queues the kernels that run it at
/// each index of `shape`.
#[track_caller]
#[inline]
pub(super) fn finish(
    call: Call<'_>,
    shape: Axes,
    describe: impl FnOnce() -> Option<Effect>,
) -> Result<()> {
    let Call { id, bindings, scales, .. } = call;
    let (site, setting) =
        (Site::of_caller(), Setting { id, num_operands: bindings.len(), shape, scales });
    record(setting, describe, |recording, effect| {
        let formula = &mut recording.job.formula;
        (formula.site, formula.effect) = (site, effect);
        run(bindings, recording)
    })
}
