//! The checked arithmetic that a spec's formulas are rewritten into.

use std::cell::Cell;
use std::fmt::Debug;

use crate::error::{Error, Result};

const OVERFLOW: &str = "overflows";
const ZERO_DIVISOR: &str = "divides by zero";
const NEGATIVE: &str = "is negative";

/// The numeric parameters of a constructor, for its errors.
pub type Parameters<'a> = &'a [(&'a str, &'a dyn Debug)];

fn listed(parameters: Parameters<'_>) -> String {
    let values: Vec<_> =
        parameters.iter().map(|(name, value)| format!("{name} = {value:?}")).collect();
    if values.is_empty() { String::new() } else { format!(" for {}", values.join(", ")) }
}

/// The error for a `require:` that is false.
pub fn require(
    holds: bool,
    kind: &'static str,
    condition: &'static str,
    parameters: Parameters<'_>,
) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(Error::Requirement { kind, condition, parameters: listed(parameters) })
    }
}

/// One formula being evaluated. An operation that fails notes why and yields 1, as `?` could not
/// leave a closure within the formula.
#[derive(Default)]
pub struct Formula(Cell<Option<&'static str>>);

macro_rules! operations {
    ($($name:ident)*) => {$(
        #[doc = concat!("Checked `", stringify!($name), "`.")]
        pub fn $name<T: Number>(&self, left: impl Operand<T>, right: impl Operand<T>) -> T {
            self.note(left.value().$name(right.value()))
        }
    )*};
}

impl Formula {
    operations!(plus minus times over modulo);

    /// Checked `<<`, which also fails if it loses a bit.
    pub fn shift_left<T: Shift>(&self, value: impl Operand<T>, by: impl Integer) -> T {
        self.note(by.widen().and_then(|by| value.value().left(by.try_into().ok()?)).ok_or(OVERFLOW))
    }

    /// Checked `>>`.
    pub fn shift_right<T: Shift>(&self, value: impl Operand<T>, by: impl Integer) -> T {
        self.note(
            by.widen().and_then(|by| value.value().right(by.try_into().ok()?)).ok_or(OVERFLOW),
        )
    }

    /// Any integer, in a type that can hold the others.
    pub fn integer(&self, value: impl Integer) -> i128 {
        self.note(value.widen().ok_or(OVERFLOW))
    }

    /// The result of a formula for a size or an index.
    pub fn extent(&self, value: i128) -> usize {
        self.note(value.try_into().map_err(|_| if value < 0 { NEGATIVE } else { OVERFLOW }))
    }

    /// An origin. The parent's shape is only there to settle `P`.
    pub fn origin<const P: usize>(
        &self,
        _parent_shape: [usize; P],
        origin: impl Origin<P>,
    ) -> [usize; P] {
        origin.indices().map(|index| self.extent(self.note(index.ok_or(OVERFLOW))))
    }

    /// The first failure, if there was one.
    pub fn finish(
        self,
        kind: &'static str,
        formula: &'static str,
        parameters: Parameters<'_>,
    ) -> Result<()> {
        let failed =
            |problem| Error::Formula { kind, formula, problem, parameters: listed(parameters) };
        self.0.get().map(failed).map_or(Ok(()), Err)
    }

    fn note<T: Number>(&self, outcome: Result<T, &'static str>) -> T {
        outcome.unwrap_or_else(|problem| {
            self.0.set(self.0.get().or(Some(problem)));
            T::ONE
        })
    }
}

/// A primitive number. Each method is the operator that it names, or why that fails.
pub trait Number: Copy {
    const ONE: Self;
    fn plus(self, other: Self) -> Result<Self, &'static str>;
    fn minus(self, other: Self) -> Result<Self, &'static str>;
    fn times(self, other: Self) -> Result<Self, &'static str>;
    fn over(self, other: Self) -> Result<Self, &'static str>;
    fn modulo(self, other: Self) -> Result<Self, &'static str>;
}

/// A primitive integer, as what is shifted.
pub trait Shift: Number {
    /// `None` if a bit is lost.
    fn left(self, by: u32) -> Option<Self>;
    /// `None` if `by` is the type's width or more.
    fn right(self, by: u32) -> Option<Self>;
}

/// A `T` or a reference to one.
#[diagnostic::on_unimplemented(
    message = "this formula does arithmetic on `{Self}` where it needs `{T}`",
    note = "inside a call, cast or block, both sides of an operator have one primitive type, as usual in Rust"
)]
pub trait Operand<T> {
    /// The number.
    fn value(self) -> T;
}

/// An integer of any type, or a reference to one.
#[diagnostic::on_unimplemented(
    message = "a formula must be an integer, but this is `{Self}`",
    label = "not an integer",
    note = "for a whole shape or a `TensorInfo`, add `rank: N`; for a float, round it and cast it with `as`"
)]
pub trait Integer {
    /// `None` if it does not fit.
    fn widen(self) -> Option<i128>;
}

/// An array of `P` integers, or one integer for `P = 1`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an origin in a parent of rank {P}",
    label = "give one index for each of the parent's axes"
)]
pub trait Origin<const P: usize> {
    /// Each index, if it fits.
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
            fn left(self, by: u32) -> Option<Self> {
                self.checked_shl(by).filter(|shifted| shifted >> by == self)
            }

            fn right(self, by: u32) -> Option<Self> {
                self.checked_shr(by)
            }
        }

        #[diagnostic::do_not_recommend]
        impl Integer for $integer {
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
