//! A kernel's values, which have C's meaning and one operation each.

use smallvec::SmallVec;

use crate::compute::bounds::low_bits::LowBits;
use crate::compute::ir::operation::{Binary, Function};
use crate::compute::ir::scalar::Scalar;

/// A constant or a variable of the kernel: a position in its `declarations`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::compute) struct Id(pub u32);

impl Id {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A scalar, or a vector of 2, 4, 8 or 16.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Type {
    pub scalar: Scalar,
    pub lanes: usize,
}

impl Type {
    pub fn size(self) -> usize {
        self.scalar.size() * self.lanes
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Self { scalar, lanes: 1 }
    }
}

/// An operand. Wherever it is used, it is converted as C would to the type that is wanted there,
/// and a scalar is repeated to fill a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Atom {
    Id(Id),
    /// The bits of a number of this type.
    Constant(Scalar, u64),
}

impl Atom {
    pub fn id(self) -> Option<Id> {
        match self {
            Self::Id(id) => Some(id),
            Self::Constant(..) => None,
        }
    }
}

/// One instruction with its operands. Its result is converted to the type that its statement
/// declares.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Expression {
    pub instruction: Instruction,
    pub operands: SmallVec<[Atom; 3]>,
}

/// The operation of an expression. A `Scalar` in a variant is the type that the operands are
/// converted to first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Instruction {
    /// The operand's value. For a variable, that is the value that it has now.
    Convert,
    Reinterpret(Scalar),
    Negate,
    /// An operator of C. The builder has ruled out the cases that C leaves undefined.
    Infix(Binary, Scalar),
    Call(Builtin, Scalar),
    /// The second operand if the first is true, and else the third.
    Select,
    /// The vector whose lanes are the operands.
    Vector,
    Lane(usize),
    /// Packs narrow integers into a wider one whose bytes in memory are theirs, one after another.
    Concatenate(Scalar),
    /// Extracts the narrow number at this byte offset of a wider integer.
    Extract(usize),
    WorkItem(WorkItem),
    Load(Access),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Builtin {
    Math(Function),
    /// The lesser operand. If one float is NaN, the other.
    Min,
    /// The greater operand. If one float is NaN, the other.
    Max,
    /// `a % b` for a positive `b`, with no division while `a` is nearer to 0 than `b` is.
    RareRemainder,
    FloatRemainder,
    FloatAbs,
    /// `a * b + c`, rounded once.
    FusedMultiplyAdd,
    /// `a * b + c`, rounded once if the device is quick at that.
    MultiplyAdd,
    SaturatingAdd,
    SaturatingSub,
    CountOnes,
    LeadingZeros,
    /// Converts a float to an integer, rounding towards zero and saturating. NaN gives 0.
    ToInteger,
    FromHalf,
    ToHalf,
}

/// Which of a work-item's ids is meant. Every launch has one dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum WorkItem {
    Global,
    Group,
    Local,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::compute) enum Memory {
    /// The input or output tensor of this number, in global memory, from its first element on.
    Operand(usize),
    /// One of the kernel's `local_arrays`.
    Local(usize),
}

/// The bytes at `base + offset` in some memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Access {
    pub memory: Memory,
    pub base: Option<Id>,
    pub offset: i64,
    /// The alignment of the address that `offset` is added to.
    pub alignment: LowBits,
    /// The byte offsets of the start and the end of the tensor element that contains this access.
    /// The access may safely be widened to any bytes between them.
    pub element: (i64, i64),
}

impl Access {
    /// Whether the address is known to be a multiple of a power of two.
    pub fn is_aligned_to(&self, bytes: usize) -> bool {
        self.alignment.add(LowBits::of(self.offset.into())).zeros() >= bytes.ilog2()
    }
}

impl Expression {
    pub fn new(instruction: Instruction, operands: &[Atom]) -> Self {
        Self { instruction, operands: SmallVec::from_slice(operands) }
    }

    pub fn as_load(&self) -> Option<Access> {
        match self.instruction {
            Instruction::Load(access) => Some(access),
            _ => None,
        }
    }
}
