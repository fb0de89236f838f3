//! The spec, the library's path and the span that a program's generated code is written with.

use proc_macro2::{Span, TokenStream};

use super::parse::Spec;
use crate::library;

/// What all the generated items of one program share.
pub struct Scope<'a> {
    pub spec: &'a Spec,
    pub lib: TokenStream,
    /// At the type's name, so that notes are short, but the macro's, so that lints pass over it.
    pub span: Span,
}

impl<'a> Scope<'a> {
    pub fn new(spec: &'a Spec) -> Self {
        Self { spec, lib: library::path(), span: Span::call_site().located_at(spec.name.span()) }
    }
}
