//! The struct that `input:` names: a kind of several arrays, as a closure of `compute` sees it.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Ident, Visibility};

use super::generated::{Form, Generated};
use super::spec::{Array, Parameter, Part};
use crate::library;

/// A field of the struct that `input:` asks for: one of the object's arrays, or a stored
/// constructor parameter that is a number.
struct Field<'a> {
    docs: TokenStream,
    visibility: &'a Visibility,
    name: &'a Ident,
    ty: TokenStream,
    /// The expression that initialises the field in `InputKind::bind`.
    value: TokenStream,
}

impl<'a> Field<'a> {
    fn of_part(Part { attributes, visibility, name, repetition, array }: &'a Part) -> Self {
        let (lib, Array { element, rank, .. }) = (library::path(), array);
        let (input, binder) =
            (quote!(#lib::compute::Input<#element, #rank>), quote!(#lib::__private::InputBinder));
        let (ty, value) = match repetition {
            Some(_) => {
                (quote!(::std::vec::Vec<#input>), quote!(#binder::repeated(call, &kind.#name)))
            }
            None => (input, quote!(#binder::array(call, kind.#name.handle()))),
        };
        let doc = format!("The part `{}`.", name.unraw());
        let docs =
            if attributes.is_empty() { quote!(#[doc = #doc]) } else { quote!(#(#attributes)*) };
        Self { docs, visibility, name, ty, value }
    }

    fn of_parameter(Parameter { visibility, name, ty, .. }: &'a Parameter) -> Self {
        let doc = format!("The kind's `{}` at the time of the call.", name.unraw());
        Self {
            docs: quote!(#[doc = #doc]),
            visibility,
            name,
            ty: quote!(#ty),
            value: quote!(kind.#name),
        }
    }
}

pub fn items(kind: &Generated<'_>, parts: &[Part], name: &Ident) -> Vec<TokenStream> {
    let input = Generated { name: name.clone(), ..Generated::new(kind.spec, Form::Owner) };
    let numbers = kind.spec.kept().filter(|parameter| parameter.is_number());
    let fields: Vec<_> =
        parts.iter().map(Field::of_part).chain(numbers.map(Field::of_parameter)).collect();
    let mut items = vec![
        definition(&input, &fields),
        binding(kind, &input, &fields),
        input.debug_of_fields(fields.iter().map(|field| field.name)),
    ];
    // Derived `Clone` and `Copy` would require those traits of type parameters that no field holds.
    let cloned = if parts.iter().all(|part| part.repetition.is_none()) {
        items.push(input.implement(quote!(::core::marker::Copy for), quote!()));
        quote!(*self)
    } else {
        literal(
            &input,
            &fields,
            |Field { name, .. }| quote!(::core::clone::Clone::clone(&self.#name)),
        )
    };
    items.push(
        input.implement(
            quote!(::core::clone::Clone for),
            quote!(fn clone(&self) -> Self { #cloned }),
        ),
    );
    items
}

fn definition(input: &Generated<'_>, fields: &[Field<'_>]) -> TokenStream {
    let (Generated { spec, name, .. }, generics) = (input, input.assuming_elements());
    let (visibility, bounds) = (&spec.visibility, &generics.where_clause);
    let fields = fields
        .iter()
        .map(|Field { docs, visibility, name, ty, .. }| quote!(#docs #visibility #name: #ty,));
    let marker = input.marker().map(|marker| quote!(__generics: #marker));
    let doc = format!(
        "A [`{}`] as a closure of `compute` sees it. It belongs to that closure.",
        spec.name
    );
    quote! {
        #[doc = #doc]
        #[allow(dead_code)]
        #[non_exhaustive]
        #visibility struct #name #generics #bounds { #(#fields)* #marker }
    }
}

fn binding(kind: &Generated<'_>, input: &Generated<'_>, fields: &[Field<'_>]) -> TokenStream {
    let (lib, ty) = (library::path(), input.full_type());
    let bound = literal(input, fields, |field| field.value.clone());
    let body = quote! {
        type Input = #ty;

        #[inline]
        fn bind<'lent>(kind: &'lent Self, call: &mut impl #lib::__private::InputBinder<'lent>) -> #ty {
            #bound
        }
    };
    kind.implement(quote!(#lib::__private::InputKind for), body)
}

/// An expression that makes the struct, with `value` for each field.
fn literal(
    input: &Generated<'_>,
    fields: &[Field<'_>],
    value: impl Fn(&Field<'_>) -> TokenStream,
) -> TokenStream {
    let (name, names) = (&input.name, fields.iter().map(|field| field.name));
    let values = fields.iter().map(value);
    let marker = input.marker().map(|_| quote!(__generics: ::core::marker::PhantomData));
    quote!(#name { #(#names: #values,)* #marker })
}
