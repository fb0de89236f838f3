//! The scalars and vectors of OpenCL C, and the elements that have their layouts.

use super::c_type::CType;
use super::data_type::{C_NUMBERS, DataType};

/// The layout of a scalar, a vector or a flat array: a scalar type and a number of components.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Lanes {
    pub(crate) number: DataType,
    pub(crate) count: usize,
}

impl Lanes {
    /// The scalar type and component count of a scalar or of a flat array of scalars. `None` for
    /// any other type.
    #[inline]
    pub(crate) fn of(c_type: CType) -> Option<Self> {
        match c_type {
            CType::Number(number) => Some(Self { number, count: 1 }),
            CType::Array(&CType::Number(number), count) => Some(Self { number, count }),
            _ => None,
        }
    }

    /// The scalar type and component count of the OpenCL C scalar or vector called `c_name`, or of
    /// a `packed_` type from the library's header. A 3-vector such as `float3` counts as four
    /// lanes, as it takes that much room.
    pub(crate) fn named(c_name: &str) -> Option<Self> {
        let packed = c_name.strip_prefix("packed_");
        C_NUMBERS.iter().find_map(|number| {
            let count = match (packed, packed.unwrap_or(c_name).strip_prefix(number.name)?) {
                (Some(_), "3") => 3,
                (None, "") => 1,
                (None, "2") => 2,
                (None, "3" | "4") => 4,
                (None, "8") => 8,
                (None, "16") => 16,
                _ => return None,
            };
            Some(Self { number: number.data_type, count })
        })
    }

    /// The names of the OpenCL C types that have this layout, the usual one first.
    pub(crate) fn c_names(self) -> Vec<String> {
        let Some(number) = self.number.c_name() else { return Vec::new() };
        match self.count {
            1 => vec![number.into()],
            3 if self.number != DataType::F16 => vec![format!("packed_{number}3")],
            4 => vec![format!("{number}4"), format!("{number}3")],
            count if self.is_vector() => vec![format!("{number}{count}")],
            _ => Vec::new(),
        }
    }

    /// Whether a kernel sees these lanes as a vector, which OpenCL C aligns to its whole size.
    #[inline]
    pub(crate) fn is_vector(self) -> bool {
        matches!(self.count, 2 | 4 | 8 | 16)
    }
}

impl CType {
    /// The type's name in OpenCL C: that of a scalar, a vector or a struct where one fits, and
    /// otherwise an array type such as `uchar[5]`.
    pub(crate) fn name(&self) -> String {
        let (mut item, mut lengths) = (*self, String::new());
        while let Self::Array(inner, length) = item {
            (item, lengths) = (*inner, format!("{lengths}[{length}]"));
        }
        let built_in = Lanes::of(*self).and_then(|lanes| lanes.c_names().into_iter().next());
        built_in.unwrap_or_else(|| match item {
            Self::Struct(name, _) => format!("{name}{lengths}"),
            _ => format!("{}{lengths}", self.number().and_then(DataType::c_name).unwrap_or("void")),
        })
    }
}
