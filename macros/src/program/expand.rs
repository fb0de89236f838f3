//! Generates a program's type.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Error, Path};

use super::method::Method;
use super::names::Names;
use super::parameter::Parameters;
use super::parse::Spec;
use super::read::{Program, c_name};
use crate::library;

/// What all the generated items of one program share.
pub struct Scope<'a> {
    pub spec: &'a Spec,
    pub lib: TokenStream,
    /// At the type's name, so that notes are short, but the macro's, so that lints pass over it.
    pub span: Span,
}

pub fn program(spec: &Spec, program: Program) -> TokenStream {
    let Spec { attributes, visibility, name, keys, .. } = spec;
    let Program { source, files, kernels } = program;
    let span = Span::call_site().located_at(name.span());
    let used_types = keys.structs.iter().map(|path| &path.segments[0].ident).chain([name]);
    let scope = Scope { spec, lib: library::path(), span };
    let mut parameters = Parameters::new(Names::new(used_types.map(ToString::to_string)));
    let mut method_names = Names::new(["new", "new_on", "with_options", "program"]);
    let mut methods = Vec::new();
    for (index, kernel) in kernels.iter().enumerate() {
        let name = method_names.fresh(&kernel.0.name, span);
        methods.push(Method::new(&name, index, kernel, &mut parameters, &scope));
    }
    let Parameters { traits, declared, .. } = parameters;
    let signatures = methods.iter().map(|method| &method.signature);
    let definitions = methods.iter().map(|method| &method.definition);
    // A parameter cannot shadow a constant of the user's, such as `N`, but it can a function.
    let own = ["scheduler", "options"].map(|name| Ident::new_raw(name, span));
    let bindings = methods.iter().flat_map(|method| &method.bindings).chain(&own);
    let bindings = BTreeSet::from_iter(bindings).into_iter();

    let lib = &scope.lib;
    let conditions = conditions(attributes);
    let structs = keys.structs.iter().map(rust_struct);
    let constructors = constructors(
        &scope,
        &quote_spanned! {span=>
            #lib::__private::Source {
                text: #source,
                structs: &[#(#structs),*],
                parameters: &[#(#declared),*],
                kernels: &[#(#signatures),*],
            }
        },
    );
    quote_spanned! {span=>
        #(#attributes)*
        #[derive(::core::clone::Clone, ::core::fmt::Debug)]
        #visibility struct #name(#lib::__private::TypedProgram);

        #(#conditions)*
        const _: () = {
            // These make a change to any of the files rebuild the crate.
            #(const _: &[::core::primitive::u8] = ::core::include_bytes!(#files);)*
            #[allow(unused_imports)]
            use #lib::__private::{#(hides_constant as #bindings),*};
            #(#traits)*

            #[allow(clippy::too_many_arguments)]
            impl #name {
                #constructors
                #(#definitions)*
            }
        };
    }
}

fn constructors(Scope { lib, span, .. }: &Scope<'_>, source: &TokenStream) -> TokenStream {
    quote_spanned! {*span=>
        /// The program on the default scheduler. Only the first call builds it.
        #[inline]
        pub fn new() -> #lib::Result<Self> {
            Self::new_on(&#lib::Scheduler::get()?)
        }

        /// The program on a scheduler. Only the first call for a context builds it.
        #[inline]
        pub fn new_on(scheduler: &#lib::Scheduler) -> #lib::Result<Self> {
            Self::with_options(scheduler, "")
        }

        /// The program with compiler options. It is an error if they change a signature. A context
        /// keeps its last 8 such builds, and reuses one for the same options.
        #[inline]
        pub fn with_options(
            scheduler: &#lib::Scheduler,
            options: &::core::primitive::str,
        ) -> #lib::Result<Self> {
            static SOURCE: #lib::__private::Source = #source;
            #lib::__private::TypedProgram::new(&SOURCE, scheduler, options).map(Self)
        }

        /// The same build, for its scheduler and for kernels by name.
        #[inline]
        pub fn program(&self) -> &#lib::Program {
            self.0.program()
        }
    }
}

/// The description of one of `structs:`.
fn rust_struct(path: &Path) -> TokenStream {
    let (lib, name) = (library::path_at(path.span()), c_name(path));
    let message = format!(
        "`{name}` is not the name of a struct with `#[derive(Element)]`: use the name that it was declared with"
    );
    quote_spanned! {path.span()=> {
        const _: () = ::core::assert!(#lib::__private::ElementType::of::<#path>().is_struct_named(#name), #message);
        #lib::__private::ElementType::of::<#path>()
    }}
}

/// The errors alone: beside them the compiler does not report the missing type, where a stub's
/// missing methods would each add an error.
pub fn failure(spec: &Spec, errors: Error) -> TokenStream {
    let conditions: Vec<_> = conditions(&spec.attributes).collect();
    let errors = errors.into_iter().map(Error::into_compile_error);
    errors.map(|error| quote!(#(#conditions)* #error)).collect()
}

fn conditions(attributes: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"))
}
