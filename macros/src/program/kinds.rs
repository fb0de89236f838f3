//! Generates the descriptions of `kinds:`, and checks a source's use of them while compiling.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::opencl::{Passing, Selection};
use super::parse::Kind;
use super::read::Instance;
use super::scope::Scope;
use crate::library;

/// An expression for the `ListedKind` that describes an entry of `kinds:`, a `cl_object!` type that
/// kernels may take.
pub fn description(Kind { name, ty }: &Kind) -> TokenStream {
    let (lib, name) = (library::path_at(ty.span()), name.to_string());
    quote_spanned!(ty.span()=> #lib::__private::ListedKind::of::<#ty>(#name))
}

/// Const assertions that a `cl_object!` type has the arrays and stored parameters that the source
/// uses. `described` is an expression for its `ListedKind`. Only the first failure is reported.
pub fn checks(
    kind: &Kind,
    described: &TokenStream,
    instance: &Instance<'_>,
    Scope { spec, .. }: &Scope<'_>,
) -> TokenStream {
    let kind_name = &kind.name;
    let repeated = |what: &str| {
        format!("{what}, which a `KIND` cannot pass: give a `TENSORn` one of its arrays instead")
    };
    let mut assertions = Vec::new();
    for Selection { is_part, name, at, .. } in selections(kind, instance) {
        let source = spec.source.span();
        if *is_part {
            let absent = format!("{at}: `{kind_name}` has no part `{name}`");
            assertions.push((source, quote!(#described.has_part(#name)), absent));
            let message = repeated(&format!("{at}: `{name}` is a repeated part of `{kind_name}`"));
            assertions.push((kind.ty.span(), quote!(#described.passes_part(#name)), message));
        } else {
            let message = format!(
                "{at}: `{kind_name}` keeps no parameter `{name}` that is an element or a `usize`"
            );
            assertions.push((source, quote!(#described.passes_parameter(#name)), message));
        }
    }
    let message = repeated(&format!("`{kind_name}` has only repeated parts"));
    assertions.push((kind.ty.span(), quote!(#described.passes_any_part()), message));
    let assert =
        |(span, holds, message)| quote_spanned!(span=> ::core::assert!(#holds, "{}", #message););
    assertions.into_iter().map(assert).collect()
}

/// The source's first use of the macro `PART` or `PARAM` for each array and stored parameter of the
/// `cl_object!` type `kind`.
fn selections<'a>(kind: &Kind, instance: &'a Instance<'_>) -> impl Iterator<Item = &'a Selection> {
    let mut first_uses = BTreeMap::new();
    for (kernel, parameters) in &instance.kernels {
        let is_of_kind = |selection: &&Selection| {
            let parameter = parameters.iter().find(|each| each.name == selection.kind);
            parameter.is_some_and(|it| {
                it.passing == Passing::Kind && kind.name == it.element.to_string()
            })
        };
        for selection in kernel.selections.iter().filter(is_of_kind) {
            first_uses.entry((selection.is_part, &selection.name)).or_insert(selection);
        }
    }
    first_uses.into_values()
}
