//! `new` and its kin.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Ident;
use syn::spanned::Spanned;

use super::expand::{Form, Kind};
use super::formula::Formulas;
use super::spec::{Parent, Role, Size, Spec, ViewSpec};
use crate::library;

/// A local that the user's parameters cannot collide with.
fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

struct Arguments<'a> {
    declared: TokenStream,
    all: Vec<&'a Ident>,
    kept: Vec<&'a Ident>,
}

impl<'a> Arguments<'a> {
    fn of(spec: &'a Spec) -> Self {
        let all: Vec<_> = spec.parameters.iter().map(|parameter| &parameter.name).collect();
        let types = spec.parameters.iter().map(|parameter| &parameter.ty);
        let kept = spec.kept().map(|parameter| &parameter.name).collect();
        Self { declared: quote!(#(#all: #types),*), all, kept }
    }
}

pub fn constructors(kind: &Kind<'_>) -> TokenStream {
    match &kind.spec.role {
        Role::Owner { padding } => owner(kind.spec, padding.as_ref()),
        Role::View(view) => {
            let placing = (kind.form == Form::Shared).then(|| placing(kind.spec, view));
            let new = view_constructor(kind, view);
            quote!(#placing #new)
        }
    }
}

/// Statements that check `require:`, and an expression for the `TensorInfo`.
fn requirement_and_size(spec: &Spec) -> (Option<TokenStream>, TokenStream) {
    let (formulas, lib, rank) = (Formulas::new(spec), library::path(), &spec.rank);
    let info = match &spec.size {
        Size::Formulas(axes) => {
            let extents = axes.iter().map(|axis| formulas.extent(axis));
            quote!(#lib::TensorInfo::<#rank>::new([#(#extents),*]))
        }
        Size::Info(info) => {
            let value = formulas.value(info);
            quote_spanned!(info.span()=> ::core::convert::Into::<#lib::TensorInfo<#rank>>::into(#value))
        }
    };
    (spec.require.as_ref().map(|condition| formulas.require(condition)), info)
}

fn owner(spec: &Spec, padding: Option<&syn::Expr>) -> TokenStream {
    let (lib, Arguments { declared, all, kept }) = (library::path(), Arguments::of(spec));
    let (scheduler, info, border) = (local("scheduler"), local("info"), local("padding"));
    let (require, size) = requirement_and_size(spec);
    // Padding comes first, as the size may consume a parameter.
    let padding = padding.map(|padding| Formulas::new(spec).value(padding));
    let padded = padding.as_ref().map(|_| quote!(.with_padding(#border)));
    let padding = padding.map(|value| quote!(let #border: #lib::Padding = #value;));
    quote! {
        /// A new one that holds zeros, on the default scheduler.
        pub fn new(#declared) -> #lib::Result<Self> {
            Self::new_on(&#lib::Scheduler::get()?, #(#all),*)
        }

        /// A new one that holds zeros, on `scheduler`.
        pub fn new_on(#scheduler: &#lib::Scheduler, #declared) -> #lib::Result<Self> {
            #require
            #padding
            let #info = #size #padded;
            ::core::result::Result::Ok(Self {
                __object: #lib::__private::Owned::new(#scheduler, #info)?,
                __generics: ::core::marker::PhantomData,
                #(#kept,)*
            })
        }
    }
}

fn undeclared_rank(view: &ViewSpec) -> Option<TokenStream> {
    match &view.parent {
        Parent::Any { undeclared: Some(rank), .. } => Some(quote!(<const #rank: usize>)),
        _ => None,
    }
}

/// The formulas of a view, which both of its types call: a mistake in them is reported once.
fn placing(spec: &Spec, view: &ViewSpec) -> TokenStream {
    let (lib, Arguments { declared, kept, .. }) = (library::path(), Arguments::of(spec));
    let (Spec { element, rank, .. }, parent) = (spec, &view.binding);
    let (lineage, parent_shape, origin) =
        (local("lineage"), local("parent_shape"), local("origin"));
    let (parent_type, lineage_type, survey) = match &view.parent {
        Parent::Named(owner) => {
            // Each half is at the token that it can find fault with.
            let at_owner = library::path_at(owner.span());
            let parent = Ident::new("parent", parent.span().located_at(owner.span()));
            let of = quote_spanned!(owner.span()=> #at_owner::__private::Lineage::of(#parent));
            let survey = quote_spanned!(element.span()=> {
                let (lineage, shape) = #of;
                (lineage.holding::<#element>(), shape)
            });
            (quote!(#owner), quote!(#lib::__private::Lineage<#owner, #element>), survey)
        }
        Parent::Any { rank, .. } => (
            quote!(#lib::SubTensor<'_, #element, #rank>),
            quote!(()),
            quote!(((), #parent.shape())),
        ),
    };
    let (generics, kept_types) =
        (undeclared_rank(view), spec.kept().map(|parameter| &parameter.ty));
    let ((require, size), start) =
        (requirement_and_size(spec), Formulas::new(spec).origin(&view.origin, &parent_shape));
    quote! {
        #[allow(clippy::type_complexity)]
        fn __place #generics(#parent: &#parent_type, #declared)
            -> #lib::Result<(#lib::__private::Place<#rank>, #lineage_type, (#(#kept_types,)*))>
        {
            let (#lineage, #parent_shape) = #survey;
            #require
            let #origin = #start;
            ::core::result::Result::Ok((
                #lib::__private::Place::new(#parent_shape, #origin, #size)?,
                #lineage,
                (#(#kept,)*),
            ))
        }
    }
}

fn view_constructor(kind: &Kind<'_>, view: &ViewSpec) -> TokenStream {
    let Kind { spec, form, .. } = *kind;
    let (lib, Arguments { declared, all, kept }) = (library::path(), Arguments::of(spec));
    let (parent, place, lineage) = (local("parent"), local("place"), local("lineage"));
    let (private, element) = (quote!(#lib::__private), &spec.element);
    let (parent_type, fields) = match (&view.parent, form) {
        (Parent::Named(owner), Form::Shared) => {
            (quote!(#owner), quote!(__object: #lineage.window(#parent, #place)?, __parent: #parent))
        }
        (Parent::Named(owner), _) => (
            quote!(mut #owner),
            quote!(__object: #private::ChildMut::new(#parent, #lineage, #place)?),
        ),
        (Parent::Any { rank, .. }, Form::Shared) => (
            quote!((impl #lib::ClObject<#rank, Element = #element> + ?::core::marker::Sized)),
            quote!(__object: #private::Window::new(#lib::ClObject::handle(#parent), #place)?),
        ),
        (Parent::Any { rank, .. }, _) => (
            quote!(mut (impl #lib::ClObjectMut<#rank, Element = #element> + ?::core::marker::Sized)),
            quote!(__object: #private::WindowMut::new(#lib::ClObjectMut::handle_mut(#parent), #place)?),
        ),
    };
    let surveyed = match view.parent {
        Parent::Named(_) => quote!(&*#parent),
        Parent::Any { .. } => quote!(&#lib::SubTensor::from(&*#parent)),
    };
    let (generics, shared) = (undeclared_rank(view), Kind::new(spec, Form::Shared).full_type());
    quote! {
        /// A view of `parent`. It is an error if it does not fit there.
        pub fn new #generics(#parent: &'p #parent_type, #declared) -> #lib::Result<Self> {
            #[allow(unused_variables)]
            let (#place, #lineage, (#(#kept,)*)) = <#shared>::__place(#surveyed, #(#all),*)?;
            ::core::result::Result::Ok(Self { #fields, __generics: ::core::marker::PhantomData, #(#kept,)* })
        }
    }
}
