//! Which dtype stands for which element.

use std::fmt;

use disqualified::ShortName;
use npyz::{DType, Endianness, TypeChar};

use super::Problem;
use crate::element::{DataType, Element};
use crate::error::problem::NpyProblem;

/// A plain dtype, less its byte order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Number {
    class: TypeChar,
    size: usize,
}

impl Number {
    /// One channel of `T`.
    pub(super) fn of<T: Element>() -> Result<Self, Problem> {
        use DataType::*;
        let class = match T::DATA_TYPE {
            U8 | U16 | U32 | U64 | QAsymm8 | QAsymm16 => TypeChar::Uint,
            I8 | I16 | I32 | I64 | QAsymm8Signed | QSymm8 | QSymm16 => TypeChar::Int,
            F16 | F32 | F64 => TypeChar::Float,
            // NumPy has no such type, and saves ml_dtypes' `bfloat16` as two raw bytes.
            Bf16 => TypeChar::RawData,
            Struct => {
                return Err(Problem::Contents(
                    NpyProblem::NoDtype,
                    format!(
                        "the struct `{}` has no dtype; `view().cast()` turns it into numbers",
                        ShortName::of::<T>()
                    ),
                ));
            }
        };
        Ok(Self { class, size: size_of::<T>() / T::NUM_CHANNELS })
    }

    pub(super) fn in_file(dtype: &DType) -> Option<Self> {
        let DType::Plain(plain) = dtype else { return None };
        Some(Self { class: plain.type_char(), size: plain.num_bytes()? })
    }

    pub(super) fn size(self) -> usize {
        self.size
    }

    /// In the host's byte order.
    pub(super) fn dtype(self) -> DType {
        let order = if self.size == 1 { Endianness::Irrelevant } else { Endianness::of_machine() };
        let text = format!("{order}{}{}", self.class, self.size);
        DType::Plain(text.parse().expect("every element's size is one that NumPy has"))
    }
}

/// As NumPy names it.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let class = match self.class {
            TypeChar::Bool => return f.write_str("bool"),
            TypeChar::Int => "int",
            TypeChar::Uint => "uint",
            TypeChar::Float => "float",
            TypeChar::Complex => "complex",
            TypeChar::TimeDelta => "timedelta",
            TypeChar::DateTime => "datetime",
            TypeChar::ByteStr => "bytes",
            TypeChar::UnicodeStr => "str",
            _ => "void",
        };
        write!(f, "{class}{}", self.size as u128 * 8)
    }
}

pub(super) fn describe(dtype: &DType) -> String {
    match Number::in_file(dtype) {
        Some(number) => number.to_string(),
        None if dtype.uses_pickled_array() => "pickled objects".into(),
        None => format!("records {}", dtype.descr()),
    }
}

pub(super) fn is_foreign_endian(dtype: &DType) -> bool {
    let native = [Endianness::of_machine(), Endianness::Irrelevant];
    matches!(dtype, DType::Plain(plain) if !native.contains(&plain.endianness()))
}
