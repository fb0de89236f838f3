//! Generates a kind's constructors, `new` and `new_on`.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Ident, Lifetime, Type};

use super::formula::Formulas;
use super::generated::{Form, Generated};
use super::nesting::exclusive_of;
use super::spec::{Array, Parent, Part, Repetition, Size, Spec, ViewSpec};
use crate::library;

/// A hygienic name for a local variable, which the user's parameters cannot collide with.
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

/// A statement that checks the declaration's `require:` condition. `None` if it has none.
fn requirement(spec: &Spec) -> Option<TokenStream> {
    spec.require.as_ref().map(|condition| Formulas::new(spec).require(condition))
}

/// An expression for an array's `TensorInfo`.
fn info(formulas: &Formulas<'_>, Array { rank, size, padding, .. }: &Array) -> TokenStream {
    let lib = library::path();
    let unpadded = match size {
        Size::Formulas(axes) => {
            let extents = axes.iter().map(|axis| formulas.extent(axis));
            quote!(#lib::TensorInfo::<#rank>::new([#(#extents),*]))
        }
        Size::Info(info) => {
            let value = formulas.value(info);
            quote_spanned!(info.span()=> ::core::convert::Into::<#lib::TensorInfo<#rank>>::into(#value))
        }
    };
    let Some(padding) = padding else { return unpadded };
    // The padding is evaluated first, as the size's expression may move a parameter that it uses.
    let (border, padding) = (local("padding"), formulas.value(padding));
    quote!({
        let #border: #lib::Padding = #padding;
        #unpadded.with_padding(#border)
    })
}

/// Generates `new` and `new_on` for a type that has its own buffers. `new_on` runs `checks`, and
/// then builds the struct from `fields`.
fn owning(spec: &Spec, checks: TokenStream, fields: TokenStream) -> TokenStream {
    let (lib, Arguments { declared, all, kept }) = (library::path(), Arguments::of(spec));
    let (scheduler, require) = (local("scheduler"), requirement(spec));
    quote! {
        /// A new object that holds zeros, on the default scheduler.
        pub fn new(#declared) -> #lib::Result<Self> {
            Self::new_on(&#lib::Scheduler::get()?, #(#all),*)
        }

        /// A new object that holds zeros, on `scheduler`.
        pub fn new_on(#scheduler: &#lib::Scheduler, #declared) -> #lib::Result<Self> {
            #require
            #checks
            ::core::result::Result::Ok(Self {
                #fields,
                __generics: ::core::marker::PhantomData,
                #(#kept,)*
            })
        }
    }
}

pub fn of_owner(spec: &Spec, array: &Array) -> TokenStream {
    let (lib, scheduler, checked) = (library::path(), local("scheduler"), local("info"));
    let info = info(&Formulas::new(spec), array);
    let object = quote!(__object: #lib::__private::Owned::new(#scheduler, #checked)?);
    owning(spec, quote!(let #checked = #info;), object)
}

/// Generates the constructors of a `cl_object!` type of several arrays. They check every array's
/// size before they allocate the first.
pub fn of_parts(spec: &Spec, parts: &[Part]) -> TokenStream {
    let (lib, scheduler, planner) = (library::path(), local("scheduler"), local("planner"));
    let plans: Vec<_> =
        (0..parts.len()).map(|position| local(&format!("plan{position}"))).collect();
    let planning = parts.iter().map(|Part { repetition, array, .. }| match repetition {
        None => {
            let info = info(&Formulas::new(spec), array);
            quote!(#planner.single(#info)?)
        }
        Some(Repetition { index, count }) => {
            let count = Formulas::new(spec).extent(count);
            let info = info(&Formulas::new(spec).with_index(index), array);
            quote!(#planner.repeated(#count, |#index| {
                let _ = #index;
                ::core::result::Result::Ok(#info)
            })?)
        }
    });
    let checks = quote! {
        let mut #planner = #lib::__private::Planner::new(#scheduler);
        #(let #plans = #planning;)*
    };
    let names = parts.iter().map(|part| &part.name);
    let fields = quote! {
        #(#names: #plans.allocate(#scheduler)?,)*
        __scheduler: ::core::clone::Clone::clone(#scheduler)
    };
    owning(spec, checks, fields)
}

pub fn of_view(kind: &Generated<'_>, array: &Array, view: &ViewSpec) -> TokenStream {
    let placing = (kind.form == Form::Shared).then(|| placing(kind.spec, array, view));
    let new = view_constructor(kind, array, view);
    quote!(#placing #new)
}

fn undeclared_rank(view: &ViewSpec) -> Option<TokenStream> {
    match &view.parent {
        Parent::Any { undeclared: Some(rank), .. } => Some(quote!(<const #rank: usize>)),
        _ => None,
    }
}

/// Generates `__place`, which evaluates a view's formulas. The shared and the exclusive type both
/// call it, so that a mistake in a formula is reported once.
fn placing(spec: &Spec, array: &Array, view: &ViewSpec) -> TokenStream {
    let (lib, Arguments { declared, kept, .. }) = (library::path(), Arguments::of(spec));
    let (Array { element, rank, .. }, parent) = (array, &view.binding);
    let (lineage, parent_shape, origin) =
        (local("lineage"), local("parent_shape"), local("origin"));
    let (parent_type, lineage_type, survey) = match &view.parent {
        Parent::Owner(owner) => {
            // `of` gets the span of the parent's type and `holding` that of the element, so that
            // each one's error points at the token to blame.
            let at_owner = library::path_at(owner.span());
            let parent = Ident::new("parent", parent.span().located_at(owner.span()));
            let of = quote_spanned!(owner.span()=> #at_owner::__private::Lineage::of(#parent));
            let survey = quote_spanned!(element.span()=> {
                let (lineage, shape) = #of;
                (lineage.holding::<#element>(), shape)
            });
            (quote!(#owner), quote!(#lib::__private::Lineage<#owner, #element>), survey)
        }
        Parent::View(shared) => {
            let at_element = library::path_at(element.span());
            let parent = Ident::new("parent", parent.span().located_at(element.span()));
            let survey = quote_spanned!(element.span()=> (
                (),
                #at_element::__private::shape_of_parent::<#element, _, _>(
                    #at_element::__private::SharedView::window(#parent),
                ),
            ));
            (elided(shared), quote!(()), survey)
        }
        Parent::Any { rank, .. } => (
            quote!(#lib::SubTensor<'_, #element, #rank>),
            quote!(()),
            quote!(((), #parent.shape())),
        ),
    };
    let (generics, kept_types) =
        (undeclared_rank(view), spec.kept().map(|parameter| &parameter.ty));
    let (require, formulas) = (requirement(spec), Formulas::new(spec));
    let (size, start) = (info(&formulas, array), formulas.origin(&view.origin, &parent_shape));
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

/// A parent view's type, with `'_` in place of `'p`.
fn elided(view: &Type) -> TokenStream {
    struct Elide;
    impl VisitMut for Elide {
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            if lifetime.ident == "p" {
                *lifetime = Lifetime::new("'_", lifetime.span());
            }
        }
    }
    let mut view = view.clone();
    Elide.visit_type_mut(&mut view);
    quote!(#view)
}

fn view_constructor(kind: &Generated<'_>, array: &Array, view: &ViewSpec) -> TokenStream {
    let Generated { spec, form, .. } = *kind;
    let (lib, Arguments { declared, all, kept }) = (library::path(), Arguments::of(spec));
    let (parent, place, lineage) = (local("parent"), local("place"), local("lineage"));
    let (private, element) = (quote!(#lib::__private), &array.element);
    let (parent_type, fields) = match (&view.parent, form) {
        (Parent::Owner(owner), Form::Shared) => (
            quote!(&'p #owner),
            quote!(__object: #lineage.window(#parent, #place)?, __parent: #parent),
        ),
        (Parent::Owner(owner), _) => (
            quote!(&'p mut #owner),
            quote!(__object: #private::ChildMut::new(#parent, #lineage, #place)?),
        ),
        (Parent::View(shared), Form::Shared) => (
            quote!(impl #private::IntoParent<#shared>),
            quote!(__object: #private::SharedView::window(&#parent).nested(#place)?, __parent: #parent),
        ),
        (Parent::View(shared), _) => {
            let exclusive = exclusive_of(shared);
            (
                quote!(impl #private::IntoParent<#exclusive>),
                quote!(__object: #private::NestedMut::new(#parent, #place)?),
            )
        }
        (Parent::Any { rank, .. }, Form::Shared) => (
            quote!(&'p (impl #lib::ClObject<#rank, Element = #element> + ?::core::marker::Sized)),
            quote!(__object: #private::Window::new(#lib::ClObject::handle(#parent), #place)?),
        ),
        (Parent::Any { rank, .. }, _) => (
            quote!(&'p mut (impl #lib::ClObjectMut<#rank, Element = #element> + ?::core::marker::Sized)),
            quote!(__object: #private::WindowMut::new(#lib::ClObjectMut::handle_mut(#parent), #place)?),
        ),
    };
    let into_parent = quote!(#private::IntoParent::into_parent);
    let take_parent = matches!(view.parent, Parent::View(_))
        .then(|| quote!(let #parent = #into_parent(#parent);));
    let surveyed = match (&view.parent, form) {
        (Parent::Owner(_), _) => quote!(&*#parent),
        (Parent::View(_), Form::Shared) => quote!(&#parent),
        (Parent::View(_), _) => quote!(&#into_parent(&#parent)),
        (Parent::Any { .. }, _) => quote!(&#lib::SubTensor::from(&*#parent)),
    };
    let (generics, shared) =
        (undeclared_rank(view), Generated::new(spec, Form::Shared).full_type());
    quote! {
        /// A view of `parent`. It is an error if the view does not lie inside `parent`.
        pub fn new #generics(#parent: #parent_type, #declared) -> #lib::Result<Self> {
            #take_parent
            #[allow(unused_variables)]
            let (#place, #lineage, (#(#kept,)*)) = <#shared>::__place(#surveyed, #(#all),*)?;
            ::core::result::Result::Ok(Self { #fields, __generics: ::core::marker::PhantomData, #(#kept,)* })
        }
    }
}
