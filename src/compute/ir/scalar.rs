//! The types of a graph's values, and how an element is cut into them.

use std::any::TypeId;

use crate::element::DataType;

/// The type of a value in a kernel: a number or a `bool`. The bits of such a value are kept
/// zero-extended in a `u64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Scalar(Option<DataType>);

macro_rules! numbers {
    ($($rust:ident)*) => {paste::paste! {
        $(pub const [<$rust:upper>]: Self = Self(Some(DataType::[<$rust:upper>]));)*

        pub fn rust_name(self) -> &'static str {
            match self {
                $(Self::[<$rust:upper>] => stringify!($rust),)*
                _ => "bool",
            }
        }

        /// The scalar that `T` is, if it is one. It compares `TypeId`s, so no implementation of a
        /// trait can pass another type off as a scalar.
        #[inline]
        pub fn of<T: 'static>() -> Option<Self> {
            $(if TypeId::of::<T>() == TypeId::of::<$rust>() {
                return Some(Self::[<$rust:upper>]);
            })*
            (TypeId::of::<T>() == TypeId::of::<bool>()).then_some(Self::BOOL)
        }
    }};
}

impl Scalar {
    pub const BOOL: Self = Self(None);
    numbers!(i64 f32 u8 i32 u32 i8 u16 i16 u64 f64);

    pub fn c_name(self) -> &'static str {
        self.0.and_then(DataType::c_name).unwrap_or("bool")
    }

    /// The signed integer of `size` bytes, or the widest.
    pub fn signed(size: usize) -> Self {
        match size {
            1 => Self::I8,
            2 => Self::I16,
            4 => Self::I32,
            _ => Self::I64,
        }
    }

    /// The unsigned integer of `size` bytes, or the widest.
    #[inline]
    pub fn unsigned(size: usize) -> Self {
        match size {
            1 => Self::U8,
            2 => Self::U16,
            4 => Self::U32,
            _ => Self::U64,
        }
    }

    #[inline]
    pub fn size(self) -> usize {
        self.0.and_then(DataType::c_size).unwrap_or(1)
    }

    pub fn bits(self) -> u32 {
        self.size() as u32 * 8
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub fn is_signed_integer(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The value of `bits`, read as an integer of this type.
    pub fn integer(self, bits: u64) -> i128 {
        let spare = 64 - self.bits();
        if self.is_signed_integer() {
            (((bits << spare) as i64) >> spare).into()
        } else {
            ((bits << spare) >> spare).into()
        }
    }

    /// The bits of the value that is stored as `bytes`, which are `size` long.
    #[inline]
    pub fn bits_of(self, bytes: &[u8]) -> u64 {
        match self.size() {
            1 => bytes[0].into(),
            2 => bytemuck::pod_read_unaligned::<u16>(bytes).into(),
            4 => bytemuck::pod_read_unaligned::<u32>(bytes).into(),
            _ => bytemuck::pod_read_unaligned(bytes),
        }
    }
}

/// How a Rust type is cut into scalar pieces (words) for a kernel. A scalar is one word, and any
/// other type is unsigned integers as wide as its alignment, so its fields need not be known.
#[derive(Clone, Copy, Debug)]
pub(in crate::compute) struct Words {
    pub scalar: Scalar,
    pub count: usize,
}

impl Words {
    #[inline]
    pub fn of<T: 'static>() -> Self {
        let scalar = Scalar::of::<T>().unwrap_or_else(|| Scalar::unsigned(align_of::<T>()));
        Self { scalar, count: size_of::<T>() / scalar.size() }
    }

    /// The byte offset of each scalar piece within the value.
    pub fn offsets(self) -> impl Iterator<Item = usize> {
        (0..self.count).map(move |word| word * self.scalar.size())
    }
}

/// How many bits lie below the `size` bytes at `offset` in a word of `word_size` bytes. A device
/// has the host's byte order.
pub(in crate::compute) fn bits_below(offset: usize, size: usize, word_size: usize) -> usize {
    8 * if cfg!(target_endian = "little") { offset } else { word_size - offset - size }
}
