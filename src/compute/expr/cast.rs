//! Converting between numbers.

use std::any::TypeId;

use half::{bf16, f16};

use super::number::{Cast, Number};
use super::value::Expr;
use crate::compute::bounds::range::Range;
use crate::compute::ir::graph::Unary;
use crate::compute::ir::scalar::Scalar;

fn is<T: 'static, U: 'static>() -> bool {
    TypeId::of::<T>() == TypeId::of::<U>()
}

impl<T: Cast> Expr<T> {
    /// Rust's `as`: an integer wraps, and a float saturates and takes NaN to 0.
    ///
    /// `f16` and `bf16` convert by way of `f32`, to the nearest value, on every device.
    pub fn cast<U: Cast>(self) -> Expr<U> {
        if is::<T, U>() {
            self.unary(Unary::Reinterpret)
        } else if is::<T, f16>() {
            self.unary::<f32>(Unary::FromHalf).cast()
        } else if is::<T, bf16>() {
            Expr::<f32>::from_bits(self.unary::<u32>(Unary::Cast) << 16).cast()
        } else if is::<U, f16>() {
            self.cast::<f32>().unary(Unary::ToHalf)
        } else if is::<U, bf16>() {
            self.cast::<f32>().rounded_to_high_half().unary(Unary::Cast)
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
    /// 1 or 0.
    pub fn cast<U: Number>(self) -> Expr<U> {
        self.select(Expr::<U>::whole(1), Expr::<U>::whole(0))
    }
}
