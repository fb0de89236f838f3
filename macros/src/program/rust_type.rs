//! What Rust gives for a C type, as tokens and in words.

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;

use super::expand::Scope;
use super::merge::{Element, Parameter};
use super::opencl::{Passing, Space, Type};
use super::structs::Structs;

/// `None` for a type that is no element, and for a struct that is not listed.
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

/// The same, as people write it.
pub fn in_words(c_type: &Type, structs: &Structs) -> String {
    match (c_type.in_rust(), structs.find(c_type)) {
        (Some((number, 1)), _) => number.into(),
        (Some((number, count)), _) => format!("[{number}; {count}]"),
        (None, Some(known)) => known.name.clone(),
        (None, None) => "_".into(),
    }
}

/// What to give for a parameter.
pub fn takes(Parameter { declared, element, in_words }: &Parameter) -> String {
    let article = if declared.writes { "a writable" } else { "an" };
    match (declared.passing, &declared.element) {
        (_, Type::Image { rank, .. }) if declared.writes => format!("`&mut ClImage<_, {rank}>`"),
        (_, Type::Image { rank, .. }) => format!("`&ClImage<_, {rank}>`"),
        (Passing::Value, _) => format!("`{in_words}`"),
        (Passing::Kind, _) if declared.writes => format!("a writable `{in_words}`"),
        (Passing::Kind, _) => format!("the kind `{in_words}`"),
        (Passing::Pointer(Space::Local), _) => format!("`Local<{in_words}>`"),
        (Passing::Pointer(_), _) if matches!(element, Element::Any) => format!("{article} object"),
        (Passing::Pointer(_), _) => format!("{article} object of `{in_words}`"),
        (Passing::Tensor { rank }, _) => {
            format!("{article} object of `{in_words}` and rank {rank}")
        }
    }
}

/// A note on a usual mistake.
pub fn hint(Parameter { declared, .. }: &Parameter) -> Option<String> {
    match declared.element {
        _ if declared.passing == Passing::Kind => {
            Some("a `KIND` takes no other kind; a `TENSORn` takes any object of its element".into())
        }
        Type::Vector(scalar, 3) => Some(format!(
            "`{scalar}3` is as large as `{scalar}4`; three packed channels are `packed_{scalar}3`"
        )),
        _ => None,
    }
}
