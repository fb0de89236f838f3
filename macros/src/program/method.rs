//! Generates one kernel's method.

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;

use super::docs::markdown;
use super::expand::Scope;
use super::names::Names;
use super::opencl::{Kernel, Parameter};
use super::parameter::Argument;

pub struct Method {
    /// The `Signature` that the built kernel is checked against.
    pub signature: TokenStream,
    pub definition: TokenStream,
    /// The traits of its parameters.
    pub traits: TokenStream,
    /// The names of its parameters.
    pub bindings: Vec<Ident>,
}

impl Method {
    pub fn new(
        index: usize,
        kernel: &Kernel,
        parameters: &[Parameter],
        scope: &mut Scope<'_>,
    ) -> Self {
        let span = scope.span;
        let mut names = Names::new(parameters.iter().map(|parameter| &parameter.name));
        let launch = names.fresh("launch", span);
        let arguments: Vec<_> = (parameters.iter().enumerate())
            .map(|(position, each)| Argument::new(kernel, position, each, &mut names, scope))
            .collect();
        let docs = docs(kernel, parameters, &arguments, &launch);
        let generics = arguments.iter().flat_map(|argument| &argument.generics);
        let inputs = arguments.iter().map(|argument| &argument.input);
        let erased = arguments.iter().map(|argument| &argument.erased);
        let declared = arguments.iter().map(|argument| &argument.declared);

        let (lib, method) = (&scope.lib, scope.methods.fresh(&kernel.name, span));
        let (name, optional) = (&kernel.name, kernel.condition.is_some());
        Self {
            signature: quote_spanned! {span=>
                #lib::__private::Signature { name: #name, optional: #optional, parameters: &[#(#declared),*] }
            },
            definition: quote_spanned! {span=>
                #[doc = #docs]
                pub unsafe fn #method<#(#generics),*>(
                    &self,
                    #launch: impl ::core::convert::Into<#lib::Launch>,
                    #(#inputs),*
                ) -> #lib::Result<#lib::Event> {
                    unsafe { self.0.launch(#index, #launch.into(), &[#(#erased),*]) }
                }
            },
            traits: arguments.iter().map(|argument| argument.own_trait.clone()).collect(),
            bindings: arguments.into_iter().map(|each| each.name).chain([launch]).collect(),
        }
    }
}

fn docs(
    kernel: &Kernel,
    parameters: &[Parameter],
    arguments: &[Argument],
    launch: &Ident,
) -> String {
    let mut docs = markdown(&kernel.comment);
    if docs.is_empty() {
        docs = format!("Launches the kernel `{}`.", kernel.name);
    }
    docs += "\n\n| parameter | takes |\n|---|---|\n";
    docs += &format!("| `{launch}` | a shape of work-items, or a `Launch` |\n");
    for (parameter, argument) in parameters.iter().zip(arguments) {
        docs += &format!("| `{parameter}` | {} |\n", argument.takes);
    }
    if kernel.condition.is_some() {
        docs += "\nSome devices may lack this kernel: there, calling it is an error.\n";
    }
    docs + "\n# Safety\nWith these sizes and arguments the kernel has no undefined behaviour: see \
        `Kernel::launch`."
}
