//! One call: an expression, the objects that it touches, and what becomes of its values.

use std::panic::Location;

use smallvec::SmallVec;

use super::graph::{Binary, Graph, NodeId};
use crate::layout::{Axes, Layout};

/// The most bytes that one access moves. Every buffer starts at a multiple of it.
pub(in crate::compute) const WIDEST_ACCESS: usize = 16;

/// The longest axis that counts as a pixel's channels.
pub(in crate::compute) const MAX_CHANNELS: usize = 4;

/// All that the proof, the plan and the source depend on, so equal jobs can share them. What is left
/// out are the buffers, the views' offsets and the `Argument`s.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Job {
    /// Where the call is in the user's program.
    pub site: &'static Location<'static>,
    pub graph: Graph,
    /// The bits of each `Operation::Integer`.
    pub integers: SmallVec<[u64; 8]>,
    /// The inputs in order, then the targets, then any tables of scales.
    pub operands: SmallVec<[Operand; 4]>,
    /// The axes along which each index has a result of its own.
    pub shape: Axes,
    /// The axes along which values are combined.
    pub over: Axes,
    pub effect: Effect,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Effect {
    /// Writes every word of every target, at each index of `shape`.
    Store(SmallVec<[Store; 4]>),
    Reduce(Reduce),
    /// Adds `amount` at `place`, if that is inside, at each index of `over`.
    Accumulate {
        place: NodeId,
        amount: NodeId,
    },
    Append(Append),
}

/// Adds an item to a list at each index of `over` where `condition` holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Append {
    pub condition: NodeId,
    /// The item's words, in order.
    pub words: SmallVec<[NodeId; 4]>,
    /// The operand of the list's slots. The next is its count.
    pub slots: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Store {
    pub place: NodeId,
    pub offset: u32,
    pub value: NodeId,
}

/// Combines `value` along `over`, and writes that at `place`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Reduce {
    pub place: NodeId,
    pub value: NodeId,
    pub combine: Binary,
    /// The bits of the value that `combine` leaves no trace of.
    pub identity: u64,
}

/// The elements of one view, counted from its first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Operand {
    pub shape: Axes,
    /// In bytes. The last is the element's size.
    pub strides: Axes,
    /// How far the first element is past a multiple of `WIDEST_ACCESS`.
    pub misalignment: usize,
    /// The size of the words that an element is read and written as.
    pub word_size: usize,
    pub is_written: bool,
}

impl Operand {
    #[inline]
    pub(in crate::compute) fn new(layout: &Layout, word_size: usize, is_written: bool) -> Self {
        let misalignment = layout.offset() % WIDEST_ACCESS;
        Self {
            shape: layout.shape(),
            strides: layout.strides(),
            misalignment,
            word_size,
            is_written,
        }
    }

    /// One of numbers with no gaps, at the start of a buffer.
    pub(in crate::compute) fn dense(shape: Axes, element_size: usize, is_written: bool) -> Self {
        let (mut strides, mut stride) = (shape, element_size);
        for axis in (0..shape.len()).rev() {
            strides[axis] = stride;
            stride *= shape[axis];
        }
        Self { shape, strides, misalignment: 0, word_size: element_size, is_written }
    }

    pub(in crate::compute) fn element_size(&self) -> usize {
        self.strides[self.strides.len() - 1]
    }

    pub(in crate::compute) fn num_elements(&self) -> usize {
        self.shape.iter().product()
    }

    /// The first of the axes that make up a row, in which every byte belongs to the view. That is
    /// the last axis, or the one before if the last is a pixel's channels.
    pub(in crate::compute) fn first_row_axis(&self) -> usize {
        let last = self.shape.len() - 1;
        let has_channels = last > 0
            && self.shape[last] <= MAX_CHANNELS
            && self.strides[last - 1] == self.shape[last] * self.element_size();
        last - usize::from(has_channels)
    }
}

impl Job {
    /// The extent of each coordinate.
    pub(in crate::compute) fn extents(&self) -> impl Iterator<Item = usize> {
        self.shape.iter().chain(&*self.over).copied()
    }

    pub(in crate::compute) fn operand_at(&self, place: NodeId) -> &Operand {
        &self.operands[self.graph.place(place).operand as usize]
    }
}

impl Effect {
    /// Calls `visit` with each node that it uses.
    pub(in crate::compute) fn visit_roots(&self, visit: impl FnMut(NodeId)) {
        let roots: Vec<NodeId> = match *self {
            Self::Store(ref all) => {
                all.iter().flat_map(|store| [store.place, store.value]).collect()
            }
            Self::Reduce(Reduce { place, value, .. }) => vec![place, value],
            Self::Accumulate { place, amount } => vec![place, amount],
            Self::Append(Append { condition, ref words, .. }) => {
                [&[condition], &words[..]].concat()
            }
        };
        roots.into_iter().for_each(visit);
    }

    /// The first place that it writes.
    pub(in crate::compute) fn target(&self) -> NodeId {
        match *self {
            Self::Store(ref all) => all[0].place,
            Self::Reduce(Reduce { place, .. }) | Self::Accumulate { place, .. } => place,
            Self::Append(_) => unreachable!("a list's place is found when the kernel runs"),
        }
    }
}
