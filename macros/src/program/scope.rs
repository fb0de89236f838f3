//! The spec, the library's path and the span that a program's generated code is written with.

use proc_macro2::{Span, TokenStream};

use super::parse::Spec;
use crate::library;

/// What all the generated items of one program share.
pub struct Scope<'a> {
    pub spec: &'a Spec,
    pub lib: TokenStream,
    /// The span of generated code. It is located at the program's name, so that the compiler's
    /// notes are short, but belongs to the macro, so that lints skip the code.
    pub span: Span,
}

impl<'a> Scope<'a> {
    pub fn new(spec: &'a Spec) -> Self {
        Self { spec, lib: library::path(), span: Span::call_site().located_at(spec.name.span()) }
    }
}
