//! The types of a graph's values, and how an element is cut into them.

use std::any::TypeId;

/// A number or a truth value. Its bits travel in a `u64`, with zeros above them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Scalar {
    Bool,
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

impl Scalar {
    /// `None` unless `T` is that very type, which no trait's implementation can pretend.
    #[inline]
    pub(in crate::compute) fn of<T: 'static>() -> Option<Self> {
        macro_rules! find {
            ($($rust:ident)*) => {paste::paste! {$(
                if TypeId::of::<T>() == TypeId::of::<$rust>() {
                    return Some(Self::[<$rust:camel>]);
                }
            )*}};
        }
        find!(i64 f32 u8 i32 bool u32 i8 u16 i16 u64 f64);
        None
    }

    /// The unsigned integer of `size` bytes, or the widest.
    pub(in crate::compute) fn unsigned(size: usize) -> Self {
        match size {
            1 => Self::U8,
            2 => Self::U16,
            4 => Self::U32,
            _ => Self::U64,
        }
    }

    pub(in crate::compute) fn size(self) -> usize {
        match self {
            Self::Bool | Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    pub(in crate::compute) fn bits(self) -> u32 {
        self.size() as u32 * 8
    }

    pub(in crate::compute) fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub(in crate::compute) fn is_signed_integer(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The integer of this type that has these bits.
    pub(in crate::compute) fn integer(self, bits: u64) -> i128 {
        let spare = 64 - self.bits();
        if self.is_signed_integer() {
            (((bits << spare) as i64) >> spare).into()
        } else {
            ((bits << spare) >> spare).into()
        }
    }

    /// The bits of the value that is stored as `bytes`, which are `size` long.
    #[inline]
    pub(in crate::compute) fn bits_of(self, bytes: &[u8]) -> u64 {
        match self.size() {
            1 => bytes[0].into(),
            2 => bytemuck::pod_read_unaligned::<u16>(bytes).into(),
            4 => bytemuck::pod_read_unaligned::<u32>(bytes).into(),
            _ => bytemuck::pod_read_unaligned(bytes),
        }
    }
}

/// How a value of some type is held: as itself if it is a scalar, and else as unsigned words as
/// wide as its alignment. That takes no knowledge of its fields.
#[derive(Clone, Copy, Debug)]
pub(in crate::compute) struct Words {
    pub scalar: Scalar,
    pub count: usize,
}

impl Words {
    #[inline]
    pub(in crate::compute) fn of<T: 'static>() -> Self {
        let scalar = Scalar::of::<T>().unwrap_or_else(|| Scalar::unsigned(align_of::<T>()));
        Self { scalar, count: size_of::<T>() / scalar.size() }
    }

    /// Where each word starts, in bytes.
    pub(in crate::compute) fn offsets(self) -> impl Iterator<Item = usize> {
        (0..self.count).map(move |word| word * self.scalar.size())
    }
}

/// How many bits lie below the `size` bytes at `offset` in a word of `word_size` bytes. A device has
/// the host's byte order.
pub(in crate::compute) fn bits_below(offset: usize, size: usize, word_size: usize) -> usize {
    8 * if cfg!(target_endian = "little") { offset } else { word_size - offset - size }
}
