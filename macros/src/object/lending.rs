//! `Kind` and `KindMut`, through which a program takes a kind as one parameter.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;

use super::generated::{Form, Generated};
use super::spec::{Array, Body, Parameter, Part};
use crate::library;

pub fn impls(kind: &Generated<'_>) -> Vec<TokenStream> {
    let (lib, spec) = (library::path(), kind.spec);
    let private = quote!(#lib::__private);
    let (parts, lent): (Vec<_>, Vec<_>) = match &spec.body {
        Body::Owner(array) | Body::View(array, _) => {
            let Array { element, rank, .. } = &**array;
            (vec![quote!(only::<#element, #rank>())], vec![quote!(__object)])
        }
        Body::Parts(parts) => {
            let single = parts.iter().filter(|part| part.repetition.is_none());
            (
                parts.iter().map(described).collect(),
                single.map(|Part { name, .. }| quote!(#name)).collect(),
            )
        }
    };
    let described_parameters = spec.kept().map(|Parameter { name, ty, .. }| {
        let name = name.unraw().to_string();
        quote!(#private::KeptParameter { name: #name, element: <#private::Kept<'_, #ty>>::ELEMENT })
    });
    let fallback = quote!(#[allow(unused_imports)] use #private::Unreadable as _;);
    let kept = spec.kept().map(|parameter| &parameter.name);
    let lend_parameters = quote!(#fallback #(#private::Kept(&kind.#kept).lend(to);)*);
    let named = if kind.form == Form::Owner { Form::Owner } else { Form::Shared };
    let identity = Generated::new(spec, named).type_for(quote!('_));
    let borrower = quote!(&mut impl #private::Borrower<'lent>);
    let mut impls = vec![kind.implement(
        quote!(#private::Kind for),
        quote! {
            type Identity = fn(#identity);
            const PARTS: &'static [#private::Part] = &[#(#private::Part::#parts),*];
            const KEPT: &'static [#private::KeptParameter] = {
                #fallback
                &[#(#described_parameters),*]
            };

            #[allow(unused_variables)]
            fn lend<'lent>(kind: &'lent Self, to: #borrower) {
                #(#private::Borrower::part(to, kind.#lent.handle());)*
                #lend_parameters
            }
        },
    )];
    if kind.form != Form::Shared {
        impls.push(kind.implement(
            quote!(#private::KindMut for),
            quote! {
                #[allow(unused_variables)]
                fn lend_mut<'lent>(kind: &'lent mut Self, to: #borrower) {
                    #(#private::Borrower::part_mut(to, kind.#lent.handle_mut());)*
                    #lend_parameters
                }
            },
        ));
    }
    impls
}

/// The call, such as `named::<f32, 2>("luma")`, that describes `part`, one of an object's arrays,
/// as the library's `Part`.
fn described(part: &Part) -> TokenStream {
    let (Array { element, rank, .. }, name) = (&part.array, part.name.unraw().to_string());
    let constructor = if part.repetition.is_some() { quote!(repeated) } else { quote!(named) };
    quote!(#constructor::<#element, #rank>(#name))
}
