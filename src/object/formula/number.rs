//! The numbers that a formula may hold, and their checked operators.

pub(super) const OVERFLOW: &str = "overflows";
const ZERO_DIVISOR: &str = "divides by zero";
pub(super) const NEGATIVE: &str = "is negative";

/// A number with checked arithmetic. Each method returns the operator's result, or the reason why
/// it failed.
pub trait Number: Copy {
    const ONE: Self;
    fn plus(self, other: Self) -> Result<Self, &'static str>;
    fn minus(self, other: Self) -> Result<Self, &'static str>;
    fn times(self, other: Self) -> Result<Self, &'static str>;
    fn over(self, other: Self) -> Result<Self, &'static str>;
    fn modulo(self, other: Self) -> Result<Self, &'static str>;
}

/// An integer with checked shifts.
pub trait Shift: Number {
    /// Computes `self << by`, and fails if a bit is lost.
    fn left(self, by: u32) -> Result<Self, &'static str>;
    /// Computes `self >> by`, and fails if `by` is the type's width or more.
    fn right(self, by: u32) -> Result<Self, &'static str>;
}

/// An operand of a checked operator: a `T` or a reference to one.
#[diagnostic::on_unimplemented(
    message = "this formula does arithmetic on `{Self}` where it needs `{T}`",
    note = "inside a call, cast or block, both sides of an operator have one primitive type, as usual in Rust"
)]
pub trait Operand<T> {
    /// The operand by value.
    fn value(self) -> T;
}

/// An integer of any type, or a reference to one.
#[diagnostic::on_unimplemented(
    message = "a formula must be an integer, but this is `{Self}`",
    label = "not an integer",
    note = "for a whole shape or a `TensorInfo`, add `rank: N`; for a float, round it and cast it with `as`"
)]
pub trait Integer {
    /// Whether the integer type is signed.
    const IS_SIGNED: bool;

    /// The value as an `i128`, or `None` if it does not fit.
    fn widen(self) -> Option<i128>;
}

/// The origin of a view in a parent of rank `P`: an array of `P` integers, or one integer for
/// `P = 1`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an origin in a parent of rank {P}",
    label = "give one index for each of the parent's axes"
)]
pub trait Origin<const P: usize> {
    /// Each index as an `i128`, or `None` where it does not fit.
    fn indices(self) -> [Option<i128>; P];
}

#[diagnostic::do_not_recommend]
impl<I: Integer, const P: usize> Origin<P> for [I; P] {
    fn indices(self) -> [Option<i128>; P] {
        self.map(Integer::widen)
    }
}

#[diagnostic::do_not_recommend]
impl<I: Integer + Copy> Integer for &I {
    const IS_SIGNED: bool = I::IS_SIGNED;

    fn widen(self) -> Option<i128> {
        (*self).widen()
    }
}

macro_rules! operand {
    ($number:ident) => {
        impl Operand<$number> for $number {
            fn value(self) -> $number {
                self
            }
        }

        impl Operand<$number> for &$number {
            fn value(self) -> $number {
                *self
            }
        }
    };
}

macro_rules! integers {
    ($($integer:ident)*) => {$(
        operand!($integer);

        impl Number for $integer {
            const ONE: Self = 1;

            fn plus(self, other: Self) -> Result<Self, &'static str> {
                self.checked_add(other).ok_or(OVERFLOW)
            }

            fn minus(self, other: Self) -> Result<Self, &'static str> {
                self.checked_sub(other).ok_or(if Self::MIN == 0 { NEGATIVE } else { OVERFLOW })
            }

            fn times(self, other: Self) -> Result<Self, &'static str> {
                self.checked_mul(other).ok_or(OVERFLOW)
            }

            fn over(self, other: Self) -> Result<Self, &'static str> {
                self.checked_div(other).ok_or(if other == 0 { ZERO_DIVISOR } else { OVERFLOW })
            }

            fn modulo(self, other: Self) -> Result<Self, &'static str> {
                self.checked_rem(other).ok_or(if other == 0 { ZERO_DIVISOR } else { OVERFLOW })
            }
        }

        impl Shift for $integer {
            fn left(self, by: u32) -> Result<Self, &'static str> {
                self.checked_shl(by).filter(|shifted| shifted >> by == self).ok_or(OVERFLOW)
            }

            fn right(self, by: u32) -> Result<Self, &'static str> {
                self.checked_shr(by).ok_or(OVERFLOW)
            }
        }

        #[diagnostic::do_not_recommend]
        impl Integer for $integer {
            const IS_SIGNED: bool = Self::MIN != 0;

            fn widen(self) -> Option<i128> {
                self.try_into().ok()
            }
        }

        #[diagnostic::do_not_recommend]
        impl Origin<1> for $integer {
            fn indices(self) -> [Option<i128>; 1] {
                [self.widen()]
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

macro_rules! floats {
    ($($float:ident)*) => {$(
        operand!($float);

        impl Number for $float {
            const ONE: Self = 1.0;

            fn plus(self, other: Self) -> Result<Self, &'static str> {
                Ok(self + other)
            }

            fn minus(self, other: Self) -> Result<Self, &'static str> {
                Ok(self - other)
            }

            fn times(self, other: Self) -> Result<Self, &'static str> {
                Ok(self * other)
            }

            fn over(self, other: Self) -> Result<Self, &'static str> {
                if other == 0.0 { Err(ZERO_DIVISOR) } else { Ok(self / other) }
            }

            fn modulo(self, other: Self) -> Result<Self, &'static str> {
                if other == 0.0 { Err(ZERO_DIVISOR) } else { Ok(self % other) }
            }
        }
    )*};
}

floats!(f32 f64);
