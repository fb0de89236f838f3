//! The sealed families of numbers, for generic code.

use half::{bf16, f16};

use crate::element::Element;

/// A [`Number`], or `f16` or `bf16`, which only store one: what [`cast`](super::value::Expr::cast)
/// converts between.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a number, so it cannot be cast or compared",
    note = "take an array apart with `map(…)` or `channels()`, and a struct with `field(…)`; read a quantized element with `real(index)`"
)]
pub trait Cast: Element + sealed::Computed {
    /// The type in which [`sum`](crate::compute::sum) adds up values of this type: `i64`, `u64`,
    /// `f32` or `f64`.
    type Sum: Number;
}

/// A fixed-width integer, `f32` or `f64`: an element that has arithmetic.
///
/// ```
/// use cltensor::compute::{Expr, Number};
///
/// fn square<T: Number>(x: Expr<T>) -> Expr<T> {
///     x * x
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not one number that an expression can compute with",
    note = "`f16` and `bf16` are storage: `cast::<f32>()` them first",
    note = "take an array apart with `map(…)` or `channels()`, and a struct with `field(…)`; read a quantized element with `real(index)`"
)]
pub trait Number: Cast + PartialOrd + Arithmetic {}

/// An element that has `+`, `-`, `*`, `/` and `%`: a [`Number`], or an array of them, whose
/// channels are each worked out by themselves.
///
/// ```
/// use cltensor::{Tensor, compute};
///
/// let mut pixels = Tensor::from_slice([1], &[[1.0f32, 2.0, 3.0]])?;
/// compute::update(&mut pixels, (), |pixel, _, ()| pixel * pixel + [0.5; 3])?;
/// assert_eq!(pixels.to_vec()?, [[1.5, 4.5, 9.5]]);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no arithmetic in an expression",
    note = "`f16` and `bf16` are storage: `cast::<f32>()` them first",
    note = "take a struct apart with `field(…)`; read a quantized element with `real(index)`"
)]
pub trait Arithmetic: Element + sealed::Channels {}

impl<T: Number, const C: usize> Arithmetic for [T; C] {}

impl<T: Number, const C: usize> sealed::Channels for [T; C] {
    type Channel = T;
}

/// A number that [`scatter`](crate::compute::scatter) combines: `f32`, or an integer of 32 or 64
/// bits.
#[diagnostic::on_unimplemented(
    message = "`scatter` combines `f32` and integers of 32 and 64 bits, not `{Self}`",
    note = "a device has atomic operations only on those: scatter into a target of one, and `cast` that"
)]
pub trait Atomic: Number {}

impl Atomic for f32 {}
impl Atomic for i32 {}
impl Atomic for u32 {}
impl Atomic for i64 {}
impl Atomic for u64 {}

/// A number that [`accumulate`](crate::compute::accumulate) adds to: `u32` or `i32`.
#[diagnostic::on_unimplemented(
    message = "`accumulate` adds to `u32` and `i32`, not to `{Self}`",
    note = "for `f32` and 64-bit integers, call `compute::scatter` with `Sum`"
)]
pub trait Counter: Integer {}

#[diagnostic::do_not_recommend]
impl<T: Integer<Unsigned = u32>> Counter for T {}

/// A fixed-width integer.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an integer", note = "`cast` it first")]
pub trait Integer: Number {
    /// The unsigned integer of the same width.
    type Unsigned: Integer;
}

/// `f32` or `f64`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not `f32` or `f64`",
    note = "`cast` it first"
)]
pub trait Float: Number {
    /// The unsigned integer of the same width.
    type Bits: Integer;
}

/// What [`parallel::dot`](crate::compute::parallel::dot) multiplies: `f16`, `bf16`, `f32`, `f64`,
/// `i8` or `u8`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a factor of `dot`",
    note = "`dot` multiplies pairs of `f16`, `bf16`, `f32`, `f64`, `i8` or `u8`; `cast` both factors to one of those, or use `parallel::sum`"
)]
pub trait Factor: Cast {
    /// What the products are added up as: `f32`, `f64` or `i32`.
    type Dot: Number;
}

macro_rules! factors {
    ($($rust:ident $dot:ident,)*) => {$(
        impl Factor for $rust {
            type Dot = $dot;
        }
    )*};
}

factors!(f16 f32, bf16 f32, f32 f32, f64 f64, i8 i32, u8 i32,);

pub(in crate::compute) mod sealed {
    pub trait Channels {
        /// The type itself if it is a number, or the type of its items if it is an array.
        type Channel: super::Number;
    }

    pub trait Computed: Sized {
        /// The number that the device computes with in this type's place.
        type Computed: super::Number;

        const LEAST: Self;
        const GREATEST: Self;
        const NAN: Option<Self>;

        fn from_computed(value: Self::Computed) -> Self;

        /// Converts an integer to this type, as Rust's `as` does.
        fn from_integer(value: i128) -> Self;
    }
}

macro_rules! numbers {
    ($family:ident::$twin:ident, $least:ident..$greatest:ident, $nan:expr; $($rust:ident $sum:ident $unsigned:ident,)*) => {$(
        impl sealed::Computed for $rust {
            type Computed = Self;
            const LEAST: Self = Self::$least;
            const GREATEST: Self = Self::$greatest;
            const NAN: Option<Self> = $nan;

            fn from_computed(value: Self) -> Self {
                value
            }

            fn from_integer(value: i128) -> Self {
                value as Self
            }
        }

        impl Cast for $rust {
            type Sum = $sum;
        }

        impl Number for $rust {}

        impl Arithmetic for $rust {}

        impl sealed::Channels for $rust {
            type Channel = Self;
        }

        impl $family for $rust {
            type $twin = $unsigned;
        }
    )*};
}

numbers! {
    Integer::Unsigned, MIN..MAX, None;
    u8 u64 u8, u16 u64 u16, u32 u64 u32, u64 u64 u64,
    i8 i64 u8, i16 i64 u16, i32 i64 u32, i64 i64 u64,
}

numbers! {
    Float::Bits, NEG_INFINITY..INFINITY, Some(Self::NAN);
    f32 f32 u32, f64 f64 u64,
}

macro_rules! halves {
    ($($rust:ident)*) => {$(
        impl sealed::Computed for $rust {
            type Computed = f32;
            const LEAST: Self = Self::NEG_INFINITY;
            const GREATEST: Self = Self::INFINITY;
            const NAN: Option<Self> = Some(Self::NAN);

            fn from_computed(value: f32) -> Self {
                Self::from_f32(value)
            }

            fn from_integer(value: i128) -> Self {
                Self::from_f32(value as f32)
            }
        }

        impl Cast for $rust {
            type Sum = f32;
        }
    )*};
}

halves!(f16 bf16);
