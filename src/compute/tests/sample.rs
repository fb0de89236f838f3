//! Each number's operations, as expressions and in plain Rust.

use fastrand::Rng;

use crate::compute::{Expr, Number};

/// Any number, exactly.
#[derive(Clone, Copy, Debug)]
pub enum Wide {
    Integer(i128),
    Float(f64),
}

/// One operation on up to three values, both as an expression and in plain Rust.
pub struct Operation<T> {
    pub name: &'static str,
    pub traced: fn(Expr<T>, Expr<T>, Expr<T>) -> Expr<T>,
    pub plain: fn(T, T, T) -> T,
}

pub trait Sample: Number + std::fmt::Debug {
    const TYPE: Type;
    /// The operations whose results are exact on every device.
    const OPERATIONS: &[Operation<Self>];
    const EDGES: &[Self];

    fn widen(self) -> Wide;

    /// Converts a number to this type, as Rust's `as` does.
    fn narrow(wide: Wide) -> Self;

    /// A random value, which is often an edge value or a small one.
    fn random(random: &mut Rng) -> Self {
        match random.u8(..8) {
            0 | 1 => Self::EDGES[random.usize(..Self::EDGES.len())],
            2 | 3 => Self::narrow(Wide::Integer(random.i64(..).into())),
            _ => Self::narrow(Wide::Float(f64::from(random.i32(-64..256)) / 8.0)),
        }
    }

    fn operation(name: &str) -> &'static Operation<Self> {
        Self::OPERATIONS.iter().find(|operation| operation.name == name).expect("it is listed")
    }
}

/// Builds a table of `Operation`s from entries `name: expression => plain Rust`, or `name: both`
/// where one text serves for both.
macro_rules! operations {
    ($a:ident $b:ident $c:ident; $($name:literal: $traced:expr $(=> $plain:expr)?;)*) => {
        &[$(Operation {
            name: $name,
            traced: |$a, $b, $c| { let _ = ($b, $c); $traced },
            plain: |$a, $b, $c| { let _ = ($b, $c); operations!(@first $($plain,)? $traced) },
        }),*]
    };
    (@first $first:expr $(, $other:expr)?) => { $first };
}

macro_rules! conversions {
    ($variant:ident) => {
        fn widen(self) -> Wide {
            Wide::$variant(self.into())
        }

        fn narrow(wide: Wide) -> Self {
            match wide {
                Wide::Integer(value) => value as Self,
                Wide::Float(value) => value as Self,
            }
        }
    };
}

macro_rules! integers {
    ($($rust:ident)*) => {$(
        impl Sample for $rust {
            const TYPE: Type = paste::paste!(Type::[<$rust:upper>]);
            const OPERATIONS: &[Operation<Self>] = operations! { a b c;
                "add": a + b => a.wrapping_add(b);
                "sub": a - b => a.wrapping_sub(b);
                "mul": a * b => a.wrapping_mul(b);
                "div": a / b => if b == 0 { 0 } else { a.wrapping_div(b) };
                "rem": a % b => if b == 0 { 0 } else { a.wrapping_rem(b) };
                "min": a.min(b);
                "max": a.max(b);
                "clamp": a.clamp(b, c) => a.max(b).min(c);
                "and": a & b;
                "or": a | b;
                "xor": a ^ b;
                "not": !a;
                "neg": -a => a.wrapping_neg();
                "shl": a << b => a.wrapping_shl(b as u32);
                "shr": a >> b => a.wrapping_shr(b as u32);
                "abs": a.abs() => i128::from(a).unsigned_abs() as Self;
                "signum": a.signum() => i128::from(a).signum() as Self;
                "div_euclid": a.div_euclid(b) => if b == 0 { 0 } else { a.wrapping_div_euclid(b) };
                "rem_euclid": a.rem_euclid(b) => if b == 0 { 0 } else { a.wrapping_rem_euclid(b) };
                "saturating_add": a.saturating_add(b);
                "saturating_sub": a.saturating_sub(b);
                "saturating_mul": a.saturating_mul(b);
                "saturating_cast": a.saturating_cast::<i16>().cast() => i128::from(a).clamp(-32768, 32767) as Self;
                "abs_diff": a.abs_diff(b).cast() => a.abs_diff(b) as Self;
                "pow": a.pow(5) => a.wrapping_pow(5);
                "count_ones": a.count_ones().cast() => a.count_ones() as Self;
                "leading_zeros": a.leading_zeros().cast() => a.leading_zeros() as Self;
                "trailing_zeros": a.trailing_zeros().cast() => a.trailing_zeros() as Self;
                "rotate_left": a.rotate_left(b) => a.rotate_left(b as u32);
                "rotate_right": a.rotate_right(b) => a.rotate_right(b as u32);
                "lt": a.lt(b).select(c, a) => if a < b { c } else { a };
                "logic": (a.ge(b) & !b.eq(c) | a.gt(c) ^ a.le(b)).cast() => Self::from((a >= b) & (b != c) | (a > c) ^ (a <= b));
            };
            const EDGES: &[Self] = &[
                0, 1, 2, 7, 8, 31, 32, 63, 65, !0, !1, Self::MIN, Self::MIN + 1, Self::MAX, Self::MAX - 1,
                Self::MAX / 2, Self::MAX / 2 + 1, 1 << (Self::BITS / 2), !(1 << (Self::BITS / 2 - 1)) + 1,
            ];
            conversions!(Integer);
        }
    )*};
}

integers!(u8 i8 u16 i16 u32 i32 u64 i64);

macro_rules! floats {
    ($($rust:ident)*) => {$(
        impl Sample for $rust {
            const TYPE: Type = paste::paste!(Type::[<$rust:upper>]);
            const OPERATIONS: &[Operation<Self>] = operations! { a b c;
                "add": a + b;
                "sub": a - b;
                "mul": a * b;
                "unfused": a * b + c;
                "mul_add": a.mul_add(b, c);
                // Either zero may be the lesser, and adding a zero hides which.
                "min": a.min(b) + 0.0;
                "max": a.max(b) + 0.0;
                "clamp": a.clamp(b, c) + 0.0 => a.max(b).min(c) + 0.0;
                "neg": -a;
                "abs": a.abs();
                "signum": a.signum();
                "floor": a.floor();
                "ceil": a.ceil();
                "round": a.round();
                "round_ties_even": a.round_ties_even();
                "trunc": a.trunc();
                "fract": a.fract();
                "lt": a.lt(b).select(c, a) => if a < b { c } else { a };
                "logic": (a.ge(b) & b.ne(c) | a.is_nan() ^ b.is_finite() ^ c.is_infinite()).cast()
                    => u8::from((a >= b) & (b != c) | a.is_nan() ^ b.is_finite() ^ c.is_infinite()).into();
            };
            const EDGES: &[Self] = &[
                0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 1.5, 2.5, 0.1, 127.9, 255.5, -129.0, 65536.0, 2147483648.0,
                -2147483904.0, 4294967296.0, 9223372036854775808.0, 1e20, -1e20, Self::MAX, Self::INFINITY,
                Self::NEG_INFINITY, Self::NAN,
            ];
            conversions!(Float);
        }
    )*};
}

floats!(f32 f64);

/// A number's type, at run time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F32,
    F64,
}

impl Type {
    pub const INTEGERS: &[Self] = Self::ALL.split_at(8).0;
    const ALL: &[Self] = &[
        Self::U8,
        Self::I8,
        Self::U16,
        Self::I16,
        Self::U32,
        Self::I32,
        Self::U64,
        Self::I64,
        Self::F32,
        Self::F64,
    ];

    /// The types that a device can compute with.
    pub fn of(device: &crate::scheduler::Device) -> &'static [Self] {
        &Self::ALL[..if device.has_extension("cl_khr_fp64") { 10 } else { 9 }]
    }
}

/// Evaluates `body` with `T` standing for a `Type`.
macro_rules! with_type {
    ($type:expr, $T:ident => $body:expr) => {
        with_type!(@each $type, $T, $body, u8 i8 u16 i16 u32 i32 u64 i64 f32 f64)
    };
    (@each $type:expr, $T:ident, $body:expr, $($rust:ident)*) => {paste::paste! {
        match $type {$(
            $crate::compute::tests::sample::Type::[<$rust:camel>] => {
                type $T = $rust;
                $body
            }
        )*}
    }};
}

pub(super) use with_type;

/// The bits of a value, with every NaN mapped to the same bits.
pub fn bits<T: Sample>(value: T) -> u64 {
    match value.widen() {
        Wide::Integer(value) => value as u64,
        Wide::Float(value) if value.is_nan() => u64::MAX,
        Wide::Float(value) => value.to_bits(),
    }
}
