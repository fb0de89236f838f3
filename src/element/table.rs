//! The table of built-in elements.

use half::{bf16, f16};
use static_assertions::{assert_eq_align, assert_eq_size, assert_not_impl_any, const_assert_eq};

use super::{CType, DataType, Element, QAsymm8, QAsymm8Signed, QAsymm16, QSymm8, QSymm16};

/// Numbers that OpenCL C has too. The `DataType` is the Rust name in capitals.
macro_rules! numbers {
    ($($rust:ident = $c:literal, $bytes:literal;)*) => {paste::paste! {$(
        impl Element for $rust {
            const DATA_TYPE: DataType = DataType::[<$rust:upper>];
            const C_TYPE: CType = CType::Scalar($c);
            type Storage = Self;
        }
        const_assert_eq!(size_of::<$rust>(), $bytes);
    )*}};
}

numbers! {
    u8 = "uchar", 1;
    i8 = "char", 1;
    u16 = "ushort", 2;
    i16 = "short", 2;
    u32 = "uint", 4;
    i32 = "int", 4;
    u64 = "ulong", 8;
    i64 = "long", 8;
    f16 = "half", 2;
    f32 = "float", 4;
    f64 = "double", 8;
}

/// Types that a kernel sees as the integer they are stored in.
macro_rules! stored_as_integers {
    ($($rust:ident in $storage:ident is $data_type:ident;)*) => {$(
        impl Element for $rust {
            const DATA_TYPE: DataType = DataType::$data_type;
            const C_TYPE: CType = $storage::C_TYPE;
            type Storage = $storage;
        }
        assert_eq_size!($rust, $storage);
        assert_eq_align!($rust, $storage);
    )*};
}

stored_as_integers! {
    bf16 in u16 is Bf16;
    QAsymm8 in u8 is QAsymm8;
    QAsymm8Signed in i8 is QAsymm8Signed;
    QSymm8 in i8 is QSymm8;
    QAsymm16 in u16 is QAsymm16;
    QSymm16 in i16 is QSymm16;
}

impl<T: Element, const CHANNELS: usize> Element for [T; CHANNELS] {
    const DATA_TYPE: DataType = T::DATA_TYPE;
    const NUM_CHANNELS: usize = T::NUM_CHANNELS * CHANNELS;
    const C_TYPE: CType = CType::Array(&T::C_TYPE, CHANNELS);
    type Storage = [T::Storage; CHANNELS];
}

assert_not_impl_any!(bool: Element);
assert_not_impl_any!(usize: Element);
assert_not_impl_any!((): Element);
