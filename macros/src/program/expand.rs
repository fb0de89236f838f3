//! Generates a program's type.

use std::collections::BTreeSet;

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Attribute, Error};

use super::merge::Program;
use super::method::Method;
use super::names::Names;
use super::parameter::Parameters;
use super::parse::Spec;
use super::scope::Scope;
use super::{import, source};

pub fn program(scope: &Scope<'_>, program: &Program<'_>) -> TokenStream {
    let (Scope { spec, lib, .. }, span) = (scope, scope.span);
    let Spec { attributes, visibility, name, .. } = spec;
    let mut parameters = Parameters::new(Names::new(spec.type_names()));
    let mut method_names = Names::new(["new", "new_on", "with_options", "program"]);
    let mut methods = Vec::new();
    for (index, kernel) in program.kernels.iter().enumerate() {
        let name = method_names.fresh(&kernel.name, span);
        methods.push(Method::new(&name, index, kernel, &mut parameters, scope));
    }
    let definitions = methods.iter().map(|method| &method.definition);
    // A parameter cannot shadow a constant of the user's, such as `N`, but it can shadow a
    // function. So the function `hides_constant` is imported below under each parameter's name.
    let own = ["scheduler", "options"].map(|name| Ident::new_raw(name, span));
    let bindings = methods.iter().flat_map(|method| &method.bindings).chain(&own);
    let bindings = BTreeSet::from_iter(bindings).into_iter();

    let conditions: Vec<_> = conditions(attributes).collect();
    let imports = import::all(&program.instances[0].structs, scope);
    let imports = imports.into_iter().map(|item| quote!(#(#conditions)* #item));
    let files = program.instances.iter().flat_map(|instance| &instance.files);
    let files = BTreeSet::from_iter(files).into_iter();
    let sources = source::all(program, &parameters.varying, scope);
    let (traits, constructors) = (&parameters.traits, constructors(scope));
    let generics: Vec<_> = spec.generics.iter().map(|generic| &generic.name).collect();
    quote_spanned! {span=>
        #(#imports)*

        #(#attributes)*
        #[derive(::core::clone::Clone)]
        #visibility struct #name<#(#generics),*>(
            #lib::__private::TypedProgram,
            ::core::marker::PhantomData<fn(#(#generics),*)>,
        );

        #(#conditions)*
        const _: () = {
            // These make a change to any of the files rebuild the crate.
            #(const _: &[::core::primitive::u8] = ::core::include_bytes!(#files);)*
            #[allow(unused_imports)]
            use #lib::__private::{#(hides_constant as #bindings),*};
            #(#traits)*
            #sources

            #[allow(clippy::too_many_arguments)]
            impl<#(#generics: #lib::Element),*> #name<#(#generics),*> {
                #constructors
                #(#definitions)*
            }

            // A derived `Debug` would require `Debug` of the generic elements.
            impl<#(#generics),*> ::core::fmt::Debug for #name<#(#generics),*> {
                fn fmt(&self, r#options: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    r#options.debug_tuple(::core::stringify!(#name)).field(&self.0).finish()
                }
            }
        };
    }
}

fn constructors(Scope { lib, span, .. }: &Scope<'_>) -> TokenStream {
    quote_spanned! {*span=>
        /// The program on the default scheduler. Only the first call builds it.
        #[inline]
        pub fn new() -> #lib::Result<Self> where Self: #lib::Compiled {
            Self::new_on(&#lib::Scheduler::get()?)
        }

        /// The program on a scheduler. Only the first call for a context builds it.
        #[inline]
        pub fn new_on(scheduler: &#lib::Scheduler) -> #lib::Result<Self> where Self: #lib::Compiled {
            Self::with_options(scheduler, "")
        }

        /// The program with compiler options. It is an error if they change a kernel's signature. A
        /// context keeps its last 8 such builds, and reuses one for the same options.
        #[inline]
        pub fn with_options(
            scheduler: &#lib::Scheduler,
            options: &::core::primitive::str,
        ) -> #lib::Result<Self> where Self: #lib::Compiled {
            ::core::result::Result::Ok(Self(
                #lib::__private::TypedProgram::new(<Self as #lib::Compiled>::__source(), scheduler, options)?,
                ::core::marker::PhantomData,
            ))
        }

        /// The underlying untyped program, which gives its scheduler and looks up kernels by name.
        #[inline]
        pub fn program(&self) -> &#lib::Program {
            self.0.program()
        }
    }
}

/// Expands a `cl_program!` declaration that failed to its errors alone. After a macro's error the
/// compiler does not report the missing type, whereas a stub type would add an error for each
/// missing method.
pub fn failure(spec: &Spec, errors: Error) -> TokenStream {
    let conditions: Vec<_> = conditions(&spec.attributes).collect();
    let errors = errors.into_iter().map(Error::into_compile_error);
    errors.map(|error| quote!(#(#conditions)* #error)).collect()
}

fn conditions(attributes: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"))
}
