//! What is known of a value while its code is written.

use crate::compute::bounds::low_bits::LowBits;
use crate::compute::bounds::range::Range;
use crate::compute::ir::scalar::Scalar;
use crate::compute::kernel::expression::Id;

/// A value in the kernel: exactly `term + constant`, where the term is computed at run time. Only
/// an `I64` has both, so that indices and addresses that differ by constants share their term. A
/// float's constant is its bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::compute) struct Value {
    pub scalar: Scalar,
    pub term: Option<Term>,
    pub constant: i128,
}

/// The part of a value that is computed at run time, as `x` is in `x + 3`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::compute) struct Term {
    pub id: Id,
    /// The type that the kernel's source declares, which is wide enough for all of `range`.
    pub held: Scalar,
    pub range: Range,
    pub low_bits: LowBits,
}

impl Value {
    pub fn constant(scalar: Scalar, constant: i128) -> Self {
        Self { scalar, term: None, constant }
    }

    pub fn from_bits(scalar: Scalar, bits: u64) -> Self {
        Self::constant(scalar, scalar.integer(bits))
    }

    pub fn index(constant: usize) -> Self {
        Self::constant(Scalar::I64, constant as i128)
    }

    pub fn truth(holds: bool) -> Self {
        Self::constant(Scalar::BOOL, holds.into())
    }

    pub(super) fn computed(scalar: Scalar, id: Id, held: Scalar, range: Range) -> Self {
        Self {
            scalar,
            term: Some(Term { id, held, range, low_bits: LowBits::default() }),
            constant: 0,
        }
    }

    /// A value that may be any of its type.
    pub(super) fn unknown(scalar: Scalar, id: Id) -> Self {
        Self::computed(scalar, id, scalar, Range::of(scalar))
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.term.is_none().then_some(self.constant)
    }

    pub fn range(&self) -> Range {
        self.term.map_or(Range::exactly(0), |term| term.range).shifted(self.constant)
    }

    pub fn low_bits(&self) -> LowBits {
        self.term.map_or(LowBits::of(0), |term| term.low_bits).add(LowBits::of(self.constant))
    }

    /// This value, with the added knowledge that it has these low bits.
    pub fn with_low_bits(mut self, low_bits: LowBits) -> Self {
        if let Some(term) = &mut self.term {
            term.low_bits = term.low_bits.or_better(low_bits.add(LowBits::of(-self.constant)));
        }
        self
    }

    /// This value, with the added knowledge that it is in `range`, which the caller must have
    /// shown.
    pub fn within(mut self, range: Range) -> Self {
        if let Some(term) = &mut self.term {
            // With no value in both ranges, this code never runs.
            term.range = term.range.meet(range.shifted(-self.constant)).unwrap_or(term.range);
        }
        self
    }

    pub fn without_constant(self) -> Self {
        Self { constant: 0, ..self }
    }

    /// An index plus a constant. The sum must not wrap.
    pub fn plus(self, constant: i128) -> Self {
        Self { constant: self.constant + constant, ..self }
    }

    /// `count` indices in a row, from this one on.
    pub fn run(self, count: usize) -> impl Iterator<Item = Self> {
        (0..count).map(move |step| self.plus(step as i128))
    }
}

/// The type in which the kernel keeps a `scalar` whose value is in `range`: `I32` for a 64-bit
/// integer that fits, as most devices are slow at 64 bits.
pub(super) fn holder(scalar: Scalar, range: Range) -> Scalar {
    if matches!(scalar, Scalar::I64 | Scalar::U64) && range.fits(Scalar::I32) {
        Scalar::I32
    } else {
        scalar
    }
}
