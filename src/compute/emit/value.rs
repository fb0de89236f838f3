//! What is known of a value while its code is written.

use crate::compute::bounds::range::Range;
use crate::compute::ir::scalar::Scalar;

/// A variable of the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Name(pub u32);

/// `variable + constant`, exactly. Only an `I64` has both: indices that differ by constants then
/// share their variable, and so do their addresses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Value {
    pub scalar: Scalar,
    pub variable: Option<Variable>,
    pub constant: i128,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Variable {
    pub name: Name,
    /// Its type in the source, which holds all of `range`.
    pub held: Scalar,
    pub range: Range,
    pub low_bits: LowBits,
}

/// An integer's lowest `count` bits, which show its alignment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct LowBits {
    count: u32,
    bits: u32,
}

impl Value {
    /// Of an integer or a truth value.
    pub(super) fn constant(scalar: Scalar, constant: i128) -> Self {
        Self { scalar, variable: None, constant }
    }

    pub(super) fn index(constant: usize) -> Self {
        Self::constant(Scalar::I64, constant as i128)
    }

    pub(super) fn variable(scalar: Scalar, name: Name, held: Scalar, range: Range) -> Self {
        let low_bits = range.only_value().map_or_else(LowBits::default, LowBits::of);
        Self { scalar, variable: Some(Variable { name, held, range, low_bits }), constant: 0 }
    }

    pub(super) fn as_constant(&self) -> Option<i128> {
        self.variable.is_none().then_some(self.constant)
    }

    pub(super) fn range(&self) -> Range {
        let Range { low, high } =
            self.variable.map_or(Range::exactly(0), |variable| variable.range);
        Range { low: low + self.constant, high: high + self.constant }
    }

    pub(super) fn low_bits(&self) -> LowBits {
        self.variable
            .map_or(LowBits::of(0), |variable| variable.low_bits)
            .add(LowBits::of(self.constant))
    }

    /// Of a value with no constant.
    pub(super) fn with_low_bits(mut self, low_bits: LowBits) -> Self {
        if let Some(variable) =
            self.variable.as_mut().filter(|variable| variable.low_bits.count < low_bits.count)
        {
            variable.low_bits = low_bits;
        }
        self
    }

    pub(super) fn without_constant(self) -> Self {
        Self { constant: 0, ..self }
    }

    /// Of an `I64`, if the sum does not wrap.
    pub(super) fn plus(self, constant: i128) -> Self {
        Self { constant: self.constant + constant, ..self }
    }
}

impl LowBits {
    fn new(count: u32, bits: u32) -> Self {
        let count = count.min(u32::BITS - 1);
        Self { count, bits: bits & ((1 << count) - 1) }
    }

    pub(super) fn of(value: i128) -> Self {
        Self::new(u32::MAX, value as u32)
    }

    /// Of an integer that is `remainder` past a multiple of a power of two.
    pub(super) fn below(power: usize, remainder: usize) -> Self {
        Self::new(power.ilog2(), remainder as u32)
    }

    /// How many of the lowest bits are certainly 0.
    pub(super) fn zeros(self) -> u32 {
        self.bits.trailing_zeros().min(self.count)
    }

    pub(super) fn add(self, other: Self) -> Self {
        Self::new(self.count.min(other.count), self.bits.wrapping_add(other.bits))
    }

    pub(super) fn mul(self, other: Self) -> Self {
        let count = (self.count + other.zeros()).min(other.count + self.zeros());
        Self::new(count, self.bits.wrapping_mul(other.bits))
    }

    /// Rounding down.
    pub(super) fn shift_right(self, by: u32) -> Self {
        Self::new(self.count.saturating_sub(by), self.bits.checked_shr(by).unwrap_or(0))
    }
}

/// The type that holds a `scalar` in `range`. Most devices are slow at 64 bits.
pub(super) fn holder(scalar: Scalar, range: Range) -> Scalar {
    if matches!(scalar, Scalar::I64 | Scalar::U64) && range.fits(Scalar::I32) {
        Scalar::I32
    } else {
        scalar
    }
}

pub(super) fn c_type(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "bool",
        Scalar::U8 => "uchar",
        Scalar::I8 => "char",
        Scalar::U16 => "ushort",
        Scalar::I16 => "short",
        Scalar::U32 => "uint",
        Scalar::I32 => "int",
        Scalar::U64 => "ulong",
        Scalar::I64 => "long",
        Scalar::F32 => "float",
        Scalar::F64 => "double",
    }
}

/// `value` converted to `scalar` as C would. A float is given by its bits.
pub(super) fn literal(scalar: Scalar, value: i128) -> String {
    let value = scalar.integer(value as u64);
    match scalar {
        Scalar::Bool => (value != 0).to_string(),
        Scalar::F32 => format!("as_float({value:#x}u)"),
        Scalar::F64 => format!("as_double({value:#x}UL)"),
        Scalar::I32 if value == i32::MIN.into() => "INT_MIN".into(),
        Scalar::I64 if value == i64::MIN.into() => "LONG_MIN".into(),
        Scalar::I32 => value.to_string(),
        Scalar::U32 => format!("{value}u"),
        Scalar::I64 => format!("{value}L"),
        Scalar::U64 => format!("{value}UL"),
        narrow => format!("({}){value}", c_type(narrow)),
    }
}
