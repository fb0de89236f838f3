//! How OpenCL C spells an element.

use super::data_type::DataType;

/// An element's type in OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CType {
    /// A number that OpenCL C has.
    Number(DataType),
    /// A fixed number of another type.
    Array(&'static CType, usize),
    /// A struct without padding, and its fields in order. The names are those in OpenCL C.
    Struct(&'static str, &'static [(&'static str, CType)]),
}

/// A member of a struct, or of a struct inside it.
pub(crate) struct Member {
    /// As `offsetof` takes it, such as `corners[0].x`.
    pub(crate) path: String,
    pub(crate) offset: usize,
    pub(crate) c_type: CType,
}

impl Member {
    /// The names in its path.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.path.split('.').map(|step| step.trim_end_matches("[0]"))
    }
}

impl CType {
    /// Declares every struct in `types`, inner ones first, on one line.
    pub(crate) fn declare_all(types: &[Self]) -> String {
        let mut source = String::new();
        for c_type in types {
            c_type.declare(&mut source);
        }
        source
    }

    /// The number that it is, or that its arrays hold.
    pub(crate) fn number(&self) -> Option<DataType> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Array(inner, _) => inner.number(),
            Self::Struct(..) => None,
        }
    }

    /// Every member, each before those inside it. An array's first element stands for the others.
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

    /// Arrays stay arrays: a vector member would be aligned further than Rust aligns it.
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
