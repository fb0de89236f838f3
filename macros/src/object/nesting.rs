//! The impls that let a view be the named parent of another.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Type, parse_quote};

use super::generated::Generated;
use super::spec::{Array, Parent};
use crate::library;

/// The exclusive type (`XMut`) that goes with the shared view type `view`.
pub fn exclusive_of(view: &Type) -> TokenStream {
    let lib = library::path_at(view.span());
    quote_spanned!(view.span()=> <#view as #lib::__private::SharedView>::Exclusive)
}

pub fn impls(
    shared: &Generated<'_>,
    exclusive: &Generated<'_>,
    Array { element, rank, .. }: &Array,
    parent: &Parent,
) -> Vec<TokenStream> {
    let lib = library::path();
    let (private, exclusive_type) = (quote!(#lib::__private), exclusive.full_type());
    let into_parent = quote!(#private::IntoParent::into_parent);
    let window = quote!(__object: self.__object.as_window());
    let reborrowed = quote!(__object: self.__object.reborrow());
    let (shared_fields, exclusive_fields) = match parent {
        Parent::Any { .. } => (window, reborrowed),
        Parent::Owner(_) => (quote!(#window, __parent: self.__object.parent()), reborrowed),
        Parent::View(_) => (
            quote!(#window, __parent: #into_parent(self.__object.parent())),
            quote!(__object: self.__object.reborrow_with(#into_parent)),
        ),
    };
    vec![
        shared.implement(
            quote!(#private::SharedView for),
            quote! {
                type Exclusive = #exclusive_type;
                type Window = #private::Window<'p, #element, #rank>;

                fn window(view: &Self) -> &Self::Window {
                    &view.__object
                }
            },
        ),
        lent_as(shared, exclusive, quote!(&'lent), shared_fields),
        lent_as(exclusive, exclusive, quote!(&'lent mut), exclusive_fields),
    ]
}

/// Generates the `IntoParent` impl that reborrows a reference to the exclusive view as a `target`.
fn lent_as(
    target: &Generated<'_>,
    exclusive: &Generated<'_>,
    reference: TokenStream,
    fields: TokenStream,
) -> TokenStream {
    let (lib, mut generics) = (library::path(), exclusive.assuming_elements());
    generics.params.insert(0, parse_quote!('lent));
    let (kept, types): (Vec<_>, Vec<_>) =
        target.spec.kept().map(|kept| (&kept.name, &kept.ty)).unzip();
    for ty in types {
        let bound = parse_quote!(for<'kept> #ty: ::core::clone::Clone);
        generics.make_where_clause().predicates.push(bound);
    }
    let (generics, _, bounds) = generics.split_for_impl();
    let (name, lent, source) =
        (&target.name, target.type_for(quote!('lent)), exclusive.full_type());
    quote! {
        impl #generics #lib::__private::IntoParent<#lent> for #reference #source #bounds {
            fn into_parent(self) -> #lent {
                #name {
                    #(#kept: ::core::clone::Clone::clone(&self.#kept),)*
                    #fields,
                    __generics: ::core::marker::PhantomData,
                }
            }
        }
    }
}
