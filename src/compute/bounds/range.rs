//! Interval arithmetic on the values of a graph.

use crate::compute::ir::operation::{Binary, Unary};
use crate::compute::ir::scalar::Scalar;

/// Integers from `low` to `high`, both included, among which a value certainly is.
///
/// Nothing is known of a float: its range is that of its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Range {
    pub low: i128,
    pub high: i128,
}

impl Range {
    pub fn exactly(value: i128) -> Self {
        Self { low: value, high: value }
    }

    /// The indices of an axis.
    pub fn below(extent: usize) -> Self {
        Self { low: 0, high: extent as i128 - 1 }
    }

    /// Every value of a type.
    pub fn of(scalar: Scalar) -> Self {
        let values = if scalar == Scalar::BOOL { 2 } else { 1 << scalar.bits() };
        let low = if scalar.is_signed_integer() { -values / 2 } else { 0 };
        Self { low, high: low + values - 1 }
    }

    /// The values of a loop's counter, or `None` if the loop never runs.
    pub fn counting(start: Self, end: Self) -> Option<Self> {
        (start.low < end.high).then(|| Self { low: start.low, high: end.high - 1 })
    }

    pub fn only_value(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn contains(self, value: i128) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub fn is_within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn fits(self, scalar: Scalar) -> bool {
        self.is_within(Self::of(scalar))
    }

    /// The least range that holds both.
    pub fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The values that are in both, if there are any.
    pub fn meet(self, other: Self) -> Option<Self> {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        (low <= high).then_some(Self { low, high })
    }

    /// The range of a value in this one, plus a constant.
    pub fn shifted(self, by: i128) -> Self {
        Self { low: self.low + by, high: self.high + by }
    }

    /// The range of `operation` from a value of type `from` in this range to one of type `to`.
    pub fn unary(self, operation: Unary, from: Scalar, to: Scalar) -> Self {
        if from.is_float() || to.is_float() {
            return Self::of(to);
        }
        let exact = match operation {
            Unary::Cast | Unary::Reinterpret => self,
            Unary::Abs => self.magnitude(),
            Unary::CountOnes | Unary::LeadingZeros => Self { low: 0, high: from.bits().into() },
            Unary::FromHalf | Unary::ToHalf | Unary::Negate | Unary::Math(_) => Self::of(to),
        };
        exact.wrapped(to)
    }

    /// The range of `operation` on two values of type `sides`.
    pub fn binary(self, operation: Binary, other: Self, sides: Scalar) -> Self {
        self.before_wrapping(operation, other, sides).wrapped(operation.result(sides))
    }

    /// The range that `operation` would have if its result's type had room for any integer.
    pub fn before_wrapping(self, operation: Binary, other: Self, sides: Scalar) -> Self {
        let result = operation.result(sides);
        if sides.is_float() {
            return Self::of(result);
        }
        let all = Self::of(sides);
        let saturated = |value: i128| value.clamp(all.low, all.high);
        match operation {
            Binary::Add => self.corners(other, |a, b| a + b),
            Binary::Sub => self.corners(other, |a, b| a - b),
            Binary::Mul => self.corners(other, i128::saturating_mul),
            Binary::Div => self.quotient(other),
            Binary::Rem => self.remainder(other),
            Binary::Min => self.corners(other, i128::min),
            Binary::Max => self.corners(other, i128::max),
            Binary::And => self.and(other),
            Binary::Or => self.bitwise(other, |a, b| a | b),
            Binary::Xor => self.bitwise(other, |a, b| a ^ b),
            Binary::Shl => self.corners(other.shift_count(sides), |a, b| a.saturating_mul(1 << b)),
            Binary::Shr => self.corners(other.shift_count(sides), |a, b| a >> b),
            Binary::SaturatingAdd => self.corners(other, |a, b| saturated(a + b)),
            Binary::SaturatingSub => self.corners(other, |a, b| saturated(a - b)),
            Binary::Less => self.corners(other, |a, b| (a < b).into()),
            Binary::LessOrEqual => self.corners(other, |a, b| (a <= b).into()),
            Binary::Equal => match (self.only_value(), other.only_value()) {
                (Some(a), Some(b)) => Self::exactly((a == b).into()),
                _ => Self::of(result),
            },
            Binary::Math(_) => all,
        }
    }

    /// The range after wrapping to `scalar`: unchanged if it fits, and else all of the type.
    fn wrapped(self, scalar: Scalar) -> Self {
        if self.fits(scalar) { self } else { Self::of(scalar) }
    }

    /// The range of `function` over two ranges, from its values at their ends. The function must be
    /// monotonic in each argument while the other is fixed.
    fn corners(self, other: Self, function: impl Fn(i128, i128) -> i128) -> Self {
        let at = |a, b| Self::exactly(function(a, b));
        let along = |a| at(a, other.low).join(at(a, other.high));
        along(self.low).join(along(self.high))
    }

    fn magnitude(self) -> Self {
        Self { low: self.low.max(-self.high).max(0), high: self.high.max(-self.low) }
    }

    fn quotient(self, divisor: Self) -> Self {
        let negative = Self { high: divisor.high.min(-1), ..divisor };
        let positive = Self { low: divisor.low.max(1), ..divisor };
        let signs = [negative, positive].into_iter().filter(|part| part.low <= part.high);
        let quotients = signs.map(|part| self.corners(part, |a, b| a / b));
        let by_zero = divisor.contains(0).then_some(Self::exactly(0));
        quotients.chain(by_zero).reduce(Self::join).expect("a divisor has some value")
    }

    fn remainder(self, divisor: Self) -> Self {
        if let (Some(a), Some(b)) = (self.only_value(), divisor.only_value()) {
            return Self::exactly(a.checked_rem(b).unwrap_or(0));
        }
        let divisor = divisor.magnitude();
        if self.magnitude().high < divisor.low {
            return self;
        }
        let most = (divisor.high - 1).max(0);
        Self { low: self.low.clamp(-most, 0), high: self.high.clamp(0, most) }
    }

    fn and(self, other: Self) -> Self {
        let either = self.bitwise(other, |a, b| a & b);
        // A side that is not negative can only lose bits.
        let limit = [self, other].into_iter().filter(|side| side.low >= 0).map(|side| side.high);
        limit
            .min()
            .map_or(either, |high| Self { low: either.low.max(0), high: either.high.min(high) })
    }

    /// The range of a bitwise `function`, whose result needs no more bits than the longer side.
    fn bitwise(self, other: Self, function: impl Fn(i128, i128) -> i128) -> Self {
        if let (Some(a), Some(b)) = (self.only_value(), other.only_value()) {
            return Self::exactly(function(a, b));
        }
        let both = self.join(other);
        let limit = (both.high.max(!both.low) as u128 + 1).next_power_of_two() as i128;
        Self { low: if both.low < 0 { -limit } else { 0 }, high: limit - 1 }
    }

    /// The range of a shift's count after it is masked to the width of `scalar`.
    fn shift_count(self, scalar: Scalar) -> Self {
        let legal = Self::below(scalar.bits() as usize);
        match self.only_value() {
            Some(count) => Self::exactly(count & legal.high),
            None if self.is_within(legal) => self,
            None => legal,
        }
    }
}
