//! The operations that a graph's nodes do.

use super::scalar::Scalar;

/// A node's position in its graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::compute) struct NodeId(pub u32);

impl NodeId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Names an index variable (a coordinate) by its nesting depth. The axes of the call's shape come
/// first, and each loop and reduction adds its own, so sibling loops reuse the same levels.
pub(in crate::compute) type Level = usize;

// A tag of its own makes graphs quicker to compare than one that is packed into a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub(in crate::compute) enum Operation {
    /// An integer that the closure captured, as a position in `Job::integers`. Its value may be
    /// compiled into the kernel as a constant.
    Integer(u32),
    /// A captured number that is always passed as a kernel argument, as a position among such
    /// numbers. The bounds check assumes nothing about its value.
    Argument(u32),
    /// The index 0, along an axis that has only one element.
    Zero,
    /// The index variable, of the call's shape, a loop or a reduction, at this nesting [`Level`].
    Coordinate(u32),
    Extent {
        operand: u32,
        axis: u32,
    },
    /// A reference to an array element, as a position in the graph's `places`. The node has no
    /// value: reads and stores use it as their address.
    Place(u32),
    /// Reads the scalar that is `offset` bytes into the array element at `place`.
    Read {
        place: NodeId,
        offset: u32,
    },
    /// Whether the indices of an `Operation::Place` were in bounds before its border mode moved
    /// them inside the array.
    IsInside(NodeId),
    /// The value of `index`, which picks a channel of a pixel. The bounds check must show that it
    /// is in `0..count`.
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
    /// Opens a loop, branch or reduction, as a position in the graph's `regions`. The nodes of its
    /// body follow. The node has no value.
    Region(u32),
    /// Scalar number `slot` of the state of the loop at `region`, at the start of an iteration.
    Carried {
        region: NodeId,
        slot: u32,
    },
    /// Scalar number `slot` of the result of the loop, branch or reduction at `region`.
    Result {
        region: NodeId,
        slot: u32,
    },
}

impl Operation {
    /// A copy of the operation in which `map` has replaced each node that it uses. The nodes that a
    /// `Place` or a `Region` uses are stored elsewhere, and are not mapped.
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
