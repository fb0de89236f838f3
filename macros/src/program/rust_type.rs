//! What Rust gives for a C type, as tokens and in words.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote_spanned};

use super::expand::Scope;
use super::opencl::{Parameter, Passing, Space, Type};
use super::read::c_name;

/// `None` for `void`, which stands for any element.
pub fn rust_type(c_type: &Type, Scope { spec, lib, span, .. }: &Scope<'_>) -> Option<TokenStream> {
    if let Type::Struct(name) = c_type {
        let path = spec.keys.structs.iter().find(|path| c_name(path) == *name);
        return Some(path.expect("only listed structs are read").to_token_stream());
    }
    let (number, count) = c_type.in_rust()?;
    let number = match Ident::new(number, *span) {
        half if half == "f16" => quote_spanned!(*span=> #lib::#half),
        number => quote_spanned!(*span=> ::core::primitive::#number),
    };
    Some(if count == 1 { number } else { quote_spanned!(*span=> [#number; #count]) })
}

/// What to give for a parameter.
pub fn takes(parameter: &Parameter) -> String {
    let element = match (parameter.element.in_rust(), &parameter.element) {
        (Some((number, 1)), _) => number.into(),
        (Some((number, count)), _) => format!("[{number}; {count}]"),
        (None, Type::Void) => "_".into(),
        (None, name) => name.to_string(),
    };
    let object = if parameter.writes { "a writable object" } else { "an object" };
    match parameter.passing {
        Passing::Value => format!("`{element}`"),
        Passing::Pointer(Space::Local) => format!("`Local<{element}>`"),
        Passing::Pointer(_) if parameter.element == Type::Void => object.into(),
        Passing::Pointer(_) => format!("{object} of `{element}`"),
        Passing::Tensor { rank } => format!("{object} of `{element}` and rank {rank}"),
    }
}

/// A note on a usual mistake.
pub fn hint(parameter: &Parameter) -> Option<String> {
    let Type::Vector(scalar, 3) = parameter.element else { return None };
    Some(format!(
        "`{scalar}3` is as large as `{scalar}4`; three packed channels are `packed_{scalar}3`"
    ))
}
