//! Converting between numbers.

use std::any::TypeId;

use half::{bf16, f16};

use super::number::{Cast, Integer, Number};
use super::value::Expr;
use crate::compute::bounds::range::Range;
use crate::compute::ir::operation::Unary;
use crate::compute::ir::scalar::Scalar;
use crate::compute::record::wrapping;

/// The significant bits that a number keeps on its way to `f16` or `bf16`. That is at least two
/// more than either has, and few enough for an `f32` to hold even where it is subnormal.
const KEPT_BITS: u32 = 16;

fn is<T: 'static, U: 'static>() -> bool {
    TypeId::of::<T>() == TypeId::of::<U>()
}

impl<T: Cast> Expr<T> {
    /// Rust's `as`: an integer wraps, and a float saturates and takes NaN to 0.
    ///
    /// A cast to `f16` or `bf16` rounds once, to the nearest value, on every device. The
    /// `half` crate's own `from_f64` may round twice, and so differ near a tie.
    pub fn cast<U: Cast>(self) -> Expr<U> {
        if is::<T, U>() {
            self.unary(Unary::Reinterpret)
        } else if is::<T, f16>() {
            self.unary::<f32>(Unary::FromHalf).cast()
        } else if is::<T, bf16>() {
            Expr::<f32>::from_bits(self.unary::<u32>(Unary::Cast) << 16).cast()
        } else if is::<U, f16>() {
            wrapping(|| self.for_rounding_again()).unary(Unary::ToHalf)
        } else if is::<U, bf16>() {
            wrapping(|| self.for_rounding_again().rounded_to_high_half()).unary(Unary::Cast)
        } else {
            self.unary(Unary::Cast)
        }
    }

    /// Like [`cast`](Self::cast), but an integer that does not fit gives the nearest that does.
    pub fn saturating_cast<U: Cast>(self) -> Expr<U> {
        let range = |scalar: Option<Scalar>| scalar.filter(|each| !each.is_float()).map(Range::of);
        let (Some(from), Some(to)) = (range(Scalar::of::<T>()), range(Scalar::of::<U>())) else {
            return self.cast();
        };
        let (low, high) = (Expr::whole(from.low.max(to.low)), Expr::whole(from.high.min(to.high)));
        self.cast::<T::Computed>().clamp(low, high).cast()
    }

    /// An `f32` that has the same nearest `f16` and `bf16` as this number. The nearest `f32` would
    /// not do: it may be a tie between two of those, where the number itself is not.
    fn for_rounding_again(self) -> Expr<f32> {
        if is::<T, f64>() {
            let dropped = (1 << (f64::MANTISSA_DIGITS - KEPT_BITS)) - 1;
            let bits = self.cast::<f64>().to_bits();
            Expr::<f64>::from_bits(bits.rounded_to_odd(Expr::whole(dropped))).cast()
        } else if is::<T, i64>() {
            self.cast::<i64>().shortened().cast()
        } else if is::<T, u64>() {
            self.cast::<u64>().shortened().cast()
        } else if is::<T, i32>() {
            self.cast::<i32>().shortened().cast()
        } else if is::<T, u32>() {
            self.cast::<u32>().shortened().cast()
        } else {
            self.cast()
        }
    }
}

impl<T: Integer> Expr<T> {
    /// This number rounded to odd at `KEPT_BITS` significant bits.
    fn shortened(self) -> Self {
        let significant = Expr::<T::Unsigned>::whole(-1) >> self.unsigned_abs().leading_zeros();
        self.rounded_to_odd((significant >> KEPT_BITS).cast())
    }

    /// Clears the low bits that the mask `dropped` has, and sets the next bit if any of them was
    /// set. So an inexact result is never a tie for a later, coarser rounding.
    fn rounded_to_odd(self, dropped: Self) -> Self {
        (self | ((self & dropped) + dropped)) & !dropped
    }
}

impl Expr<f32> {
    /// The bits of the nearest `bf16`, with ties to the even one. NaN stays NaN.
    fn rounded_to_high_half(self) -> Expr<u32> {
        let bits = self.to_bits();
        let rounded = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
        self.is_nan().select(bits >> 16 | 0x40, rounded)
    }
}

impl Expr<bool> {
    /// Converts `true` to 1 and `false` to 0.
    pub fn cast<U: Number>(self) -> Expr<U> {
        self.select(Expr::<U>::whole(1), Expr::<U>::whole(0))
    }
}
