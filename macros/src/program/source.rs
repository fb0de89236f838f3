//! Generates each instance's `Source`: its text, and what the built program is checked against.

use std::collections::HashMap;

use proc_macro2::{Literal, TokenStream};
use quote::quote_spanned;

use super::kinds;
use super::merge::Program;
use super::opencl::{Field, ImageForm, Parameter, Passing, Space, Type, subscripts};
use super::read::Instance;
use super::scope::Scope;
use super::structs::{InSource, Known, Origin, Structs};
use crate::library;

/// Generates the `Compiled` and `Varies` impls for every choice of the program's generic elements.
/// `varying` has, for each `Varies`, its element for each choice.
pub fn all(program: &Program<'_>, varying: &[Vec<TokenStream>], scope: &Scope<'_>) -> TokenStream {
    let Scope { spec, lib, span } = scope;
    let (name, generics) = (&spec.name, spec.generics.iter().map(|generic| &generic.name));
    let one = |(index, instance): (usize, &Instance<'_>)| {
        let chosen: Vec<_> = instance.choices.iter().map(|choice| &choice.ty).collect();
        let ty = quote_spanned!(*span=> #name<#(#chosen),*>);
        let varies = varying.iter().enumerate().map(|(which, elements)| {
            let (which, element) = (Literal::usize_unsuffixed(which), &elements[index]);
            quote_spanned!(*span=> impl #lib::__private::Varies<#which> for #ty { type Element = #element; })
        });
        let descriptions = spec.keys.kinds.iter().map(kinds::description);
        let checks = spec.keys.kinds.iter().enumerate().map(|(position, kind)| {
            kinds::checks(kind, &quote_spanned!(*span=> KINDS[#position]), instance, scope)
        });
        let (generics, source) = (generics.clone(), source(program, instance, scope));
        quote_spanned! {*span=>
            #(#varies)*
            impl #lib::Compiled for #ty {
                fn __source() -> &'static #lib::__private::Source {
                    #(#[allow(dead_code)] type #generics = #chosen;)*
                    const KINDS: &[#lib::__private::ListedKind] = &[#(#descriptions),*];
                    const _: () = { #(#checks)* };
                    static SOURCE: #lib::__private::Source = #source;
                    &SOURCE
                }
            }
        }
    };
    program.instances.iter().enumerate().map(one).collect()
}

fn source(program: &Program<'_>, instance: &Instance<'_>, scope: &Scope<'_>) -> TokenStream {
    let (Scope { lib, span, .. }, Instance { source, structs, .. }) = (scope, instance);
    let own: HashMap<_, _> = instance.kernels.iter().map(|it| (&it.0.name, it)).collect();
    let (mut distinct, mut positions) = (Vec::new(), HashMap::new());
    let mut signatures = Vec::new();
    for name in program.kernels.iter().map(|kernel| &kernel.name) {
        let (optional, parameters) = match own.get(name) {
            Some((kernel, parameters)) => (kernel.condition.is_some(), &parameters[..]),
            None => (true, &[][..]),
        };
        let indices = parameters.iter().map(|parameter| {
            *positions.entry(parameter.to_string()).or_insert_with(|| {
                distinct.push(declared(parameter, structs, scope));
                distinct.len() - 1
            })
        });
        signatures.push(quote_spanned! {*span=>
            #lib::__private::Signature { name: #name, optional: #optional, parameters: &[#(#indices),*] }
        });
    }
    let from_rust = structs.0.iter().filter(|known| known.in_source().is_none()).map(element);
    let twins = structs.0.iter().filter_map(|known| twin(known, scope));
    quote_spanned! {*span=>
        #lib::__private::Source {
            text: #source,
            structs: &[#(#from_rust),*],
            twins: &[#(#twins),*],
            kinds: KINDS,
            parameters: &[#(#distinct),*],
            kernels: &[#(#signatures),*],
        }
    }
}

fn declared(parameter: &Parameter, structs: &Structs, scope: &Scope<'_>) -> TokenStream {
    let (Scope { lib, span, .. }, Parameter { name, element, .. }) = (scope, parameter);
    let passing = match (parameter.passing, element) {
        (_, Type::Image { form: ImageForm::Rank(rank), .. }) => {
            quote_spanned!(*span=> Image { rank: #rank })
        }
        (_, Type::Image { form: ImageForm::Buffer, .. }) => quote_spanned!(*span=> ImageBuffer),
        (_, Type::Sampler) => quote_spanned!(*span=> Sampler),
        (Passing::Value, _) => quote_spanned!(*span=> Value),
        (Passing::Pointer(Space::Local), _) => quote_spanned!(*span=> Local),
        (Passing::Pointer(_), _) => quote_spanned!(*span=> Pointer),
        (Passing::Tensor { rank }, _) => quote_spanned!(*span=> Tensor { rank: #rank }),
        (Passing::Kind, _) => quote_spanned!(*span=> Kind),
    };
    let writes = parameter.writes && parameter.passing != Passing::Pointer(Space::Local);
    let known = structs.find(element).filter(|_| parameter.passing != Passing::Kind);
    let item = match known.and_then(Known::in_source) {
        Some(in_source) => in_source.spelling.clone(),
        None => element.to_string(),
    };
    let lengths = subscripts(&parameter.lengths);
    let stored_as = match element {
        Type::Stored { scalar, .. } => format!("{scalar}{lengths}"),
        _ => String::new(),
    };
    let element = item + &lengths;
    quote_spanned! {*span=>
        #lib::__private::Declared::new(#name, #lib::__private::Passing::#passing, #element, #writes, #stored_as)
    }
}

/// An expression for a struct's `ElementType`. Unless the struct is imported, it also asserts that
/// the struct was declared under the listed name.
fn element(Known { name, path, span, origin }: &Known) -> TokenStream {
    let lib = library::path_at(*span);
    let element = quote_spanned!(*span=> #lib::__private::ElementType::of::<#path>());
    if matches!(origin, Origin::Import(_)) {
        return element;
    }
    let message = format!(
        "`{name}` is not the name of a struct with `#[derive(Element)]`: use the name that it was declared with"
    );
    quote_spanned! {*span=> {
        const _: () = ::core::assert!(#element.is_struct_named(#name), #message);
        #element
    }}
}

/// An expression for the `Twin` that has the driver compare a struct's C and Rust layouts. `None`
/// unless the source declares the struct, with a name.
fn twin(known: &Known, Scope { lib, span, .. }: &Scope<'_>) -> Option<TokenStream> {
    let InSource { spelling, body } = known.in_source().filter(|it| !it.spelling.is_empty())?;
    let fields = body.paths().into_iter().map(|(path, _, field)| {
        let (c_type, number) = field_types(field);
        quote_spanned!(*span=> #lib::__private::TwinField { path: #path, c_type: #c_type, number: #number })
    });
    let (element, alignment) = (element(known), body.alignment);
    Some(quote_spanned! {*span=>
        #lib::__private::Twin {
            c_name: #spelling,
            element: #element,
            alignment: #alignment,
            fields: &[#(#fields),*],
        }
    })
}

/// A field's C type and the scalar that it is made of. Each is empty where it is not to be checked.
fn field_types(Field { base, lengths, is_misaligned, .. }: &Field) -> (String, &'static str) {
    match base.lanes().filter(|_| !is_misaligned) {
        Some((number, _)) if matches!(base, Type::Stored { .. }) => (String::new(), number),
        Some((number, _)) => (format!("{base}{}", subscripts(lengths)), number),
        None => (String::new(), ""),
    }
}
