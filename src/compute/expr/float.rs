//! The methods of floats.

use super::number::Float;
use super::operators::IntoExpr;
use super::value::Expr;
use crate::compute::ir::operation::{Binary, Function, Operation, Unary};

/// Defines methods that each call one math function of OpenCL C, and so have its bounds of error.
macro_rules! functions {
    ($($doc:literal $name:ident($($other:ident)?) = $c:ident;)*) => {$(
        #[doc = $doc]
        pub fn $name(self $(, $other: impl IntoExpr<T>)?) -> Self {
            functions!(@call self, $c $(, $other)?)
        }
    )*};
    (@call $this:ident, $c:ident) => { $this.unary(Unary::Math(Function::$c)) };
    (@call $this:ident, $c:ident, $other:ident) => { $this.binary(Binary::Math(Function::$c), $other.into()) };
}

impl<T: Float> Expr<T> {
    functions! {
        "The greatest whole number that is not above it." floor() = Floor;
        "The least whole number that is not below it." ceil() = Ceil;
        "The nearest whole number, with ties away from zero." round() = Round;
        "The nearest whole number, with ties to the even one." round_ties_even() = Rint;
        "The whole part." trunc() = Trunc;
        "Its magnitude with the sign of `sign`." copysign(sign) = Copysign;
        "The square root." sqrt() = Sqrt;
        "The cube root." cbrt() = Cbrt;
        "The length of the vector `(self, other)`." hypot(other) = Hypot;
        "`self` to the power of `exponent`." powf(exponent) = Pow;
        "e to the power of `self`." exp() = Exp;
        "2 to the power of `self`." exp2() = Exp2;
        "`self.exp() - 1.0`, accurate near 0." exp_m1() = Expm1;
        "The natural logarithm." ln() = Log;
        "`(self + 1.0).ln()`, accurate near 0." ln_1p() = Log1p;
        "The logarithm to base 2." log2() = Log2;
        "The logarithm to base 10." log10() = Log10;
        "The sine of radians." sin() = Sin;
        "The cosine of radians." cos() = Cos;
        "The tangent of radians." tan() = Tan;
        "The inverse of the sine." asin() = Asin;
        "The inverse of the cosine." acos() = Acos;
        "The inverse of the tangent." atan() = Atan;
        "The angle of the point `(x, self)`." atan2(x) = Atan2;
        "The hyperbolic sine." sinh() = Sinh;
        "The hyperbolic cosine." cosh() = Cosh;
        "The hyperbolic tangent." tanh() = Tanh;
        "The error function." erf() = Erf;
    }

    /// `self * factor + addend`, rounded once. Nothing else is ever fused.
    pub fn mul_add(self, factor: impl IntoExpr<T>, addend: impl IntoExpr<T>) -> Self {
        let (factor, addend): (Self, Self) = (factor.into(), addend.into());
        Self::from_operation(|recorder| {
            Some(Operation::MulAdd(
                self.node(recorder)?,
                factor.node(recorder)?,
                addend.node(recorder)?,
            ))
        })
    }

    /// `self` to the power of a plain whole number, by multiplying.
    pub fn powi(self, exponent: i32) -> Self {
        let power = self.power(exponent.unsigned_abs());
        if exponent < 0 { power.recip() } else { power }
    }

    /// `1.0 / self`.
    pub fn recip(self) -> Self {
        Self::whole(1) / self
    }

    /// `self - self.trunc()`.
    pub fn fract(self) -> Self {
        self - self.trunc()
    }

    /// Whether the number is NaN.
    pub fn is_nan(self) -> Expr<bool> {
        self.ne(self)
    }

    /// Whether the number is neither infinite nor NaN.
    pub fn is_finite(self) -> Expr<bool> {
        self.abs().lt(T::GREATEST)
    }

    /// Whether the number is infinite.
    pub fn is_infinite(self) -> Expr<bool> {
        self.abs().eq(T::GREATEST)
    }

    /// The number's bits, as an unsigned integer.
    pub fn to_bits(self) -> Expr<T::Bits> {
        self.unary(Unary::Reinterpret)
    }

    /// The float that has these bits.
    pub fn from_bits(bits: impl IntoExpr<T::Bits>) -> Self {
        bits.into().unary(Unary::Reinterpret)
    }
}
