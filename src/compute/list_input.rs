//! A list as an input, so that a pipeline need not wait to learn its length.

use std::fmt;

use super::expr::input::Input;
use super::expr::value::{Expr, Index};
use super::input_kind::{InputBinder, InputKind};
use crate::element::Element;
use crate::kinds::List;

/// A [`List`] as a closure sees it.
///
/// ```
/// use cltensor::compute::{self, branch};
/// use cltensor::{List, Tensor};
///
/// let mut odd = List::<i32>::new(4)?;
/// compute::append(&mut odd, [3], (), |[i], ()| ((i % 2).eq(1), (10 * i).cast()))?;
/// let padded: Tensor<i32, 1> = compute::tensor([6], &odd, |[i], odd| {
///     branch(i.lt(odd.len()), || odd.at([i]), || (-1).into())
/// })?;
/// assert_eq!(padded.to_vec()?, [10, -1, -1, -1, -1, -1]);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct ListInput<T> {
    slots: Input<T, 1>,
    count: Input<u32, 1>,
}

impl<T: Element> ListInput<T> {
    /// How many items the list holds. The bounds check knows that this is in `0..=capacity`.
    #[allow(clippy::len_without_is_empty, reason = "only the device knows")]
    pub fn len(self) -> Index {
        self.count.at([0.into()]).cast::<i64>().min(self.slots.extent(0))
    }

    /// How many items the list has room for. Unlike [`len`](Self::len) it is a plain number, so it
    /// can be the shape of a parallel value.
    pub fn capacity(self) -> usize {
        self.slots.shape()[0]
    }

    /// The item at an index, which the bounds check must show to be below the capacity. From
    /// [`len`](Self::len) on, it is whatever that slot last held.
    #[track_caller]
    pub fn at(self, index: [Index; 1]) -> Expr<T> {
        self.slots.at(index)
    }
}

impl<T: Element> fmt::Debug for ListInput<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ListInput").field("slots", &self.slots).finish_non_exhaustive()
    }
}

impl<T: Element> InputKind for List<T> {
    type Input = ListInput<T>;

    fn bind<'a>(list: &'a Self, call: &mut impl InputBinder<'a>) -> Self::Input {
        let (slots, count) = list.handles();
        ListInput { slots: call.array(slots), count: call.array(count) }
    }
}
