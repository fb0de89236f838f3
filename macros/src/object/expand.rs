//! Generates the types of a spec, and their trait impls.

use proc_macro2::TokenStream;
use quote::quote;

use super::generated::{Form, Generated, element_checks};
use super::methods::methods;
use super::spec::{Array, Body, Parent, Spec, ViewSpec};
use super::{constructors, lending, nesting, parts};
use crate::library;

pub fn kind(spec: &Spec) -> TokenStream {
    let [owner, shared, exclusive] =
        [Form::Owner, Form::Shared, Form::Exclusive].map(|form| Generated::new(spec, form));
    let items = match &spec.body {
        Body::Owner(array) => object(&owner, array, None),
        Body::View(array, view) => [
            object(&shared, array, Some(view)),
            object(&exclusive, array, Some(view)),
            nesting::impls(&shared, &exclusive, array, &view.parent),
        ]
        .concat(),
        Body::Parts(parts) => parts::items(&owner, parts),
    };
    let conditions: Vec<_> =
        spec.attributes.iter().filter(|each| each.path().is_ident("cfg")).collect();
    items
        .into_iter()
        .chain(element_checks(spec))
        .map(|item| quote!(#(#conditions)* #item))
        .collect()
}

/// Generates the struct and impls of a `cl_object!` type of one array, whether it has its own
/// buffer or is a view.
fn object(kind: &Generated<'_>, array: &Array, view: Option<&ViewSpec>) -> Vec<TokenStream> {
    let (lib, Array { element, rank, .. }) = (library::path(), array);
    let parent = view.map(|view| &view.parent);
    let constructors = match view {
        Some(view) => constructors::of_view(kind, array, view),
        None => constructors::of_owner(kind.spec, array),
    };
    let origin = view.map(|_| quote!(("origin", &self.origin())));
    let mut items = vec![
        kind.definition(fields(kind.form, array, parent)),
        kind.inherent(constructors, methods(kind, array, parent)),
        kind.debug(quote!(#origin), quote!(describe), quote!(self.__object.handle())),
        kind.implement(
            quote!(#lib::ClObject<#rank> for),
            quote! {
                type Element = #element;

                #[inline]
                fn handle(&self) -> #lib::Handle<'_, #element, #rank> {
                    self.__object.handle()
                }
            },
        ),
    ];
    if kind.form != Form::Shared {
        items.push(kind.implement(
            quote!(#lib::ClObjectMut<#rank> for),
            quote! {
                #[inline]
                fn handle_mut(&mut self) -> #lib::HandleMut<'_, #element, #rank> {
                    self.__object.handle_mut()
                }
            },
        ));
    }
    items.extend(lending::impls(kind));
    items
}

fn fields(form: Form, Array { element, rank, .. }: &Array, parent: Option<&Parent>) -> TokenStream {
    let (lib, of) = (library::path(), quote!(#element, #rank));
    let object = match (parent, form) {
        (None, _) => quote!(Owned<#of>),
        (Some(Parent::Any { .. }), Form::Shared) => quote!(Window<'p, #of>),
        (Some(Parent::Owner(owner)), Form::Shared) => quote!(Window<'p, #of>, __parent: &'p #owner),
        (Some(Parent::View(view)), Form::Shared) => quote!(Window<'p, #of>, __parent: #view),
        (Some(Parent::Any { .. }), _) => quote!(WindowMut<'p, #of>),
        (Some(Parent::Owner(owner)), _) => quote!(ChildMut<'p, #owner, #of>),
        (Some(Parent::View(view)), _) => {
            let exclusive = nesting::exclusive_of(view);
            quote!(NestedMut<#exclusive, #of>)
        }
    };
    quote!(__object: #lib::__private::#object)
}
