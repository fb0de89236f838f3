//! The methods that all numbers share, and choosing by a condition.

use bytemuck::NoUninit;

use super::number::Number;
use super::operators::IntoExpr;
use super::value::Expr;
use crate::compute::ir::operation::{Binary, Function, Operation, Unary};
use crate::compute::ir::place::Site;
use crate::compute::ir::scalar::Words;
use crate::compute::record::wrapping;

impl<T: Number> Expr<T> {
    /// The lesser of `self` and `other`. If one is NaN, the result is the other.
    pub fn min(self, other: impl IntoExpr<T>) -> Self {
        self.binary(Binary::Min, other.into())
    }

    /// The greater of `self` and `other`. If one is NaN, the result is the other.
    pub fn max(self, other: impl IntoExpr<T>) -> Self {
        self.binary(Binary::Max, other.into())
    }

    /// `self.max(low).min(high)`, so NaN gives `low`.
    pub fn clamp(self, low: impl IntoExpr<T>, high: impl IntoExpr<T>) -> Self {
        self.max(low).min(high)
    }

    /// The absolute value. For a signed integer's least value, it wraps to that value.
    #[track_caller]
    pub fn abs(self) -> Self {
        Self::from_checked_operation(Some(Site::of_caller()), |recorder| {
            Some(Operation::Unary(Unary::Abs, self.node(recorder)?))
        })
    }

    /// 1 or -1, by the sign. An integer 0 and NaN give themselves.
    pub fn signum(self) -> Self {
        let (zero, one) = (Self::whole(0), Self::whole(1));
        if Self::is_float() {
            return self
                .eq(self)
                .select(one.binary::<T>(Binary::Math(Function::Copysign), self), self);
        }
        self.lt(zero).select(Self::whole(-1), self.min(one))
    }

    /// The remainder that is never negative. For integers, a divisor of 0 gives 0.
    #[track_caller]
    pub fn rem_euclid(self, divisor: impl IntoExpr<T>) -> Self {
        let (divisor, zero) = (divisor.into(), Self::whole(0));
        let remainder = self % divisor;
        wrapping(|| {
            let result = remainder.lt(zero).select(remainder + divisor.abs(), remainder);
            // For an integer this changes no value, but shows its range to the proof.
            if Self::is_float() {
                result
            } else {
                result.min(divisor.abs() - Self::whole(1)).max(zero)
            }
        })
    }

    /// `self` to a power, by squaring from the exponent's highest bit down.
    #[track_caller]
    pub(super) fn power(self, exponent: u32) -> Self {
        let Some(highest) = exponent.checked_ilog2() else { return Self::whole(1) };
        let mut power = self;
        for bit in (0..highest).rev() {
            power = if exponent >> bit & 1 == 1 { power * power * self } else { power * power };
        }
        power
    }

    /// `self < other`.
    pub fn lt(self, other: impl IntoExpr<T>) -> Expr<bool> {
        self.binary(Binary::Less, other.into())
    }

    /// `self <= other`.
    pub fn le(self, other: impl IntoExpr<T>) -> Expr<bool> {
        self.binary(Binary::LessOrEqual, other.into())
    }

    /// `self > other`.
    pub fn gt(self, other: impl IntoExpr<T>) -> Expr<bool> {
        other.into().lt(self)
    }

    /// `self >= other`.
    pub fn ge(self, other: impl IntoExpr<T>) -> Expr<bool> {
        other.into().le(self)
    }

    /// `self == other`.
    pub fn eq(self, other: impl IntoExpr<T>) -> Expr<bool> {
        self.binary(Binary::Equal, other.into())
    }

    /// `self != other`.
    pub fn ne(self, other: impl IntoExpr<T>) -> Expr<bool> {
        !self.eq(other)
    }
}

impl Expr<bool> {
    /// `if_true` where this is true, and else `if_false`. They are elements of any type, or
    /// `bool`s.
    ///
    /// Both are computed, so a read in either must be inside its input whatever the condition.
    pub fn select<T: NoUninit>(
        self,
        if_true: impl IntoExpr<T>,
        if_false: impl IntoExpr<T>,
    ) -> Expr<T> {
        let (if_true, if_false): (Expr<T>, Expr<T>) = (if_true.into(), if_false.into());
        Expr::from_words(|recorder| {
            let (condition, Words { scalar, count }) = (self.node(recorder)?, Words::of::<T>());
            let choose = |word| {
                let (if_true, if_false) =
                    (if_true.word(recorder, word)?, if_false.word(recorder, word)?);
                recorder.push(scalar, Operation::Select { condition, if_true, if_false })
            };
            (0..count).map(choose).collect()
        })
    }
}
