//! An expression, as a list of operations on scalars.

use std::ops::Index;

use smallvec::SmallVec;

use super::scalar::Scalar;
use crate::layout::MAX_RANK;

/// A node's position in its graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct NodeId(pub u32);

impl NodeId {
    pub(in crate::compute) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Nodes run in order, each once, except that those between a `Loop` and its `EndLoop` run once for
/// each step. A node uses only earlier ones, and none from a loop that has ended.
///
/// It holds none of the closure's numbers, so it is the same whatever they are.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Graph {
    pub nodes: Vec<Node>,
    pub places: SmallVec<[Place; 4]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Node {
    /// The type of its value. It means nothing for a node that has none.
    pub scalar: Scalar,
    pub operation: Operation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Operation {
    /// One of the job's `integers`. It may be written into the source.
    Integer(u32),
    /// One of the call's other numbers. It is always an argument, and nothing is proved from it.
    Argument(u32),
    /// The index along an axis of the job's `shape`, or, counting on, of its `over`.
    Coordinate(u32),
    Extent {
        operand: u32,
        axis: u32,
    },
    /// One of the graph's `places`. It has no value.
    Place(u32),
    /// The word at a byte offset in the element at a place.
    Read {
        place: NodeId,
        offset: u32,
    },
    /// Whether a place was inside its operand before its edge moved it there.
    IsInside(NodeId),
    /// `index`, which must be proved to be in `0..count`.
    Channel {
        index: NodeId,
        count: u32,
    },
    Unary(Unary, NodeId),
    /// Both sides have one type.
    Binary(Binary, NodeId, NodeId),
    Select {
        condition: NodeId,
        if_true: NodeId,
        if_false: NodeId,
    },
    MulAdd(NodeId, NodeId, NodeId),
    /// State for a loop to carry, with its first value. Only `Get` and `Set` use it.
    Variable(NodeId),
    Get(NodeId),
    Set {
        variable: NodeId,
        value: NodeId,
    },
    /// Opens a loop over `start..end`. Its value is the counter.
    Loop {
        start: NodeId,
        end: NodeId,
    },
    EndLoop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Unary {
    /// Rust's `as`, to the node's type.
    Cast,
    /// The same bits, as the node's type.
    Reinterpret,
    /// From the bits of an `f16` to `f32`.
    FromHalf,
    /// From `f32` to the bits of the nearest `f16`.
    ToHalf,
    /// Of a float.
    Negate,
    Abs,
    CountOnes,
    LeadingZeros,
    /// The OpenCL C function of this name, on a float.
    Math(&'static str),
}

/// Each means what it does in a release build of Rust, except that dividing an integer never fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Min,
    Max,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    SaturatingAdd,
    SaturatingSub,
    Less,
    LessOrEqual,
    Equal,
    /// The OpenCL C function of this name, on two floats.
    Math(&'static str),
}

impl Binary {
    /// The type of the result, given that of the two sides.
    pub(in crate::compute) fn result(self, sides: Scalar) -> Scalar {
        match self {
            Self::Less | Self::LessOrEqual | Self::Equal => Scalar::Bool,
            _ => sides,
        }
    }
}

/// One element of an operand.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Place {
    pub operand: u32,
    /// One `I64` for each of the operand's axes.
    pub indices: SmallVec<[NodeId; MAX_RANK]>,
    /// Without one, the indices must be proved to be inside.
    pub edge: Option<Edge>,
}

/// Where an index outside an operand is moved to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Edge {
    /// Anywhere inside: the graph asks `IsInside`, and ignores what is there. This alone suits an
    /// empty operand, which is then never touched.
    Ignored,
    Replicate,
    Reflect,
    Wrap,
}

impl Graph {
    /// Adds a node, whose operands are in the graph already.
    #[inline]
    pub(in crate::compute) fn push(&mut self, scalar: Scalar, operation: Operation) -> NodeId {
        self.nodes.push(Node { scalar, operation });
        NodeId(self.nodes.len() as u32 - 1)
    }

    /// Notes a place, and gives the operation that stands for it.
    #[inline]
    pub(in crate::compute) fn locate(&mut self, place: Place) -> Operation {
        self.places.push(place);
        Operation::Place(self.places.len() as u32 - 1)
    }

    pub(in crate::compute) fn iter(&self) -> impl DoubleEndedIterator<Item = (NodeId, Node)> {
        self.nodes.iter().enumerate().map(|(index, node)| (NodeId(index as u32), *node))
    }

    /// What a `Place` node stands for.
    pub(in crate::compute) fn place(&self, node: NodeId) -> &Place {
        match self[node].operation {
            Operation::Place(place) => &self.places[place as usize],
            other => unreachable!("{other:?} is not a place"),
        }
    }

    /// The nodes between a `Loop` and its `EndLoop`.
    pub(in crate::compute) fn body_of(&self, opening: NodeId) -> std::ops::Range<usize> {
        let (first, mut open) = (opening.index() + 1, 1);
        let length = self.nodes[first..].iter().position(|node| {
            open += i32::from(matches!(node.operation, Operation::Loop { .. }));
            open -= i32::from(node.operation == Operation::EndLoop);
            open == 0
        });
        first..first + length.expect("a recording closes its loops")
    }

    /// Calls `visit` with each node that an operation uses.
    #[inline]
    pub(in crate::compute) fn visit_uses(&self, operation: Operation, visit: impl FnMut(NodeId)) {
        use Operation::*;
        let used: &[NodeId] = match operation {
            Integer(_) | Argument(_) | Coordinate(_) | Extent { .. } | EndLoop => &[],
            Place(place) => &self.places[place as usize].indices,
            Read { place: a, .. } | Channel { index: a, .. } => &[a],
            IsInside(a) | Unary(_, a) | Variable(a) | Get(a) => &[a],
            Binary(_, a, b) | Set { variable: a, value: b } | Loop { start: a, end: b } => &[a, b],
            Select { condition: a, if_true: b, if_false: c } | MulAdd(a, b, c) => &[a, b, c],
        };
        used.iter().copied().for_each(visit);
    }
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node.index()]
    }
}
