//! The structs that Rust and the OpenCL C source share: which side declares each, and what Rust
//! calls it.

use std::rc::Rc;

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, Ident, Path, Result};

use super::names::Names;
use super::opencl::{Body, Record, Scope, Type};
use crate::element::c_names;

#[derive(Default)]
pub struct Structs(pub Vec<Known>);

pub struct Known {
    /// The struct's name in the OpenCL C source, or a made-up one if it is anonymous there.
    pub name: String,
    pub path: TokenStream,
    pub span: Span,
    pub origin: Origin,
}

pub enum Origin {
    /// Only Rust declares the struct, so the library generates its C declaration.
    Rust,
    /// Both Rust and the source declare the struct.
    Twin(InSource),
    /// Only the source declares the struct, so the macro generates its Rust declaration.
    Import(InSource),
}

pub struct InSource {
    /// The type as the source writes it, such as `struct spot`. Empty for an anonymous struct
    /// inside another.
    pub spelling: String,
    pub body: Rc<Body>,
}

/// The name that the source has for a Rust struct.
pub fn c_name(path: &Path) -> String {
    c_names::of_struct(&path.segments.last().expect("a path has a segment").ident)
}

impl Known {
    pub fn in_source(&self) -> Option<&InSource> {
        match &self.origin {
            Origin::Rust => None,
            Origin::Twin(in_source) | Origin::Import(in_source) => Some(in_source),
        }
    }
}

impl Structs {
    pub fn new(listed: &[&Path], imports: &[Ident], source: &Scope) -> Result<Self> {
        let mut structs = Self::default();
        for path in listed {
            let (name, span) = (c_name(path), path.span());
            let origin = in_source(&name, span, source)?.map_or(Origin::Rust, Origin::Twin);
            structs.0.push(Known { name, path: path.to_token_stream(), span, origin });
        }
        let taken = structs.0.iter().map(|known| known.name.clone());
        let mut names = Names::new(taken.chain(imports.iter().map(|it| it.unraw().to_string())));
        for import in imports {
            let (name, span) = (import.unraw().to_string(), import.span());
            let in_source = in_source(&name, span, source)?.ok_or_else(|| {
                let message = format!(
                    "the source declares no struct `{name}`: if Rust does, list it in `structs:`"
                );
                Error::new(span, message)
            })?;
            let path = names.reserved(&name, span).into_token_stream();
            structs.0.push(Known { name, path, span, origin: Origin::Import(in_source) });
        }
        structs.import_inner_structs(&mut names);
        Ok(structs)
    }

    pub fn find(&self, c_type: &Type) -> Option<&Known> {
        self.0.iter().find(|known| match (c_type, c_type.body(), known.in_source()) {
            (Type::FromRust(name), ..) => known.name == *name,
            (_, Some(body), Some(in_source)) => Rc::ptr_eq(body, &in_source.body),
            _ => false,
        })
    }

    /// The imported structs, each with its fields and layout.
    pub fn imports(&self) -> impl Iterator<Item = (&Known, &Body)> {
        self.0.iter().filter_map(|known| match &known.origin {
            Origin::Import(in_source) => Some((known, &*in_source.body)),
            _ => None,
        })
    }

    /// Also imports the structs that are nested in imported ones, unless the `cl_program!`
    /// declaration lists them.
    fn import_inner_structs(&mut self, names: &mut Names) {
        let mut next = 0;
        while let Some(outer) = self.0.get(next) {
            next += 1;
            let Origin::Import(InSource { body, .. }) = &outer.origin else { continue };
            let (outer, span, body) = (outer.name.clone(), outer.span, Rc::clone(body));
            for field in body.fields.iter().filter(|field| !field.is_misaligned) {
                if let Type::Record(Record { name, spelling, body: Ok(body), .. }) = &field.base
                    && self.find(&field.base).is_none()
                {
                    let name = if name.is_empty() {
                        format!("{outer}_{}", field.name)
                    } else {
                        name.clone()
                    };
                    let path = names.fresh(&name, span).into_token_stream();
                    let in_source = InSource { spelling: spelling.clone(), body: Rc::clone(body) };
                    self.0.push(Known { name, path, span, origin: Origin::Import(in_source) });
                }
            }
        }
    }
}

fn in_source(name: &str, span: Span, source: &Scope) -> Result<Option<InSource>> {
    let read = source.record(name).map(|record| {
        let Record { spelling, body, .. } = record?;
        body.map(|body| InSource { spelling, body })
    });
    read.transpose().map_err(|problem| Error::new(span, format!("cannot read `{name}`: {problem}")))
}
