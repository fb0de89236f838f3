//! Generates the impls for a struct that has been checked.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::Fields;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::c_names;
use crate::library;

pub fn element(name: &Ident, fields: &Fields) -> TokenStream {
    let (lib, c_name) = (library::path(), c_names::of_struct(name));
    let types: Vec<_> = fields.iter().map(|field| &field.ty).collect();
    let members = c_names::of_fields(fields).into_iter().zip(&types).map(|(name, ty)| {
        let lib = library::path_at(ty.span());
        quote_spanned!(ty.span()=> (#name, <#ty as #lib::Element>::C_TYPE))
    });
    let padded = format!(
        "`{}` has padding, so it cannot be an element: put its largest fields first, and \
         fill any gap that is left with a field",
        name.unraw()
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
    quote! {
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
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_expansion_pins_each_field_to_the_type_that_was_checked() {
        let fields = Fields::Unnamed(syn::parse_quote!((u8, i8)));
        let code = element(&syn::parse_quote!(Pair), &fields).to_string();
        let zeroable = quote!(::cltensor::__private::Zeroable);
        let built = quote!(Self { 0: <u8 as #zeroable>::zeroed(), 1: <i8 as #zeroable>::zeroed() });
        assert!(code.contains(&built.to_string()), "{code}");
    }
}
