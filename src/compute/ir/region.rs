//! Runs of nodes that run many times, or perhaps not at all.

use smallvec::SmallVec;

use super::operation::{Binary, Level, NodeId};
use super::scalar::Scalar;
use crate::element::DataType;

pub(in crate::compute) type Nodes = SmallVec<[NodeId; 4]>;

/// A loop, a branch or a reduction: the nodes from an `Operation::Region` to before `end`. They may
/// use any earlier node of the scopes around them, and nothing after `end` uses them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Region {
    /// The nesting depth of the first index variable that this loop or reduction introduces.
    pub level: Level,
    pub end: NodeId,
    pub kind: RegionKind,
    /// The nodes that the body produces: a loop's next state, the results of a branch's first side
    /// and then of its second, or the term that a reduction combines.
    pub yields: Nodes,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum RegionKind {
    /// Runs once for each value in `start..end`, in order, or up to the first step whose `go_on`
    /// is false.
    Loop { start: NodeId, end: NodeId, initial: Nodes, go_on: Option<NodeId> },
    /// Runs the nodes before `otherwise` if the condition holds, and else the others.
    Branch { condition: NodeId, otherwise: NodeId },
    /// A reduction, whose body runs once for each index of a shape, in any order and on any
    /// work-items.
    Parallel(Parallel),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Parallel {
    /// The position in `Job::overs` of the shape that the reduction ranges over.
    pub over: usize,
    pub rank: usize,
    pub combine: Combine,
    /// The bits of the reduction's identity: its first result when there are no terms.
    pub identity: u64,
    /// Whether the reduction is split into partial ones. Each index on the first axis of the
    /// kernel's shape then gets the result for one part of the terms.
    pub is_partial: bool,
}

/// How a reduction combines its terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Combine {
    /// `Add`, `Min` or `Max` of single numbers.
    Numbers(Binary),
    /// An argmin or argmax: of pairs of a number and a position, the pair whose number is the `Min`
    /// or the `Max`. NaN never wins, and among equals the least position does.
    Position(Binary),
    /// The sum of the products of pairs of this type.
    Dot(DataType),
}

impl Combine {
    /// The type of the products and the sum of a dot product of `factor`s.
    pub fn sum_of_products(factor: DataType) -> Scalar {
        match factor {
            DataType::F64 => Scalar::F64,
            DataType::I8 | DataType::U8 => Scalar::I32,
            _ => Scalar::F32,
        }
    }

    /// The way to combine partial results of this reduction into its final result.
    pub fn of_parts(self) -> Self {
        match self {
            Self::Dot(_) => Self::Numbers(Binary::Add),
            other => other,
        }
    }
}

impl Region {
    pub fn as_parallel(&self) -> Option<Parallel> {
        match self.kind {
            RegionKind::Parallel(parallel) => Some(parallel),
            _ => None,
        }
    }

    /// The nodes that are needed before the body runs: a loop's bounds and initial state, or a
    /// branch's condition.
    pub fn inputs(&self) -> Nodes {
        match self.kind {
            RegionKind::Loop { start, end, ref initial, .. } => {
                [start, end].iter().chain(initial).copied().collect()
            }
            RegionKind::Branch { condition, .. } => Nodes::from_slice(&[condition]),
            RegionKind::Parallel(_) => Nodes::new(),
        }
    }

    /// The nodes that are needed at the end of the body: its results, and a loop's condition for
    /// going on.
    pub fn outputs(&self) -> impl Iterator<Item = NodeId> {
        let go_on = match self.kind {
            RegionKind::Loop { go_on, .. } => go_on,
            _ => None,
        };
        self.yields.iter().copied().chain(go_on)
    }

    /// The result nodes of the first and of the second side of a branch.
    pub fn sides(&self) -> [&[NodeId]; 2] {
        self.yields.split_at(self.yields.len() / 2).into()
    }
}
