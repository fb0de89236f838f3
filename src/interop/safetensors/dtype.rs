//! The mapping between safetensors dtypes and element types.

use safetensors::Dtype;

use crate::element::{DataType, ElementType};

/// Pairs of a safetensors dtype and a data type. Loading and saving each use the first pair that
/// matches.
const DTYPES: [(Dtype, DataType); 21] = [
    (Dtype::U8, DataType::U8),
    (Dtype::I8, DataType::I8),
    (Dtype::U16, DataType::U16),
    (Dtype::I16, DataType::I16),
    (Dtype::U32, DataType::U32),
    (Dtype::I32, DataType::I32),
    (Dtype::U64, DataType::U64),
    (Dtype::I64, DataType::I64),
    (Dtype::F16, DataType::F16),
    (Dtype::BF16, DataType::Bf16),
    (Dtype::F32, DataType::F32),
    (Dtype::F64, DataType::F64),
    // These dtypes are only loaded: their data types are saved as the dtypes above.
    (Dtype::BOOL, DataType::U8),
    (Dtype::C64, DataType::F32),
    // These data types are only saved: their dtypes load as the plain integers above.
    (Dtype::U8, DataType::QAsymm8),
    (Dtype::I8, DataType::QAsymm8Signed),
    (Dtype::I8, DataType::QSymm8),
    (Dtype::U16, DataType::QAsymm16),
    (Dtype::I16, DataType::QSymm16),
    (Dtype::U8, DataType::Unorm8),
    (Dtype::U16, DataType::Unorm16),
];

pub(super) fn loaded_as(dtype: Dtype) -> Option<&'static ElementType> {
    DTYPES.iter().find(|(known, _)| *known == dtype)?.1.element()
}

pub(super) fn saved_as(data_type: DataType) -> Option<Dtype> {
    DTYPES.iter().find(|(_, known)| *known == data_type).map(|(dtype, _)| *dtype)
}
