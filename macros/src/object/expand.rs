//! The types of a spec, and their trait impls.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Generics, Ident, parse_quote};

use super::constructors::constructors;
use super::methods::methods;
use super::spec::{Parameter, Parent, Role, Spec, is_numeric, word};
use crate::library;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Owner,
    Shared,
    Exclusive,
}

/// One generated type: an owner, or either type of a view.
pub struct Kind<'a> {
    pub spec: &'a Spec,
    pub form: Form,
    pub name: Ident,
    generics: Generics,
}

pub fn kind(spec: &Spec) -> TokenStream {
    let forms: &[Form] = match spec.role {
        Role::Owner { .. } => &[Form::Owner],
        Role::View(_) => &[Form::Shared, Form::Exclusive],
    };
    let conditions: Vec<_> =
        spec.attributes.iter().filter(|each| each.path().is_ident("cfg")).collect();
    let items =
        forms.iter().flat_map(|&form| Kind::new(spec, form).items()).chain(element_check(spec));
    items.map(|item| quote!(#(#conditions)* #item)).collect()
}

/// Whether only the compiler can tell that the element is one.
fn element_is_in_doubt(spec: &Spec) -> bool {
    let is_generic =
        |word: &Ident| spec.generics.type_params().any(|generic| generic.ident == *word);
    !is_numeric(&spec.element) && !word(&spec.element).is_some_and(is_generic)
}

/// The one place that reports a type that is no element. The impls assume that it is one.
fn element_check(spec: &Spec) -> Option<TokenStream> {
    let (element, lib) = (&spec.element, library::path_at(spec.element.span()));
    let (generics, _, bounds) = spec.generics.split_for_impl();
    element_is_in_doubt(spec).then(|| {
        quote_spanned! {element.span()=>
            const _: () = {
                #[allow(dead_code)]
                fn check #generics() #bounds {
                    let _ = <#element as #lib::Element>::DATA_TYPE;
                }
            };
        }
    })
}

impl Spec {
    pub fn kept(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(|parameter| parameter.is_kept())
    }

    pub fn named_parent(&self) -> Option<&syn::Type> {
        match &self.role {
            Role::View(view) if let Parent::Named(owner) = &view.parent => Some(owner),
            _ => None,
        }
    }
}

impl<'a> Kind<'a> {
    pub fn new(spec: &'a Spec, form: Form) -> Self {
        let mut generics = spec.generics.clone();
        if form != Form::Owner {
            generics.params.insert(0, parse_quote!('p));
        }
        let name = if form == Form::Exclusive {
            format_ident!("{}Mut", spec.name)
        } else {
            spec.name.clone()
        };
        Self { spec, form, name, generics }
    }

    pub fn full_type(&self) -> TokenStream {
        let (name, (_, arguments, _)) = (&self.name, self.generics.split_for_impl());
        quote!(#name #arguments)
    }

    fn items(&self) -> Vec<TokenStream> {
        let (lib, Spec { element, rank, .. }) = (library::path(), self.spec);
        let (constructors, getters, methods) = (constructors(self), self.getters(), methods(self));
        let inherent = self.implement(TokenStream::new(), quote!(#constructors #getters #methods));
        let mut items = vec![
            self.definition(),
            quote!(#[allow(dead_code, clippy::too_many_arguments)] #inherent),
            self.implement(quote!(::core::fmt::Debug for), self.debug()),
            self.implement(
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
        if self.form != Form::Shared {
            items.push(self.implement(
                quote!(#lib::ClObjectMut<#rank> for),
                quote! {
                    #[inline]
                    fn handle_mut(&mut self) -> #lib::HandleMut<'_, #element, #rank> {
                        self.__object.handle_mut()
                    }
                },
            ));
        }
        items
    }

    fn implement(&self, trait_for: TokenStream, body: TokenStream) -> TokenStream {
        let mut generics = self.generics.clone();
        if element_is_in_doubt(self.spec) {
            // The binder stops the compiler from testing the bound here.
            let (lib, element) = (library::path(), &self.spec.element);
            generics
                .make_where_clause()
                .predicates
                .push(parse_quote!(for<'element> #element: #lib::Element));
        }
        let (ty, (generics, _, bounds)) = (self.full_type(), generics.split_for_impl());
        quote!(impl #generics #trait_for #ty #bounds { #body })
    }

    fn definition(&self) -> TokenStream {
        let (Self { spec, name, generics, .. }, lib) = (self, library::path());
        let Spec { visibility, element, rank, .. } = spec;
        let object = match (self.form, spec.named_parent()) {
            (Form::Owner, _) => quote!(Owned<#element, #rank>),
            (Form::Shared, None) => quote!(Window<'p, #element, #rank>),
            (Form::Shared, Some(owner)) => {
                quote!(Window<'p, #element, #rank>, __parent: &'p #owner)
            }
            (Form::Exclusive, None) => quote!(WindowMut<'p, #element, #rank>),
            (Form::Exclusive, Some(owner)) => quote!(ChildMut<'p, #owner, #element, #rank>),
        };
        let exclusive = self.form == Form::Exclusive;
        let attributes =
            spec.attributes.iter().filter(|each| !(exclusive && each.path().is_ident("doc")));
        let extra = match self.form {
            Form::Owner => None,
            Form::Shared => Some(quote!(#[derive(::core::clone::Clone)])),
            Form::Exclusive => {
                let doc = format!(
                    "A [`{}`] that borrows its parent exclusively, and can write.",
                    spec.name
                );
                Some(quote!(#[doc = #doc]))
            }
        };
        let (names, types): (Vec<_>, Vec<_>) =
            spec.kept().map(|kept| (&kept.name, &kept.ty)).unzip();
        let (type_parameters, bounds) =
            (generics.type_params().map(|each| &each.ident), &generics.where_clause);
        quote! {
            #(#attributes)*
            #extra
            #[allow(dead_code)]
            #visibility struct #name #generics #bounds {
                __object: #lib::__private::#object,
                __generics: ::core::marker::PhantomData<fn() -> (#(#type_parameters,)*)>,
                #(#names: #types,)*
            }
        }
    }

    fn getters(&self) -> TokenStream {
        let getter = |parameter: &Parameter| {
            let Parameter { attributes, visibility, name, ty } = parameter;
            let is_documented = attributes.iter().any(|attribute| attribute.path().is_ident("doc"));
            let doc = format!("The `{}` that it was made with.", name.unraw());
            let doc = (!is_documented).then(|| quote!(#[doc = #doc]));
            let (ty, value) = if parameter.is_by_value() {
                (quote!(#ty), quote!(::core::clone::Clone::clone(&self.#name)))
            } else {
                (quote!(&#ty), quote!(&self.#name))
            };
            quote!(#doc #(#attributes)* #visibility fn #name(&self) -> #ty { #value })
        };
        self.spec.kept().map(getter).collect()
    }

    fn debug(&self) -> TokenStream {
        let (lib, kind) = (library::path(), self.name.unraw().to_string());
        let fields = self.spec.kept().map(|Parameter { name, .. }| {
            let label = name.unraw().to_string();
            quote!((#label, #lib::__private::Field(&self.#name).shown()),)
        });
        let origin = (self.form != Form::Owner).then(|| quote!(("origin", &self.origin())));
        quote! {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                #[allow(unused_imports)]
                use #lib::__private::OpaqueField as _;
                #lib::__private::describe(f, #kind, &[#(#fields)* #origin], self.__object.handle())
            }
        }
    }
}
