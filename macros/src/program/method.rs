//! Generates one kernel's method.

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;
use syn::ext::IdentExt;

use super::advice::takes;
use super::docs::markdown;
use super::merge::Kernel;
use super::names::Names;
use super::opencl::Passing;
use super::parameter::Parameters;
use super::scope::Scope;

pub struct Method {
    pub definition: TokenStream,
    /// The names of the method's parameters.
    pub bindings: Vec<Ident>,
}

impl Method {
    /// Generates the method `name`, which launches the program's `index`th kernel.
    pub fn new(
        name: &Ident,
        index: usize,
        kernel: &Kernel,
        shared: &mut Parameters,
        scope: &Scope<'_>,
    ) -> Self {
        let (Scope { spec, lib, span }, parameters) = (scope, &kernel.parameters);
        let own_generics = spec.generics.iter().map(|generic| generic.name.to_string());
        let written = parameters.iter().map(|each| each.declared.name.clone());
        let mut names = Names::new(written.chain(own_generics));
        let launch = names.fresh("launch", *span);
        let arguments: Vec<_> =
            parameters.iter().map(|each| shared.argument(each, &mut names, scope)).collect();
        let generics = arguments.iter().flat_map(|argument| &argument.generics);
        let bounds = arguments.iter().flat_map(|argument| &argument.bound);
        let inputs = arguments.iter().map(|argument| &argument.name);
        let types = arguments.iter().map(|argument| &argument.ty);
        let erased = arguments.iter().map(|argument| &argument.erased);
        // A kind makes as many arguments as it has parts and parameters.
        let is_kind = parameters.iter().map(|each| each.declared.passing == Passing::Kind);
        let erased = if is_kind.clone().any(|is_kind| is_kind) {
            let erased = erased.zip(is_kind).map(|(erased, is_kind)| match is_kind {
                true => erased.clone(),
                false => quote_spanned!(*span=> [#erased]),
            });
            quote_spanned!(*span=> #lib::__private::Lent::default()#(.and(#erased))*)
        } else {
            quote_spanned!(*span=> [#(#erased),*])
        };

        let docs = docs(kernel, &launch);
        Self {
            definition: quote_spanned! {*span=>
                #[doc = #docs]
                pub unsafe fn #name<#(#generics),*>(
                    &self,
                    #launch: impl ::core::convert::Into<#lib::Launch>,
                    #(#inputs: #types),*
                ) -> #lib::Result<#lib::Event> where #(#bounds),* {
                    unsafe { self.0.launch(#index, #launch, #erased) }
                }
            },
            bindings: arguments.into_iter().map(|each| each.name).chain([launch]).collect(),
        }
    }
}

fn docs(kernel: &Kernel, launch: &Ident) -> String {
    let mut docs = markdown(&kernel.comment);
    if docs.is_empty() {
        docs = format!("Launches the kernel `{}`.", kernel.name);
    }
    docs += "\n\n| parameter | takes |\n|---|---|\n";
    docs += &format!("| `{}` | a shape of work-items, or a `Launch` |\n", launch.unraw());
    for parameter in &kernel.parameters {
        docs += &format!("| `{}` | {} |\n", parameter.declared, takes(parameter));
    }
    if kernel.is_optional {
        docs += "\nSome builds may lack this kernel: there, calling it is an error.\n";
    }
    docs + "\n# Safety\nWith these sizes and arguments the kernel has no undefined behaviour: see \
        `Kernel::launch`."
}
