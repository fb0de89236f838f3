//! How generated code names the library.

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::Ident;

/// The absolute path of `cltensor`, under whatever name the user's manifest gives it.
pub fn path() -> TokenStream {
    path_at(Span::call_site())
}

/// The absolute path of `cltensor` with the given span, so that errors point at the user's tokens.
pub fn path_at(span: Span) -> TokenStream {
    let name = match crate_name("cltensor") {
        Ok(FoundCrate::Name(name)) => name,
        // `::cltensor` works within the library too, which declares
        // `extern crate self as cltensor`.
        Ok(FoundCrate::Itself) | Err(_) => "cltensor".into(),
    };
    let name = Ident::new(&name, span);
    quote_spanned!(span=> ::#name)
}
