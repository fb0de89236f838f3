//! The methods of integers.

use super::number::Integer;
use super::operators::{IntoExpr, ShiftCount};
use super::value::Expr;
use crate::compute::ir::operation::{Binary, Unary};
use crate::compute::record::wrapping;

impl<T: Integer> Expr<T> {
    /// The sum, or the type's limit if it is past that.
    pub fn saturating_add(self, other: impl IntoExpr<T>) -> Self {
        self.binary(Binary::SaturatingAdd, other.into())
    }

    /// The difference, or the type's limit if it is past that.
    pub fn saturating_sub(self, other: impl IntoExpr<T>) -> Self {
        self.binary(Binary::SaturatingSub, other.into())
    }

    /// The product, or the type's limit if it is past that.
    pub fn saturating_mul(self, other: impl IntoExpr<T>) -> Self {
        let (other, zero) = (other.into(), Self::whole(0));
        let limit = (self.lt(zero) ^ other.lt(zero)).select::<T>(T::LEAST, T::GREATEST);
        let room = wrapping(|| limit.unsigned_abs() / self.unsigned_abs());
        (self.ne(zero) & other.unsigned_abs().gt(room)).select(limit, self.wrapping_mul(other))
    }

    /// `self + other`, wrapping on overflow. `CLTENSOR_CHECK_OVERFLOW` does not report it.
    pub fn wrapping_add(self, other: impl IntoExpr<T>) -> Self {
        self.binary(Binary::Add, other.into())
    }

    /// `self - other`, wrapping on overflow. `CLTENSOR_CHECK_OVERFLOW` does not report it.
    pub fn wrapping_sub(self, other: impl IntoExpr<T>) -> Self {
        self.binary(Binary::Sub, other.into())
    }

    /// `self * other`, wrapping on overflow. `CLTENSOR_CHECK_OVERFLOW` does not report it.
    pub fn wrapping_mul(self, other: impl IntoExpr<T>) -> Self {
        self.binary(Binary::Mul, other.into())
    }

    /// The quotient that goes with [`rem_euclid`](Self::rem_euclid). A divisor of 0 gives 0.
    #[track_caller]
    pub fn div_euclid(self, divisor: impl IntoExpr<T>) -> Self {
        let (divisor, zero) = (divisor.into(), Self::whole(0));
        self / divisor - (self % divisor).lt(zero).select(divisor.signum(), zero)
    }

    /// The absolute value as an unsigned integer, which cannot overflow.
    pub fn unsigned_abs(self) -> Expr<T::Unsigned> {
        self.unary::<T>(Unary::Abs).unary(Unary::Cast)
    }

    /// The absolute difference as an unsigned integer, which cannot overflow.
    pub fn abs_diff(self, other: impl IntoExpr<T>) -> Expr<T::Unsigned> {
        let other = other.into();
        self.max(other).wrapping_sub(self.min(other)).unary(Unary::Cast)
    }

    /// `self` to the power of a plain number. It wraps.
    #[track_caller]
    pub fn pow(self, exponent: u32) -> Self {
        self.power(exponent)
    }

    /// How many bits are 1.
    pub fn count_ones(self) -> Expr<u32> {
        self.unary(Unary::CountOnes)
    }

    /// How many bits lie above the highest 1.
    pub fn leading_zeros(self) -> Expr<u32> {
        self.unary(Unary::LeadingZeros)
    }

    /// How many bits lie below the lowest 1.
    pub fn trailing_zeros(self) -> Expr<u32> {
        (!self & self.wrapping_sub(Self::whole(1))).count_ones()
    }

    /// Shifts left, and brings the lost bits in at the right.
    pub fn rotate_left(self, count: impl ShiftCount) -> Self {
        let (bits, count) = (self.unary::<T::Unsigned>(Unary::Cast), count.into_count::<T>());
        wrapping(|| bits << count | bits >> -count).unary(Unary::Cast)
    }

    /// Shifts right, and brings the lost bits in at the left.
    pub fn rotate_right(self, count: impl ShiftCount) -> Self {
        self.rotate_left(Self::whole(0).wrapping_sub(count.into_count::<T>()))
    }
}
