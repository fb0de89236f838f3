//! The operations that a graph's nodes do.

use super::scalar::Scalar;

/// A node's position in its graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::compute) struct NodeId(pub u32);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Names a coordinate by how many others are open around it. The job's `shape` has the first
/// levels, and each loop and parallel value adds its own, so regions side by side share levels.
pub(in crate::compute) type Level = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Operation {
    /// One of the job's `integers`. It may be written into the source.
    Integer(u32),
    /// One of the call's other numbers. It is always an argument, and nothing is proved from it.
    Argument(u32),
    /// The only index along an axis of one element.
    Zero,
    /// The index at a [`Level`].
    Coordinate(u32),
    Extent {
        operand: u32,
        axis: u32,
    },
    /// An element of an operand, as a position in the graph's `places`. The node has no value.
    Place(u32),
    /// The word at a byte offset in the element at a place.
    Read {
        place: NodeId,
        offset: u32,
    },
    /// Whether a place's indices were inside its operand before its border mode moved them inside.
    IsInside(NodeId),
    /// The value of `index`, which picks a channel and must be proved to be in `0..count`.
    Channel {
        index: NodeId,
        count: u32,
    },
    Unary(Unary, NodeId),
    /// An operation on two values of the same type.
    Binary(Binary, NodeId, NodeId),
    Select {
        condition: NodeId,
        if_true: NodeId,
        if_false: NodeId,
    },
    MulAdd(NodeId, NodeId, NodeId),
    /// Opens one of the graph's `regions`, whose nodes follow. It has no value.
    Region(u32),
    /// A word of a loop's state, at the start of a step.
    Carried {
        region: NodeId,
        slot: u32,
    },
    /// A word of what a region gives once it has ended.
    Result {
        region: NodeId,
        slot: u32,
    },
}

impl Operation {
    /// A copy of the operation in which `map` has replaced each node that it uses. The nodes that a
    /// place or a region uses are stored elsewhere, and are not mapped.
    #[inline(always)]
    pub fn map_uses(self, mut map: impl FnMut(NodeId) -> NodeId) -> Self {
        use Operation::*;
        match self {
            Integer(_) | Argument(_) | Zero | Coordinate(_) | Extent { .. } => self,
            Place(_) | Region(_) => self,
            Read { place, offset } => Read { place: map(place), offset },
            IsInside(place) => IsInside(map(place)),
            Channel { index, count } => Channel { index: map(index), count },
            Unary(which, a) => Unary(which, map(a)),
            Binary(which, a, b) => Binary(which, map(a), map(b)),
            Select { condition, if_true, if_false } => {
                Select { condition: map(condition), if_true: map(if_true), if_false: map(if_false) }
            }
            MulAdd(a, b, c) => MulAdd(map(a), map(b), map(c)),
            Carried { region, slot } => Carried { region: map(region), slot },
            Result { region, slot } => Result { region: map(region), slot },
        }
    }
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
    /// A float with the other sign.
    Negate,
    Abs,
    CountOnes,
    LeadingZeros,
    /// A function of one float.
    Math(Function),
}

/// An operation on two values. Each means what it does in a release build of Rust, except that
/// dividing an integer never fails.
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
    /// A function of two floats.
    Math(Function),
}

impl Binary {
    /// The type of the result, given that of the two sides.
    pub fn result(self, sides: Scalar) -> Scalar {
        match self {
            Self::Less | Self::LessOrEqual | Self::Equal => Scalar::BOOL,
            _ => sides,
        }
    }
}

macro_rules! functions {
    ($($name:ident)*) => {paste::paste! {
        /// A function of floats, under its name in OpenCL C.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(in crate::compute) enum Function {
            $([<$name:camel>],)*
        }

        impl Function {
            pub fn c_name(self) -> &'static str {
                match self {
                    $(Self::[<$name:camel>] => stringify!($name),)*
                }
            }
        }
    }};
}

functions! {
    floor ceil round rint trunc copysign sqrt cbrt hypot pow exp exp2 expm1 log log1p log2 log10
    sin cos tan asin acos atan atan2 sinh cosh tanh erf
}
