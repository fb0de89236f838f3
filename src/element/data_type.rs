//! Run-time names for elements and pixel formats.

/// The type of one channel of an [`Element`](crate::Element).
///
/// ```
/// let rgb = cltensor::Tensor::<[u8; 3], 2>::new([4, 4])?;
/// assert_eq!(rgb.map_read()?.data_type(), cltensor::DataType::U8);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DataType {
    /// `u8`.
    U8,
    /// `i8`.
    I8,
    /// `u16`.
    U16,
    /// `i16`.
    I16,
    /// `u32`.
    U32,
    /// `i32`.
    I32,
    /// `u64`.
    U64,
    /// `i64`.
    I64,
    /// [`f16`](struct@crate::f16).
    F16,
    /// [`bf16`](crate::bf16).
    Bf16,
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// [`QAsymm8`](crate::QAsymm8).
    QAsymm8,
    /// [`QAsymm8Signed`](crate::QAsymm8Signed).
    QAsymm8Signed,
    /// [`QSymm8`](crate::QSymm8).
    QSymm8,
    /// [`QAsymm16`](crate::QAsymm16).
    QAsymm16,
    /// [`QSymm16`](crate::QSymm16).
    QSymm16,
    /// A struct that derives `Element`.
    Struct,
    /// [`Unorm8`](crate::Unorm8).
    Unorm8,
    /// [`Unorm16`](crate::Unorm16).
    Unorm16,
}

/// A scalar type of OpenCL C, with its name there and its size in bytes.
pub(super) struct CNumber {
    pub(super) data_type: DataType,
    pub(super) name: &'static str,
    pub(super) size: usize,
}

/// The scalar types of OpenCL C that an element can be stored as.
pub(super) const C_NUMBERS: [CNumber; 11] = [
    CNumber { data_type: DataType::U8, name: "uchar", size: 1 },
    CNumber { data_type: DataType::I8, name: "char", size: 1 },
    CNumber { data_type: DataType::U16, name: "ushort", size: 2 },
    CNumber { data_type: DataType::I16, name: "short", size: 2 },
    CNumber { data_type: DataType::U32, name: "uint", size: 4 },
    CNumber { data_type: DataType::I32, name: "int", size: 4 },
    CNumber { data_type: DataType::U64, name: "ulong", size: 8 },
    CNumber { data_type: DataType::I64, name: "long", size: 8 },
    CNumber { data_type: DataType::F16, name: "half", size: 2 },
    CNumber { data_type: DataType::F32, name: "float", size: 4 },
    CNumber { data_type: DataType::F64, name: "double", size: 8 },
];

impl DataType {
    /// The scalar type that a kernel sees: the underlying integer for `bf16` and for quantized and
    /// normalized types, and otherwise the type itself.
    #[inline]
    pub(super) const fn stored_as(self) -> Self {
        match self {
            Self::QAsymm8 | Self::Unorm8 => Self::U8,
            Self::QAsymm8Signed | Self::QSymm8 => Self::I8,
            Self::Bf16 | Self::QAsymm16 | Self::Unorm16 => Self::U16,
            Self::QSymm16 => Self::I16,
            other => other,
        }
    }

    /// The OpenCL C scalar that this type is stored as. `None` for a struct.
    #[inline]
    pub(super) fn in_c(self) -> Option<&'static CNumber> {
        C_NUMBERS.iter().find(|number| number.data_type == self.stored_as())
    }

    /// The OpenCL C name of the scalar that this type is stored as. `None` for a struct.
    pub(crate) fn c_name(self) -> Option<&'static str> {
        self.in_c().map(|number| number.name)
    }

    /// The size in bytes of the scalar that this type is stored as. `None` for a struct.
    #[inline]
    pub(crate) fn c_size(self) -> Option<usize> {
        self.in_c().map(|number| number.size)
    }
}

/// What the channels of a single-plane image mean. A tensor's format must describe its element.
///
/// ```
/// use cltensor::{Format, Tensor, TensorInfo};
///
/// let info = TensorInfo::new([480, 640]).with_format(Format::Rgb888);
/// assert!(Tensor::<[u8; 3], 2>::new(info.clone()).is_ok());
/// assert!(Tensor::<f32, 2>::new(info).is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// One `u8`.
    U8,
    /// One `u16`.
    U16,
    /// One `i16`.
    I16,
    /// One `u32`.
    U32,
    /// One `i32`.
    I32,
    /// One `f16`.
    F16,
    /// One `bf16`.
    Bf16,
    /// One `f32`.
    F32,
    /// `[u8; 2]`: U and V.
    Uv88,
    /// `[u8; 3]`: red, green and blue.
    Rgb888,
    /// `[u8; 4]`: red, green, blue and alpha.
    Rgba8888,
    /// `[u8; 2]`: Y, then U in even columns and V in odd ones.
    Yuyv422,
    /// `[u8; 2]`: U in even columns and V in odd ones, then Y.
    Uyvy422,
}

impl Format {
    /// The type of each channel.
    pub fn data_type(self) -> DataType {
        match self {
            Self::U16 => DataType::U16,
            Self::I16 => DataType::I16,
            Self::U32 => DataType::U32,
            Self::I32 => DataType::I32,
            Self::F16 => DataType::F16,
            Self::Bf16 => DataType::Bf16,
            Self::F32 => DataType::F32,
            Self::U8 | Self::Uv88 | Self::Rgb888 | Self::Rgba8888 => DataType::U8,
            Self::Yuyv422 | Self::Uyvy422 => DataType::U8,
        }
    }

    /// How many channels a pixel has.
    pub fn num_channels(self) -> usize {
        match self {
            Self::Uv88 | Self::Yuyv422 | Self::Uyvy422 => 2,
            Self::Rgb888 => 3,
            Self::Rgba8888 => 4,
            _ => 1,
        }
    }
}
