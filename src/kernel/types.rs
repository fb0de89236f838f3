//! Which C types an element may be given for.

use std::any::{TypeId, type_name};
use std::fmt;
use std::sync::OnceLock;

use crate::element::{CType, Element, element_size, identifier};

const SCALARS: [&str; 11] =
    ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double"];

const VECTOR_LENGTHS: [usize; 5] = [2, 3, 4, 8, 16];

/// An element, with its type erased.
#[derive(Debug)]
pub struct RustType {
    pub(super) c_type: CType,
    pub(super) id: TypeId,
    pub(super) size: usize,
    name: fn() -> &'static str,
}

impl RustType {
    /// Describes `T`.
    pub const fn of<T: Element>() -> &'static Self {
        const {
            &Self {
                c_type: T::C_TYPE,
                id: TypeId::of::<T>(),
                size: element_size::<T>(),
                name: type_name::<T>,
            }
        }
    }

    /// Whether it is a struct that OpenCL C knows as `name`.
    pub const fn is_struct_named(&self, name: &str) -> bool {
        let CType::Struct(own, _) = self.c_type else { return false };
        let (mut own, mut name) = (own.as_bytes(), name.as_bytes());
        while let ([a, own_rest @ ..], [b, name_rest @ ..]) = (own, name)
            && *a == *b
        {
            (own, name) = (own_rest, name_rest);
        }
        own.is_empty() && name.is_empty()
    }

    pub(super) fn name(&self) -> &'static str {
        (self.name)()
    }

    /// The number type and how many of it, for a number or an array of numbers.
    fn numbers(&self) -> Option<(&'static str, usize)> {
        match self.c_type {
            CType::Scalar(scalar) => Some((scalar, 1)),
            CType::Array(&CType::Scalar(scalar), length) => Some((scalar, length)),
            _ => None,
        }
    }

    /// What OpenCL C requires of its address, where that is more than Rust does: a vector is
    /// aligned to its size.
    pub(super) fn vector_alignment(&self) -> Option<usize> {
        let is_vector = |(_, length): (_, usize)| length != 3 && VECTOR_LENGTHS.contains(&length);
        self.numbers().is_some_and(is_vector).then_some(self.size)
    }

    /// The names of the C types that it may be given for.
    pub(super) fn spellings(&self) -> Vec<String> {
        match (self.c_type, self.numbers()) {
            (CType::Struct(name, _), _) => vec![identifier(name).into_owned()],
            (_, Some((scalar, 1))) => vec![scalar.into()],
            (_, Some((scalar, 3))) => vec![format!("packed_{scalar}3")],
            (_, Some((scalar, 4))) => vec![format!("{scalar}4"), format!("{scalar}3")],
            (_, Some((scalar, length @ (2 | 8 | 16)))) => vec![format!("{scalar}{length}")],
            _ => Vec::new(),
        }
    }
}

/// A parameter's type, or the type that it points to, as the driver names it.
#[derive(Debug)]
pub(super) struct KernelType {
    name: String,
    /// For a built-in type, the Rust array that has its layout. A 3-vector has room for four.
    numbers: Option<(&'static str, usize)>,
    /// For any other, the first element that the compiler found it to take.
    known_to_take: OnceLock<TypeId>,
}

impl KernelType {
    pub(super) fn named(name: &str) -> Self {
        let name = name.trim().replace("unsigned ", "u").replace("signed ", "");
        let numbers = SCALARS.into_iter().find_map(|scalar| {
            if name.strip_prefix("packed_").and_then(|name| name.strip_prefix(scalar)) == Some("3")
            {
                return Some((scalar, 3));
            }
            match name.strip_prefix(scalar)? {
                "" => Some((scalar, 1)),
                "3" => Some((scalar, 4)),
                length => {
                    length.parse().ok().filter(|n| VECTOR_LENGTHS.contains(n)).map(|n| (scalar, n))
                }
            }
        });
        Self { name, numbers, known_to_take: OnceLock::new() }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is a struct or a typedef, which only the compiler can see through.
    pub(super) fn is_opaque(&self) -> bool {
        self.numbers.is_none() && self.name != "void"
    }

    /// `None` if the compiler must be asked.
    #[inline]
    pub(super) fn takes(&self, given: &RustType) -> Option<bool> {
        match self.numbers {
            Some(numbers) => Some(given.numbers() == Some(numbers)),
            None => {
                (self.known_to_take.get() == Some(&given.id) || !self.is_opaque()).then_some(true)
            }
        }
    }

    /// Notes that the compiler found it to take `given`.
    pub(super) fn remember(&self, given: &RustType) {
        self.known_to_take.get_or_init(|| given.id);
    }

    /// An OpenCL C constant that is true if a struct or a typedef takes `given`.
    pub(super) fn condition(&self, given: &RustType) -> String {
        let same = given.spellings().into_iter().map(|spelling| self.is_same_as(&spelling));
        let same: Vec<String> = same.chain(["0".into()]).collect();
        format!("sizeof({self}) == {} && ({})", given.size, same.join(" || "))
    }

    /// An OpenCL C constant that is true if it is the type `other`.
    pub(super) fn is_same_as(&self, other: &str) -> String {
        if self.name.strip_prefix("struct ").unwrap_or(&self.name) == other {
            return "1".into();
        }
        format!("__builtin_types_compatible_p({self}, {other})")
    }

    /// What to add to an error about `given`, if the mistake is a usual one.
    pub(super) fn hint(&self, given: &RustType) -> String {
        match (self.numbers, given.numbers()) {
            (Some((wanted, 4)), Some((scalar, 3))) if wanted == scalar => {
                format!("; a 3-vector is as large as a 4-vector, so declare it `packed_{scalar}3`")
            }
            (Some(("float", 1)), Some(("double", 1))) => {
                "; a Rust literal needs its suffix, as in `1.5f32`".into()
            }
            (None, _) if matches!(given.c_type, CType::Struct(..)) => {
                format!(
                    "; a struct must have the same name on both sides, and {} bytes",
                    given.size
                )
            }
            _ => String::new(),
        }
    }
}

impl fmt::Display for KernelType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
