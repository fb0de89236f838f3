//! How OpenCL C spells an element.

use super::data_type::DataType;

/// An element's type in OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CType {
    /// A scalar type of OpenCL C, such as `uchar` or `float`.
    Number(DataType),
    /// An array: the type of its items, and its length.
    Array(&'static CType, usize),
    /// A struct without padding: its name, and its fields in order. All names are spelled as in
    /// OpenCL C.
    Struct(&'static str, &'static [(&'static str, CType)]),
}

/// A member of a struct, or of a struct inside it.
pub(crate) struct Member {
    /// The path from the outermost struct, as `offsetof` takes it, such as `corners[0].x`.
    pub(crate) path: String,
    pub(crate) offset: usize,
    pub(crate) c_type: CType,
}

impl Member {
    /// The field names in the member's path, without array subscripts.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.path.split('.').map(|step| step.trim_end_matches("[0]"))
    }
}

impl CType {
    /// OpenCL C source, on one line, that declares every struct in `types`, inner ones first.
    pub(crate) fn declare_all(types: &[Self]) -> String {
        let mut source = String::new();
        for c_type in types {
            c_type.declare(&mut source);
        }
        source
    }

    /// The scalar type of a scalar, or of a (possibly nested) array of scalars. `None` for a struct
    /// or an array of structs.
    pub(crate) fn number(&self) -> Option<DataType> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Array(inner, _) => inner.number(),
            Self::Struct(..) => None,
        }
    }

    /// Every struct member in this type at any depth, each listed before its own members. Of an
    /// array, only the first item is visited.
    pub(crate) fn members(&self) -> Vec<Member> {
        let mut members = Vec::new();
        self.add_members("", 0, &mut members);
        members
    }

    fn add_members(&self, path: &str, mut offset: usize, members: &mut Vec<Member>) {
        match self {
            Self::Number(_) => {}
            Self::Array(inner, _) => inner.add_members(&format!("{path}[0]"), offset, members),
            Self::Struct(_, fields) => {
                for (name, field) in *fields {
                    let dot = if path.is_empty() { "" } else { "." };
                    let path = format!("{path}{dot}{name}");
                    members.push(Member { path: path.clone(), offset, c_type: *field });
                    field.add_members(&path, offset, members);
                    offset += field.size();
                }
            }
        }
    }

    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Number(number) => number.c_size().unwrap_or(0),
            Self::Array(inner, length) => inner.size() * length,
            Self::Struct(_, fields) => fields.iter().map(|(_, field)| field.size()).sum(),
        }
    }

    fn declare(&self, source: &mut String) {
        match self {
            Self::Number(_) => {}
            Self::Array(inner, _) => inner.declare(source),
            Self::Struct(name, fields) => {
                fields.iter().for_each(|(_, field)| field.declare(source));
                let members: String =
                    fields.iter().map(|(name, c)| c.declare_member(name)).collect();
                let declaration = format!("typedef struct {name} {{{members} }} {name}; ");
                if !source.contains(&declaration) {
                    source.push_str(&declaration);
                }
            }
        }
    }

    /// The C declaration of a struct member of this type. An array is never declared as a vector,
    /// which OpenCL C would align more strictly than Rust aligns the array.
    pub(crate) fn declare_member(&self, declarator: &str) -> String {
        match self {
            Self::Array(inner, length) => inner.declare_member(&format!("{declarator}[{length}]")),
            // Without cl_khr_fp16 a struct cannot hold a `half`; `vload_half` reads the bits.
            Self::Number(DataType::F16) => Self::Number(DataType::U16).declare_member(declarator),
            Self::Number(number) => format!(" {} {declarator};", number.c_name().unwrap_or("void")),
            Self::Struct(name, _) => format!(" {name} {declarator};"),
        }
    }
}
