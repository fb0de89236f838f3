//! The few things about a job's numbers that its kernel may rely on.
//!
//! A kernel is written from these facts and never from the numbers, so that one kernel serves every
//! job that has the same facts.

use nanoserde::{DeBin, SerBin};
use smallvec::SmallVec;

use super::low_bits::LowBits;
use super::proof::Proof;
use super::range::Range;
use crate::compute::ir::job::Job;
use crate::compute::ir::operand::{Operand, WIDEST_ACCESS};
use crate::compute::ir::operation::{NodeId, Operation};
use crate::layout::MAX_RANK;

/// The greatest magnitude of an integer that a kernel may compute in 32 bits. It leaves room for
/// the constant offsets that unrolled code adds to an index.
pub(in crate::compute) const SHORT: i128 = (1 << 31) - (1 << 27);

/// The greatest count of bytes or of indices. It leaves room in 64 bits for the constant offsets
/// that unrolled code adds.
const LONG: i128 = 1 << 62;

/// The range that a kernel assumes for a count of bytes or of indices: within 32 bits if
/// `is_short`, and else within 64.
pub(in crate::compute) fn range_of_size(is_short: bool) -> Range {
    Range { low: 0, high: if is_short { SHORT } else { LONG } }
}

const IS_SHORT: u32 = 1;
const IS_NATURAL: u32 = 1 << 1;
/// The flag that an array access's index is never negative. It is shifted left by the index's axis.
const IS_FROM_START: u32 = 1 << 2;
const IS_BEFORE_END: u32 = IS_FROM_START << MAX_RANK;
const IS_AT_MOST_END: u32 = IS_BEFORE_END << MAX_RANK;
const IS_NEAR: u32 = IS_AT_MOST_END << MAX_RANK;

/// What the bounds check found about each node that a kernel may rely on, such as that an index
/// fits 32 bits, as bit flags. A node that never runs has every flag.
#[derive(Clone, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub struct Facts(Vec<u32>);

impl Facts {
    pub(in crate::compute) fn of(job: &Job, proof: &Proof) -> Self {
        let flag = |holds: bool, fact: u32| if holds { fact } else { 0 };
        let facts =
            job.graph().all().map(|node| match (proof.range(node), job.graph()[node].operation) {
                (None, _) => u32::MAX,
                (_, Operation::Place(place)) => {
                    let axes = proof.indices(place).iter().zip(&*job.operand_at(node).shape);
                    axes.enumerate().fold(0, |facts, (axis, (index, &extent))| {
                        let last = extent as i128 - 1;
                        let is_near = index.is_within(Range { low: -last, high: 2 * last });
                        let own = flag(index.low >= 0, IS_FROM_START)
                            | flag(index.high <= last, IS_BEFORE_END)
                            | flag(index.high <= last + 1, IS_AT_MOST_END)
                            | flag(is_near, IS_NEAR);
                        facts | own << axis
                    })
                }
                (Some(range), _) => {
                    let is_short = range.is_within(Range { low: -SHORT, high: SHORT });
                    flag(is_short, IS_SHORT) | flag(range.low >= 0, IS_NATURAL)
                }
            });
        Self(facts.collect())
    }

    /// Facts that claim nothing about any node of `job`, and so hold for any shapes and integers.
    pub(in crate::compute) fn none(job: &Job) -> Self {
        Self(vec![0; job.graph().nodes.len()])
    }

    pub(in crate::compute) fn num_nodes(&self) -> usize {
        self.0.len()
    }

    /// A range that holds the value of an integer node. It may be wider than the node's type.
    pub(in crate::compute) fn range(&self, node: NodeId) -> Range {
        let high = if self.has(node, IS_SHORT) { SHORT } else { 1 << 64 };
        Range { low: if self.has(node, IS_NATURAL) { 0 } else { -high }, high }
    }

    /// Whether the index along `axis` of an array access with a border mode is never negative.
    pub(in crate::compute) fn is_from_start(&self, place: NodeId, axis: usize) -> bool {
        self.has(place, IS_FROM_START << axis)
    }

    /// Whether the index along `axis` of an array access with a border mode is always less than the
    /// axis's extent.
    pub(in crate::compute) fn is_before_end(&self, place: NodeId, axis: usize) -> bool {
        self.has(place, IS_BEFORE_END << axis)
    }

    /// Whether the index along `axis` of an array access with a border mode is never greater than
    /// the axis's extent.
    pub(in crate::compute) fn is_at_most_end(&self, place: NodeId, axis: usize) -> bool {
        self.has(place, IS_AT_MOST_END << axis)
    }

    /// Whether the index along `axis` of an array access with a border mode is always so near that
    /// one reflection brings it in bounds.
    pub(in crate::compute) fn is_near(&self, place: NodeId, axis: usize) -> bool {
        self.has(place, IS_NEAR << axis)
    }

    /// The facts that hold in both `self` and `other`.
    pub(in crate::compute) fn common(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a & b).collect())
    }

    /// A copy with what `part` knows about the bounds of array accesses added. `part` holds the
    /// facts for a sub-range of the call's indices, and the result is true only there.
    pub(in crate::compute) fn with_places_of(&self, part: &Self) -> Self {
        Self(self.0.iter().zip(&part.0).map(|(a, b)| a | b & !(IS_SHORT | IS_NATURAL)).collect())
    }

    /// Drops all facts, except, if `keeps_short`, those that say which integers fit 32 bits.
    pub(in crate::compute) fn forget(&mut self, keeps_short: bool) {
        self.0.iter_mut().for_each(|facts| *facts &= if keeps_short { IS_SHORT } else { 0 });
    }

    fn has(&self, node: NodeId, fact: u32) -> bool {
        self.0[node.index()] & fact != 0
    }
}

/// What a kernel may assume about the layout of one input or output array.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct OperandFacts {
    pub element_size: usize,
    pub is_written: bool,
    /// Whether the array is known to have no elements.
    pub is_empty: bool,
    /// Whether the kernel must test at run time if the array has any elements.
    pub may_be_empty: bool,
    /// Whether every extent and stride, and every element's offset from the first, is at most
    /// `SHORT`, so that 32-bit arithmetic suffices.
    pub is_short: bool,
    /// The alignment of the first element.
    pub first: LowBits,
    pub axes: SmallVec<[AxisFacts; 3]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct AxisFacts {
    /// The stride in bytes, if it is a constant in the kernel's source.
    pub stride: Option<usize>,
    pub stride_alignment: LowBits,
    pub extent_alignment: LowBits,
}

/// How much of its arrays' layouts is compiled into a kernel. A change in anything that is compiled
/// in costs another build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Specialization {
    /// The kernel knows only the size of an element.
    None,
    /// The kernel also knows the strides within a row.
    Rows,
    /// The kernel also knows alignments, so that neighbouring accesses can be joined into wide
    /// ones.
    Alignment,
}

impl OperandFacts {
    /// Facts that hold for every array that has the rank and element size of `operand`.
    pub fn general(operand: &Operand) -> Self {
        let own = Self::of(operand, Specialization::None);
        Self { is_empty: false, may_be_empty: true, is_short: false, ..own }
    }

    pub fn of(operand: &Operand, specialization: Specialization) -> Self {
        let first_constant = match specialization {
            Specialization::None => operand.shape.len() - 1,
            _ => operand.first_row_axis(),
        };
        let known = if specialization == Specialization::Alignment { WIDEST_ACCESS } else { 1 };
        let axes = operand.shape.iter().zip(&*operand.strides).enumerate();
        let axes = axes.map(|(axis, (&extent, &stride))| AxisFacts {
            stride: (axis >= first_constant).then_some(stride),
            stride_alignment: LowBits::multiple(stride, known),
            extent_alignment: LowBits::multiple(extent, known),
        });
        let is_empty = operand.shape.contains(&0);
        let sizes = operand.shape.iter().chain(&*operand.strides).copied();
        let greatest = sizes.chain((!is_empty).then(|| operand.span())).max();
        Self {
            element_size: operand.element_size(),
            is_written: operand.is_written,
            is_empty,
            may_be_empty: false,
            is_short: greatest <= Some(SHORT as usize),
            first: LowBits::modulo(operand.misalignment, known),
            axes: axes.collect(),
        }
    }
}
