//! The mapping between NumPy's dtypes and element types.

use std::fmt;

use super::literal::Literal;
use crate::element::{DataType, ElementType};
use crate::interop::stored::Failure;

/// The first character of a dtype that has the host's byte order.
const HOST_ORDER: char = if cfg!(target_endian = "little") { '<' } else { '>' };

/// The first character of a dtype to which byte order does not apply.
const NO_ORDER: char = '|';

/// The dtype of the array in a `.npy` file.
pub(super) enum Dtype {
    Plain {
        number: Number,
        foreign_endian: bool,
    },
    /// A dtype that no tensor can hold, such as records or pickled objects, described for an error
    /// message.
    Other(String),
}

impl Dtype {
    /// Reads a header's `descr`: a list of fields, or text such as `<f4` or `<M8[s]`.
    pub(super) fn from_descr(descr: &Literal<'_>) -> Option<Self> {
        let mut text = match descr {
            Literal::Text(text) => text.chars(),
            Literal::List(_) => return Some(Self::Other(format!("records {descr}"))),
            _ => return None,
        };
        let order = text.next().filter(|order| ['<', '>', NO_ORDER].contains(order))?;
        let class = text.next()?;
        let size: usize = match class {
            'O' => return Some(Self::Other("pickled objects".into())),
            'm' | 'M' => text.as_str().split('[').next()?.parse().ok()?,
            // A Unicode dtype counts characters, which have 4 bytes each.
            'U' => text.as_str().parse::<usize>().ok()?.checked_mul(4)?,
            'b' | 'i' | 'u' | 'f' | 'c' | 'S' | 'a' | 'V' => text.as_str().parse().ok()?,
            _ => return None,
        };
        let number = Number { class, size };
        let foreign_endian = ![HOST_ORDER, NO_ORDER].contains(&order);
        (order != NO_ORDER || size == 1 || matches!(class, 'S' | 'a' | 'V'))
            .then_some(Self::Plain { number, foreign_endian })
    }

    /// How many numbers one value is loaded as, and their type: a `bool` is one `u8`, and a complex
    /// value two floats. `None` for records and objects.
    pub(super) fn numbers(&self) -> Option<(usize, Number)> {
        let Self::Plain { number, .. } = *self else { return None };
        Some(match number.class {
            'b' => (1, Number { class: 'u', ..number }),
            'c' if number.size.is_multiple_of(2) => {
                (2, Number { class: 'f', size: number.size / 2 })
            }
            _ => (1, number),
        })
    }

    pub(super) fn is_foreign_endian(&self) -> bool {
        matches!(self, Self::Plain { foreign_endian: true, .. })
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain { number, .. } => number.fmt(f),
            Self::Other(words) => f.write_str(words),
        }
    }
}

/// A scalar dtype without its byte order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Number {
    /// NumPy's letter for the kind of dtype, such as `f` for floats.
    class: char,
    size: usize,
}

impl Number {
    /// The dtype of one channel of `element`. Fails for a struct.
    pub(super) fn of(element: &ElementType) -> Result<Self, Failure> {
        use DataType::*;
        let class = match element.data_type {
            U8 | U16 | U32 | U64 | QAsymm8 | QAsymm16 | Unorm8 | Unorm16 => 'u',
            I8 | I16 | I32 | I64 | QAsymm8Signed | QSymm8 | QSymm16 => 'i',
            F16 | F32 | F64 => 'f',
            // NumPy has no such type, and saves ml_dtypes' `bfloat16` as two raw bytes.
            Bf16 => 'V',
            Struct => return Err(Failure::no_dtype(element)),
        };
        Ok(Self { class, size: element.size / element.channels })
    }

    /// The unquantized, one-channel element type with this dtype, if there is one.
    pub(super) fn element(self) -> Option<&'static ElementType> {
        use DataType::*;
        let plain = [U8, U16, U32, U64, I8, I16, I32, I64, F16, Bf16, F32, F64];
        let is_this = |element: &&ElementType| Self::of(element).is_ok_and(|number| number == self);
        plain.into_iter().filter_map(DataType::element).find(is_this)
    }

    pub(super) fn size(self) -> usize {
        self.size
    }

    /// The dtype as a header's `descr` spells it, such as `<f4`, in the host's byte order.
    pub(super) fn descr(self) -> String {
        let order = if self.size == 1 { NO_ORDER } else { HOST_ORDER };
        format!("{order}{}{}", self.class, self.size)
    }
}

/// Prints NumPy's name for the dtype, such as `float32`.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let class = match self.class {
            'b' => return f.write_str("bool"),
            'i' => "int",
            'u' => "uint",
            'f' => "float",
            'c' => "complex",
            'm' => "timedelta",
            'M' => "datetime",
            'S' | 'a' => "bytes",
            'U' => "str",
            _ => "void",
        };
        write!(f, "{class}{}", self.size as u128 * 8)
    }
}
