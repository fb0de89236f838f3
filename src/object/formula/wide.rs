//! The integers that a formula's outer operators work on.

use super::number::{Integer, Number, Operand, Origin, Shift};

const WRAPPED: &str = "divides or shifts with a negative value made of unsigned terms";

/// The signedness of the terms that a value was computed from. An operator's result has the greater
/// of its operands' variants.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Terms {
    Literals,
    Unsigned,
    Signed,
}

/// A 128-bit intermediate value, which lets a formula mix integers of any types.
///
/// A value made of unsigned terms may go below zero, so that `a - b + c` works in any order.
/// Dividing such a negative value would hide the underflow, as `(5 - 8) / 4 + 1` is 1, so `/`, `%`
/// and the shifts refuse it.
#[derive(Clone, Copy)]
pub struct Wide {
    value: i128,
    terms: Terms,
}

type Operator = fn(i128, i128) -> Result<i128, &'static str>;

impl Wide {
    /// An integer literal with no suffix, which takes the signedness of the terms that it is
    /// combined with.
    pub const fn literal(value: i128) -> Self {
        Self { value, terms: Terms::Literals }
    }

    pub(super) fn of<I: Integer>(value: I) -> Option<Self> {
        let terms = if I::IS_SIGNED { Terms::Signed } else { Terms::Unsigned };
        Some(Self { value: value.widen()?, terms })
    }

    pub(super) fn get(self) -> i128 {
        self.value
    }

    /// Returns the value unchanged, or fails if it is negative though made of unsigned terms.
    fn representable(self) -> Result<Self, &'static str> {
        if self.value < 0 && self.terms == Terms::Unsigned { Err(WRAPPED) } else { Ok(self) }
    }

    fn apply(self, operator: Operator, other: Self) -> Result<Self, &'static str> {
        Ok(Self { value: operator(self.value, other.value)?, terms: self.terms.max(other.terms) })
    }
}

impl Number for Wide {
    const ONE: Self = Self::literal(1);

    fn plus(self, other: Self) -> Result<Self, &'static str> {
        self.apply(i128::plus, other)
    }

    fn minus(self, other: Self) -> Result<Self, &'static str> {
        self.apply(i128::minus, other)
    }

    fn times(self, other: Self) -> Result<Self, &'static str> {
        self.apply(i128::times, other)
    }

    fn over(self, other: Self) -> Result<Self, &'static str> {
        self.representable()?.apply(i128::over, other.representable()?)
    }

    fn modulo(self, other: Self) -> Result<Self, &'static str> {
        self.representable()?.apply(i128::modulo, other.representable()?)
    }
}

impl Shift for Wide {
    fn left(self, by: u32) -> Result<Self, &'static str> {
        Ok(Self { value: self.representable()?.value.left(by)?, ..self })
    }

    fn right(self, by: u32) -> Result<Self, &'static str> {
        Ok(Self { value: self.representable()?.value.right(by)?, ..self })
    }
}

#[diagnostic::do_not_recommend]
impl Operand<Self> for Wide {
    fn value(self) -> Self {
        self
    }
}

#[diagnostic::do_not_recommend]
impl Integer for Wide {
    const IS_SIGNED: bool = true;

    fn widen(self) -> Option<i128> {
        Some(self.value)
    }
}

#[diagnostic::do_not_recommend]
impl Origin<1> for Wide {
    fn indices(self) -> [Option<i128>; 1] {
        [self.widen()]
    }
}
