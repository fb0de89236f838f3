//! How OpenCL C spells an element.

use std::borrow::Cow;

/// An element's type in OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CType {
    /// A built-in number, by its C name.
    Scalar(&'static str),
    /// A fixed number of another type.
    Array(&'static CType, usize),
    /// A struct without padding: its name, and its fields in order.
    Struct(&'static str, &'static [(&'static str, CType)]),
}

/// Words of OpenCL C that are valid Rust names.
const KEYWORDS: &str = "auto bool break case char const constant continue default do double else \
    enum extern float for generic global goto half if inline int kernel local long pipe private \
    read_only read_write register restrict return short signed sizeof static struct switch \
    typedef uchar uint ulong uniform union unsigned ushort void volatile while write_only";

impl CType {
    /// Declares every struct in `types`, inner ones first, on one line.
    pub(crate) fn declare_all(types: &[Self]) -> String {
        let mut source = String::new();
        for c_type in types {
            c_type.declare(&mut source);
        }
        source
    }

    fn declare(&self, source: &mut String) {
        match self {
            Self::Scalar(_) => {}
            Self::Array(inner, _) => inner.declare(source),
            Self::Struct(name, fields) => {
                fields.iter().for_each(|(_, field)| field.declare(source));
                let members: String = fields.iter().map(|(name, c)| c.member(name)).collect();
                let name = identifier(name);
                let declaration = format!("typedef struct {name} {{{members} }} {name}; ");
                if !source.contains(&declaration) {
                    source.push_str(&declaration);
                }
            }
        }
    }

    /// Arrays stay arrays: a vector member would be aligned further than Rust aligns it.
    fn member(&self, name: &str) -> String {
        let mut declarator = identifier(name).into_owned();
        let mut c_type = self;
        loop {
            match c_type {
                Self::Array(inner, length) => {
                    declarator += &format!("[{length}]");
                    c_type = inner;
                }
                // Without cl_khr_fp16 a struct cannot hold a `half`; `vload_half` reads the bits.
                Self::Scalar("half") => return format!(" ushort {declarator};"),
                Self::Scalar(base) => return format!(" {base} {declarator};"),
                Self::Struct(base, _) => return format!(" {} {declarator};", identifier(base)),
            }
        }
    }
}

/// A Rust name as a C one.
pub(crate) fn identifier(name: &str) -> Cow<'_, str> {
    if KEYWORDS.split(' ').any(|keyword| keyword == name) {
        Cow::Owned(format!("{name}_"))
    } else {
        Cow::Borrowed(name)
    }
}
