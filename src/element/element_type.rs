//! An element as a run-time value.

use std::any::{TypeId, type_name};

use super::c_type::CType;
use super::data_type::DataType;
use super::{Element, element_size};

/// All that the library knows of an element, with its type erased.
///
/// Safety may rest on `size`, `alignment` and `id`, which the compiler gives. The rest comes from
/// the `Element` impl, which anyone can write.
#[derive(Debug)]
pub struct ElementType {
    pub(crate) size: usize,
    pub(crate) alignment: usize,
    pub(crate) id: TypeId,
    pub(crate) data_type: DataType,
    pub(crate) channels: usize,
    pub(crate) c_type: CType,
    name: fn() -> &'static str,
}

impl ElementType {
    /// Describes `T`.
    pub const fn of<T: Element>() -> &'static Self {
        const {
            &Self {
                size: element_size::<T>(),
                alignment: align_of::<T>(),
                id: TypeId::of::<T>(),
                data_type: T::DATA_TYPE,
                channels: T::NUM_CHANNELS,
                c_type: T::C_TYPE,
                name: type_name::<T>,
            }
        }
    }

    /// Whether the element is a struct whose name in OpenCL C is `name`.
    pub const fn is_struct_named(&self, name: &str) -> bool {
        matches!(self.c_type, CType::Struct(own, _) if same_name(own, name))
    }

    /// The name of the element's Rust type, with its module path.
    pub(crate) fn name(&self) -> &'static str {
        (self.name)()
    }
}

/// Compares two strings in a `const fn`, where `==` on `str` is not available.
pub(crate) const fn same_name(one: &str, other: &str) -> bool {
    let (mut one, mut other) = (one.as_bytes(), other.as_bytes());
    while let ([a, one_rest @ ..], [b, other_rest @ ..]) = (one, other)
        && *a == *b
    {
        (one, other) = (one_rest, other_rest);
    }
    one.is_empty() && other.is_empty()
}
