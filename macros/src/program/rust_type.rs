//! The Rust type for a C type, as tokens and as text for messages.

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;

use super::opencl::Type;
use super::scope::Scope;
use super::structs::Structs;

/// The Rust element type for `c_type`. `None` for a type that is no element, and for a struct that
/// the `cl_program!` declaration does not list.
pub fn rust_type(c_type: &Type, structs: &Structs, scope: &Scope<'_>) -> Option<TokenStream> {
    let Scope { lib, span, .. } = scope;
    let Some((number, count)) = c_type.in_rust() else {
        return structs.find(c_type).map(|known| known.path.clone());
    };
    let number = match Ident::new(number, *span) {
        half if half == "f16" => quote_spanned!(*span=> #lib::#half),
        number => quote_spanned!(*span=> ::core::primitive::#number),
    };
    Some(if count == 1 { number } else { quote_spanned!(*span=> [#number; #count]) })
}

/// The Rust element type for `c_type` as text for messages, such as `[f32; 4]`, or `_` if there is
/// none.
pub fn in_words(c_type: &Type, structs: &Structs) -> String {
    match (c_type.in_rust(), structs.find(c_type)) {
        (Some((number, 1)), _) => number.into(),
        (Some((number, count)), _) => format!("[{number}; {count}]"),
        (None, Some(known)) => known.name.clone(),
        (None, None) => "_".into(),
    }
}
