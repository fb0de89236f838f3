//! Reading an input, inside it or past its edge.

use std::fmt;
use std::marker::PhantomData;

use disqualified::ShortName;
use smallvec::SmallVec;

use super::value::{Expr, Index};
use crate::compute::ir::operation::{NodeId, Operation};
use crate::compute::ir::place::{Edge, Place, Site};
use crate::compute::ir::scalar::Words;
use crate::compute::record::with_recorder;
use crate::compute::recorder::{Recorder, RecordingId};
use crate::element::Element;
use crate::error::problem::ExpressionProblem;
use crate::layout::MAX_RANK;

/// What lies past the edge of an input. A view's edge is its own, not its parent's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Border<T> {
    /// This value: `vv|abc|vv`. It is the only border that an empty input can have.
    Constant(T),
    /// The nearest element: `aa|abc|cc`.
    Replicate,
    /// A mirror image that leaves out the edge itself, as OpenCV's default does: `cb|abc|ba`.
    Reflect,
    /// The input over again: `bc|abc|ab`.
    Wrap,
}

impl<T> Border<T> {
    fn edge(&self) -> Edge {
        match self {
            Self::Constant(_) => Edge::Ignored,
            Self::Replicate => Edge::Replicate,
            Self::Reflect => Edge::Reflect,
            Self::Wrap => Edge::Wrap,
        }
    }
}

/// A tensor or view of `T` with `N` axes, as the closure of a `compute` call reads it. It is valid
/// only inside that closure.
///
/// ```
/// use cltensor::compute::{self, Border};
/// use cltensor::Tensor;
///
/// let row = Tensor::from_slice([3], &[1, 2, 3])?;
/// let shifted = compute::tensor([3], &row, |[x], row| row.border(Border::Wrap).at([x + 1]))?;
/// assert_eq!(shifted.to_vec()?, [2, 3, 1]);
/// assert!(compute::tensor([3], &row, |[x], row| row.at([x + 1])).is_err());
/// # Ok::<(), cltensor::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Input<T, const N: usize> {
    recording: RecordingId,
    pub(super) operand: u32,
    shape: [usize; N],
    border: Option<Border<T>>,
    of_one_thread: PhantomData<*const ()>,
}

impl<T: Element, const N: usize> Input<T, N> {
    /// The closure's handle for the call's tensor number `operand`, which must have elements of `T`
    /// and this shape.
    #[inline]
    pub(in crate::compute) fn new(recording: RecordingId, operand: u32, shape: [usize; N]) -> Self {
        Self { recording, operand, shape, border: None, of_one_thread: PhantomData }
    }

    /// The element at `index`, outermost axis first.
    ///
    /// Without a [`border`](Self::border), the call fails unless it can show, before the kernel
    /// runs, that the index is always in bounds.
    #[inline]
    #[track_caller]
    pub fn at(self, index: [Index; N]) -> Expr<T> {
        let site = Site::of_caller();
        let place = with_recorder(|recorder| self.locate(recorder, index, site));
        let element = Expr::from_each_word(|recorder, word| {
            let scalar = Words::of::<T>().scalar;
            recorder.push(
                scalar,
                Operation::Read { place: place?, offset: (word * scalar.size()) as u32 },
            )
        });
        match self.border {
            Some(Border::Constant(value)) => {
                Expr::from_operation(|_| place.map(Operation::IsInside)).select(element, value)
            }
            _ => element,
        }
    }

    /// The input's shape, as plain numbers, such as for the extent of a
    /// [reduction](crate::compute::parallel).
    pub fn shape(self) -> [usize; N] {
        self.shape
    }

    /// The length of an axis. An `axis` that is not below the rank makes the call an error.
    pub fn extent(self, axis: usize) -> Index {
        Index::from_operation(|recorder| {
            recorder.check_owns(self.recording)?;
            if axis >= N {
                let reason =
                    format!("input {} has rank {N}, so it has no axis {axis}", self.operand);
                return recorder.refuse(ExpressionProblem::Axis, reason);
            }
            Some(Operation::Extent { operand: self.operand, axis: axis as u32 })
        })
    }

    /// A copy of the input that may be read at any index: `border` says what lies past its edge.
    #[must_use]
    pub fn border(self, border: Border<T>) -> Self {
        Self { border: Some(border), ..self }
    }

    pub(super) fn edge(&self) -> Option<Edge> {
        self.border.as_ref().map(Border::edge)
    }

    #[inline]
    pub(in crate::compute) fn locate(
        &self,
        recorder: &mut Recorder,
        index: [Index; N],
        site: Site,
    ) -> Option<NodeId> {
        recorder.check_owns(self.recording)?;
        let mut nodes = [NodeId(0); MAX_RANK];
        for (node, each) in nodes.iter_mut().zip(&index) {
            *node = each.word(recorder, 0)?;
        }
        let indices = SmallVec::from_buf_and_len(nodes, N);
        recorder.locate(Place { operand: self.operand, indices, edge: self.edge(), site })
    }
}

impl<T, const N: usize> fmt::Debug for Input<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Input<{}, {N}>", ShortName::of::<T>())
    }
}

static_assertions::assert_not_impl_any!(Input<u8, 1>: Send, Sync);
