//! Rust's operators, on expressions and plain numbers.

use std::iter;
use std::ops::{
    Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Div, DivAssign,
    Mul, MulAssign, Neg, Not, Rem, RemAssign, Shl, ShlAssign, Shr, ShrAssign, Sub, SubAssign,
};

use super::number::{Arithmetic, Integer, Number};
use super::value::Expr;
use crate::compute::ir::operation::{Binary, Unary};
use crate::compute::ir::place::Site;

/// An [`Expr<T>`] or a plain `T`: whatever is `Into<Expr<T>>`.
///
/// It exists so that mixing two types of number is explained in one sentence.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be combined with an `Expr<{T}>`",
    label = "expected an `Expr<{T}>` or a plain `{T}`",
    note = "as in Rust, numbers never convert by themselves: `cast::<{T}>()` an expression, and write a plain number as a `{T}`",
    note = "to combine an array with one number, write `array.map(|channel| channel * number)`"
)]
pub trait IntoExpr<T>: Into<Expr<T>> {}

#[diagnostic::do_not_recommend]
impl<T, R: Into<Expr<T>>> IntoExpr<T> for R {}

/// How far to shift or rotate: any integer, plain or an [`Expr`]. It is masked to the width of
/// what is shifted.
pub trait ShiftCount: sealed::Count {}

impl<C: sealed::Count> ShiftCount for C {}

mod sealed {
    use super::{Expr, Integer, Unary};

    pub trait Count {
        fn into_count<T: Integer>(self) -> Expr<T>;
    }

    impl<I: Integer> Count for Expr<I> {
        fn into_count<T: Integer>(self) -> Expr<T> {
            self.unary(Unary::Cast)
        }
    }

    impl<I: Integer> Count for I {
        fn into_count<T: Integer>(self) -> Expr<T> {
            Expr::from(self).into_count()
        }
    }

    impl Count for usize {
        fn into_count<T: Integer>(self) -> Expr<T> {
            (self as u64).into_count()
        }
    }
}

/// Implements each operator and its assigning form, with an expression on the left.
macro_rules! operators {
    ([$($generics:tt)*] $left:ty, $right:path, $convert:ident, $apply:ident:) => {};
    ([$($generics:tt)*] $left:ty, $right:path, $convert:ident, $apply:ident: $name:ident($operation:ident) $($rest:tt)*) => {
        paste::paste! {
            impl<$($generics)* R: $right> $name<R> for $left {
                type Output = Self;

                #[inline]
                #[track_caller]
                fn [<$name:lower>](self, right: R) -> Self {
                    self.$apply(Binary::$operation, right.$convert())
                }
            }

            impl<$($generics)* R: $right> [<$name Assign>]<R> for $left {
                #[inline]
                #[track_caller]
                fn [<$name:lower _assign>](&mut self, right: R) {
                    *self = self.$apply(Binary::$operation, right.$convert());
                }
            }
        }
        operators!([$($generics)*] $left, $right, $convert, $apply: $($rest)*);
    };
}

operators!([T: Arithmetic,] Expr<T>, IntoExpr<T>, into, channel_by_channel: Add(Add) Sub(Sub) Mul(Mul) Div(Div) Rem(Rem));
operators!([T: Integer,] Expr<T>, IntoExpr<T>, into, binary: BitAnd(And) BitOr(Or) BitXor(Xor));
operators!([T: Integer,] Expr<T>, ShiftCount, into_count, shifted: Shl(Shl) Shr(Shr));
operators!([] Expr<bool>, IntoExpr<bool>, into, binary: BitAnd(And) BitOr(Or) BitXor(Xor));

/// Implements the binary operators with a plain value on the left and an expression on the right.
macro_rules! plain_on_the_left {
    ($($rust:ident)*: $names:tt) => { $(plain_on_the_left!(@one $rust $names);)* };
    (@one $rust:ident [$($name:ident)*]) => {paste::paste! {$(
        impl $name<Expr<$rust>> for $rust {
            type Output = Expr<$rust>;

            #[inline]
            #[track_caller]
            fn [<$name:lower>](self, right: Expr<$rust>) -> Expr<$rust> {
                $name::[<$name:lower>](Expr::<$rust>::from(self), right)
            }
        }
    )*}};
}

plain_on_the_left!(u8 i8 u16 i16 u32 i32 u64 i64: [Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr]);
plain_on_the_left!(f32 f64: [Add Sub Mul Div Rem]);
plain_on_the_left!(bool: [BitAnd BitOr BitXor]);

impl<T: Number> Expr<T> {
    #[inline]
    #[track_caller]
    fn shifted(self, direction: Binary, count: Self) -> Self {
        self.checked(direction, count, Some(Site::of_caller()))
    }

    /// The constant expression for a small whole number, converted to `T`.
    pub(in crate::compute) fn whole(value: i128) -> Self {
        T::from_integer(value).into()
    }

    pub(in crate::compute) fn is_float() -> bool {
        T::NAN.is_some()
    }
}

/// Negates the number. An integer wraps.
impl<T: Number> Neg for Expr<T> {
    type Output = Self;

    #[track_caller]
    fn neg(self) -> Self {
        if Self::is_float() { self.unary(Unary::Negate) } else { Self::whole(0) - self }
    }
}

impl<T: Integer> Not for Expr<T> {
    type Output = Self;

    fn not(self) -> Self {
        // Unlike an exclusive or, this keeps the value's range known.
        Self::whole(-1).binary(Binary::Sub, self)
    }
}

impl Not for Expr<bool> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ true
    }
}

/// Adds the terms in order.
impl<T: Number> iter::Sum for Expr<T> {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.reduce(|a, b| a.checked(Binary::Add, b, None)).unwrap_or_else(|| Self::whole(0))
    }
}

/// Multiplies the factors in order.
impl<T: Number> iter::Product for Expr<T> {
    fn product<I: Iterator<Item = Self>>(factors: I) -> Self {
        factors.reduce(|a, b| a.checked(Binary::Mul, b, None)).unwrap_or_else(|| Self::whole(1))
    }
}
