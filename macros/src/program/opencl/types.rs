//! C types, as far as kernels' parameters have them.

use std::fmt;
use std::rc::Rc;

use super::problem::Problem;

/// The scalar types of OpenCL C, each with its name in Rust, from which its size is read.
const NUMBERS: [(&str, &str); 11] = [
    ("char", "i8"),
    ("uchar", "u8"),
    ("short", "i16"),
    ("ushort", "u16"),
    ("int", "i32"),
    ("uint", "u32"),
    ("long", "i64"),
    ("ulong", "u64"),
    ("half", "f16"),
    ("float", "f32"),
    ("double", "f64"),
];

/// Built-in types that are not plain scalars, each with the scalar that drivers store it as.
const STORED: [(&str, &str); 12] = [
    ("bool", "uchar"),
    ("size_t", "ulong"),
    ("uintptr_t", "ulong"),
    ("ptrdiff_t", "long"),
    ("intptr_t", "long"),
    ("atomic_flag", "int"),
    ("atomic_int", "int"),
    ("atomic_uint", "uint"),
    ("atomic_long", "long"),
    ("atomic_ulong", "ulong"),
    ("atomic_float", "float"),
    ("atomic_double", "double"),
];

/// A type that Rust has a counterpart of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// A scalar, by its one-word name.
    Scalar(&'static str),
    Vector(&'static str, usize),
    /// A `packed_` vector type of the library's C header, such as `packed_uchar3`.
    Packed(&'static str),
    /// An enum, an atomic or the like, which is taken for a scalar if the driver confirms its size.
    Stored {
        /// The type's name in C. Empty for an enum with no name.
        name: String,
        scalar: &'static str,
    },
    /// A struct or a `cl_object!` type that Rust declares.
    FromRust(String),
    /// A struct or a union that the source declares.
    Record(Record),
    Image {
        form: ImageForm,
        access: Access,
    },
    Sampler,
    Void,
}

/// A struct or a union, as one place in the source names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// The name of the struct's typedef, or else its tag. Empty if it has neither.
    pub name: String,
    /// The type as C source writes it, such as `Spot` or `struct spot`.
    pub spelling: String,
    pub tag: Option<Rc<str>>,
    /// The fields, or why they cannot be read. Every name for the same struct shares one `Rc`.
    pub body: Result<Rc<Body>, Problem>,
}

/// The fields and layout of a struct or union, as Rust sees it. The members of an anonymous member
/// count as its own, and a union has only the first of its largest members.
#[derive(Debug, PartialEq, Eq)]
pub struct Body {
    pub is_union: bool,
    pub fields: Vec<Field>,
    pub size: usize,
    pub alignment: usize,
    /// The alignment of the Rust struct. It may be less than C's, as Rust aligns a vector only like
    /// one of its scalars.
    pub(super) alignment_in_rust: usize,
    /// The number of fields, counting those of nested structs and unions.
    pub(super) all_fields: usize,
    pub(super) depth: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: String,
    pub base: Type,
    /// An array's lengths, outermost first.
    pub lengths: Vec<usize>,
    pub offset: usize,
    pub size: usize,
    /// Whether packing has misaligned the field, so that Rust must declare it as an array of bytes.
    pub is_misaligned: bool,
}

impl Type {
    /// The body of a struct or union. `None` for any other type, or if the body could not be read.
    pub fn body(&self) -> Option<&Rc<Body>> {
        let Self::Record(record) = self else { return None };
        record.body.as_ref().ok()
    }

    /// A built-in type's scalar, and its number of lanes. A 3-vector counts as four, as it takes
    /// that much room.
    pub fn lanes(&self) -> Option<(&'static str, usize)> {
        match *self {
            Self::Scalar(scalar) | Self::Stored { scalar, .. } => Some((scalar, 1)),
            Self::Vector(scalar, lanes) => Some((scalar, lanes.next_power_of_two())),
            Self::Packed(scalar) => Some((scalar, 3)),
            _ => None,
        }
    }

    /// A built-in type's scalar by its Rust name, and its number of lanes.
    pub fn in_rust(&self) -> Option<(&'static str, usize)> {
        let (scalar, count) = self.lanes()?;
        NUMBERS.into_iter().find(|(in_c, _)| *in_c == scalar).map(|(_, number)| (number, count))
    }

    /// The size in bytes of one lane of a built-in type.
    pub fn scalar_size(&self) -> Option<usize> {
        let bits: usize = self.in_rust()?.0[1..].parse().ok()?;
        Some(bits / 8)
    }

    /// The OpenCL C name of the scalar that Rust calls `number`.
    pub fn scalar_for(number: &str) -> Option<&'static str> {
        NUMBERS.into_iter().find(|(_, in_rust)| *in_rust == number).map(|(in_c, _)| in_c)
    }

    /// Looks up a type that the driver's header declares, other than scalars and vectors. A source
    /// for an older OpenCL may declare some of these names itself.
    pub fn predeclared(name: &str) -> Option<Self> {
        let image = |form| Some(Self::Image { form, access: Access::ReadOnly });
        match name {
            "image1d_t" => image(ImageForm::Rank(1)),
            "image2d_t" => image(ImageForm::Rank(2)),
            "image3d_t" => image(ImageForm::Rank(3)),
            "image1d_buffer_t" => image(ImageForm::Buffer),
            "sampler_t" => Some(Self::Sampler),
            _ => (STORED.into_iter().find(|(stored, _)| *stored == name))
                .map(|(_, scalar)| Self::Stored { name: name.into(), scalar }),
        }
    }

    pub fn built_in(name: &str) -> Option<Self> {
        let number = |name| NUMBERS.into_iter().map(|(in_c, _)| in_c).find(|in_c| *in_c == name);
        if let Some(packed) = name.strip_prefix("packed_") {
            let scalar = number(packed.strip_suffix('3')?).filter(|scalar| *scalar != "half");
            return scalar.map(Self::Packed);
        }
        let (scalar, lanes) = name.split_at(name.find(char::is_numeric).unwrap_or(name.len()));
        match lanes {
            "" if scalar == "void" => Some(Self::Void),
            "" => number(scalar).map(Self::Scalar),
            "2" | "3" | "4" | "8" | "16" => {
                Some(Self::Vector(number(scalar)?, lanes.parse().ok()?))
            }
            _ => None,
        }
    }

    /// The type that words such as `unsigned short int` make together.
    pub fn integer(words: &[&str]) -> Option<Self> {
        let mut words = words.to_vec();
        words.sort_unstable();
        let unsigned = words.pop_if(|word| *word == "unsigned").is_some();
        words.retain(|word| *word != "signed");
        let signed = match words[..] {
            ["char"] => "char",
            ["short"] | ["int", "short"] => "short",
            [] | ["int"] => "int",
            ["long"] | ["int", "long"] => "long",
            _ => return None,
        };
        Self::built_in(&format!("{}{signed}", if unsigned { "u" } else { "" }))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(name) => f.write_str(name),
            Self::Vector(name, lanes) => write!(f, "{name}{lanes}"),
            Self::Packed(name) => write!(f, "packed_{name}3"),
            Self::Stored { name, .. } | Self::FromRust(name) => f.write_str(name),
            Self::Record(record) => f.write_str(&record.spelling),
            Self::Image { form: ImageForm::Rank(rank), .. } => write!(f, "image{rank}d_t"),
            Self::Image { form: ImageForm::Buffer, .. } => f.write_str("image1d_buffer_t"),
            Self::Sampler => f.write_str("sampler_t"),
            Self::Void => f.write_str("void"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Space {
    Global,
    Constant,
    Local,
}

/// Where an image's texels are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageForm {
    /// The image has memory of its own, with this many axes.
    Rank(usize),
    /// The image is an `image1d_buffer_t`, whose texels are in a buffer.
    Buffer,
}

/// What a kernel may do with an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

/// A type with its qualifiers. For a pointer, the qualifiers describe what it points to.
#[derive(Clone, PartialEq)]
pub struct Qualified {
    pub base: Type,
    /// An array's lengths, outermost first.
    pub lengths: Vec<usize>,
    pub is_const: bool,
    pub space: Option<Space>,
    pub is_pointer: bool,
    /// The alignment that a typedef's `aligned` attribute sets, in place of the base type's own.
    pub alignment: Option<usize>,
}

impl From<Type> for Qualified {
    fn from(base: Type) -> Self {
        Self {
            base,
            lengths: Vec::new(),
            is_const: false,
            space: None,
            is_pointer: false,
            alignment: None,
        }
    }
}

/// An array's lengths as C writes them, such as `[2][4]`.
pub fn subscripts(lengths: &[usize]) -> String {
    lengths.iter().map(|length| format!("[{length}]")).collect()
}

pub fn unsupported(what: &str) -> Problem {
    Problem::new(
        format!("cltensor cannot pass {what}"),
        "use a `TENSORn`, a pointer, a scalar, a vector, a struct, an image or a sampler",
    )
}
