//! What every generated type has, whether it is of one array or of several.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Generics, Ident, Type, parse_quote};

use super::spec::{Parameter, Spec, is_numeric, word};
use crate::library;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Owner,
    Shared,
    Exclusive,
}

/// One type that `cl_object!` generates: an object that has its own buffers, or the shared or the
/// exclusive type of a view.
pub struct Generated<'a> {
    pub spec: &'a Spec,
    pub form: Form,
    pub name: Ident,
    pub generics: Generics,
}

/// The declaration's element types that the macro cannot assume to implement `Element`: all but
/// primitives, arrays of them, and type parameters.
fn elements_in_doubt(spec: &Spec) -> impl Iterator<Item = &Type> {
    let is_generic =
        |word: &Ident| spec.generics.type_params().any(|generic| generic.ident == *word);
    let elements = spec.arrays().into_iter().map(|array| &array.element);
    elements.filter(move |element| !is_numeric(element) && !word(element).is_some_and(is_generic))
}

/// Generates a compile-time check that each of `elements_in_doubt` implements `Element`. The impls
/// assume that it does, so that a wrong type is reported only once.
pub fn element_checks(spec: &Spec) -> impl Iterator<Item = TokenStream> {
    elements_in_doubt(spec).map(|element| {
        let lib = library::path_at(element.span());
        let (generics, _, bounds) = spec.generics.split_for_impl();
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

impl<'a> Generated<'a> {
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

    /// The generated type, with `lifetime` in place of a view's `'p`.
    pub fn type_for(&self, lifetime: TokenStream) -> TokenStream {
        let (name, lifetime) = (&self.name, (self.form != Form::Owner).then(|| quote!(#lifetime,)));
        let arguments = self.spec.generics.params.iter().map(|parameter| match parameter {
            syn::GenericParam::Type(generic) => &generic.ident,
            syn::GenericParam::Const(generic) => &generic.ident,
            syn::GenericParam::Lifetime(generic) => &generic.lifetime.ident,
        });
        quote!(#name<#lifetime #(#arguments),*>)
    }

    /// The type's generics, with an `Element` bound for each element type that `element_checks`
    /// checks.
    pub fn assuming_elements(&self) -> Generics {
        let (mut generics, lib) = (self.generics.clone(), library::path());
        for element in elements_in_doubt(self.spec) {
            // `for<'element>` stops the compiler from testing the bound where it is declared.
            let bound = parse_quote!(for<'element> #element: #lib::Element);
            generics.make_where_clause().predicates.push(bound);
        }
        generics
    }

    /// A `PhantomData` type that uses every type parameter, as the struct's other fields may not.
    /// `None` if there are no type parameters.
    pub fn marker(&self) -> Option<TokenStream> {
        let used: Vec<_> = self.generics.type_params().map(|generic| &generic.ident).collect();
        (!used.is_empty()).then(|| quote!(::core::marker::PhantomData<fn() -> (#(#used,)*)>))
    }

    pub fn implement(&self, trait_for: TokenStream, body: TokenStream) -> TokenStream {
        let generics = self.assuming_elements();
        let (ty, (generics, _, bounds)) = (self.full_type(), generics.split_for_impl());
        quote!(impl #generics #trait_for #ty #bounds { #body })
    }

    /// Generates the inherent impl: the constructors, the accessors of the stored constructor
    /// parameters, and then `methods`.
    pub fn inherent(&self, constructors: TokenStream, methods: TokenStream) -> TokenStream {
        let accessors = self.spec.kept().map(accessors);
        let block = self.implement(quote!(), quote!(#constructors #(#accessors)* #methods));
        quote!(#[allow(dead_code, clippy::too_many_arguments)] #block)
    }

    /// Generates the struct, with `fields` and the constructor parameters that it stores.
    pub fn definition(&self, fields: TokenStream) -> TokenStream {
        let Self { spec, name, generics, .. } = self;
        let visibility = &spec.visibility;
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
                #fields,
                __generics: ::core::marker::PhantomData<fn() -> (#(#type_parameters,)*)>,
                #(#names: #types,)*
            }
        }
    }

    /// Generates `Debug` as it would be derived for a struct of `fields`.
    pub fn debug_of_fields<'n>(&self, fields: impl Iterator<Item = &'n Ident>) -> TokenStream {
        let name = self.name.unraw().to_string();
        let fields = fields.map(|field| {
            let label = field.unraw().to_string();
            quote!(.field(#label, &self.#field))
        });
        let body = quote! {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.debug_struct(#name)#(#fields)*.finish()
            }
        };
        self.implement(quote!(::core::fmt::Debug for), body)
    }

    /// Generates `Debug` as a call of the library's function `describe`. Its fields are the stored
    /// constructor parameters and then `others`, and `last` is its final argument.
    pub fn debug(
        &self,
        others: TokenStream,
        describe: TokenStream,
        last: TokenStream,
    ) -> TokenStream {
        let (lib, kind) = (library::path(), self.name.unraw().to_string());
        let fields = self.spec.kept().map(|Parameter { name, .. }| {
            let label = name.unraw().to_string();
            quote!((#label, #lib::__private::Field(&self.#name).shown()),)
        });
        let body = quote! {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                #[allow(unused_imports)]
                use #lib::__private::OpaqueField as _;
                #lib::__private::#describe(f, #kind, &[#(#fields)* #others], #last)
            }
        };
        self.implement(quote!(::core::fmt::Debug for), body)
    }
}

/// Generates a stored constructor parameter's getter, and its setter if it is `mut`.
fn accessors(parameter: &Parameter) -> TokenStream {
    let Parameter { attributes, visibility, name, ty, .. } = parameter;
    let setter = parameter.setter().map(|setter| {
        let doc = format!("Changes [`{0}`](Self::{0}).", name.unraw());
        quote!(#[doc = #doc] #visibility fn #setter(&mut self, #name: #ty) { self.#name = #name; })
    });
    let is_documented = attributes.iter().any(|attribute| attribute.path().is_ident("doc"));
    let since = if setter.is_some() { ", or was last given" } else { "" };
    let doc = format!("The `{}` that it was made with{since}.", name.unraw());
    let doc = (!is_documented).then(|| quote!(#[doc = #doc]));
    let (ty, value) = if parameter.is_by_value() {
        (quote!(#ty), quote!(::core::clone::Clone::clone(&self.#name)))
    } else {
        (quote!(&#ty), quote!(&self.#name))
    };
    quote!(#doc #(#attributes)* #visibility fn #name(&self) -> #ty { #value } #setter)
}
