//! Refuses a type whose layout a device would not share.

use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Fields, Result};

pub fn fields(input: &DeriveInput) -> Result<&Fields> {
    let refuse = |span, message: &str| Err(Error::new(span, message));
    let name = input.ident.span();
    let Data::Struct(data) = &input.data else {
        return refuse(name, "only a struct can be an element: store an enum as its integer");
    };
    if !input.generics.params.is_empty() {
        return refuse(
            input.generics.span(),
            "an element cannot be generic, as OpenCL C has no generics",
        );
    }
    if data.fields.is_empty() {
        return refuse(name, "an empty type cannot be an element: give it a field");
    }
    let mut is_c = false;
    for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("repr")) {
        attribute.parse_nested_meta(|repr| {
            is_c = true;
            if repr.path.is_ident("C") {
                return Ok(());
            }
            Err(repr.error("an element must be plain `#[repr(C)]`, which devices lay out the same"))
        })?;
    }
    if !is_c {
        return refuse(name, "an element needs a fixed layout: add `#[repr(C)]`");
    }
    Ok(&data.fields)
}
