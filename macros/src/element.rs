//! `#[derive(Element)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Fields, Result};

use crate::library;

pub fn expand(input: TokenStream) -> Result<TokenStream> {
    let input: DeriveInput = syn::parse2(input)?;
    let fields = check(&input)?;
    let (name, lib) = (&input.ident, library::path());
    let c_name = name.unraw().to_string();
    let types: Vec<_> = fields.iter().map(|field| &field.ty).collect();
    let members = fields.iter().enumerate().map(|(position, field)| {
        let name = field
            .ident
            .as_ref()
            .map_or_else(|| format!("_{position}"), |name| name.unraw().to_string());
        let (ty, lib) = (&field.ty, library::path_at(field.ty.span()));
        quote_spanned!(ty.span()=> (#name, <#ty as #lib::Element>::C_TYPE))
    });
    let padded = format!(
        "`{c_name}` has padding, so it cannot be an element: put its largest fields first, and \
         fill any gap that is left with a field"
    );
    let no_padding = quote_spanned! {name.span()=>
        const _: () = ::core::assert!(
            ::core::mem::size_of::<#name>() == #(::core::mem::size_of::<#types>())+*,
            #padded
        );
    };
    // An attribute macro after the derive may rewrite the struct. Building it from the fields that
    // were read compiles only if those are still its fields.
    let zeroed = fields
        .members()
        .zip(&types)
        .map(|(member, ty)| quote!(#member: <#ty as #lib::__private::Zeroable>::zeroed()));
    // The unsafe impls hold because the struct is `repr(C)`, has no padding, and has only fields
    // that are elements, and so `Pod`: `C_TYPE` does not compile otherwise.
    Ok(quote! {
        #no_padding
        #[automatically_derived]
        unsafe impl #lib::__private::Zeroable for #name {
            #[inline]
            fn zeroed() -> Self {
                Self { #(#zeroed),* }
            }
        }
        #[automatically_derived]
        unsafe impl #lib::__private::Pod for #name {}
        #[automatically_derived]
        impl #lib::Element for #name {
            const DATA_TYPE: #lib::DataType = #lib::DataType::Struct;
            const C_TYPE: #lib::__private::CType = #lib::__private::CType::Struct(#c_name, &[#(#members),*]);
            type Storage = Self;
        }
    })
}

fn check(input: &DeriveInput) -> Result<&Fields> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_expansion_pins_each_field_to_the_type_that_was_checked() -> Result<()> {
        let code = expand(quote!(
            #[repr(C)]
            struct Pair(u8, i8);
        ))?
        .to_string();
        let zeroable = quote!(::cltensor::__private::Zeroable);
        let built = quote!(Self { 0: <u8 as #zeroable>::zeroed(), 1: <i8 as #zeroable>::zeroed() });
        assert!(code.contains(&built.to_string()), "{code}");
        Ok(())
    }
}
