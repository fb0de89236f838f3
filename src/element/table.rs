//! The table of built-in elements.

use half::{bf16, f16};
use static_assertions::{assert_eq_align, assert_eq_size, assert_not_impl_any, const_assert_eq};

use super::{
    CType, DataType, Element, ElementType, QAsymm8, QAsymm8Signed, QAsymm16, QSymm8, QSymm16,
    Unorm8, Unorm16,
};

/// Implements `Element` for each listed type, given its `DataType` and the scalar that a kernel
/// sees it as.
macro_rules! built_in_elements {
    ($($rust:ident is $data_type:ident in $storage:ident;)*) => {
        impl DataType {
            /// The description of the one-channel element that has this data type. `None` for a
            /// struct.
            pub(crate) fn element(self) -> Option<&'static ElementType> {
                match self {
                    $(Self::$data_type => Some(ElementType::of::<$rust>()),)*
                    Self::Struct => None,
                }
            }
        }
        $(
        impl Element for $rust {
            const DATA_TYPE: DataType = DataType::$data_type;
            const C_TYPE: CType = CType::Number($storage::DATA_TYPE);
            type Storage = $storage;
        }
        assert_eq_size!($rust, $storage);
        assert_eq_align!($rust, $storage);
        const_assert_eq!(DataType::$data_type.stored_as() as u8, $storage::DATA_TYPE as u8);
    )*};
}

built_in_elements! {
    u8 is U8 in u8;
    i8 is I8 in i8;
    u16 is U16 in u16;
    i16 is I16 in i16;
    u32 is U32 in u32;
    i32 is I32 in i32;
    u64 is U64 in u64;
    i64 is I64 in i64;
    f16 is F16 in f16;
    f32 is F32 in f32;
    f64 is F64 in f64;
    bf16 is Bf16 in u16;
    QAsymm8 is QAsymm8 in u8;
    QAsymm8Signed is QAsymm8Signed in i8;
    QSymm8 is QSymm8 in i8;
    QAsymm16 is QAsymm16 in u16;
    QSymm16 is QSymm16 in i16;
    Unorm8 is Unorm8 in u8;
    Unorm16 is Unorm16 in u16;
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
