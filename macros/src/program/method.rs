//! Generates one kernel's method.

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;
use syn::ext::IdentExt;

use super::docs::markdown;
use super::expand::Scope;
use super::names::Names;
use super::opencl::{Kernel, Parameter};
use super::parameter::Parameters;
use super::rust_type::takes;

pub struct Method {
    /// The `Signature` that the built kernel is checked against.
    pub signature: TokenStream,
    pub definition: TokenStream,
    /// The names of its parameters.
    pub bindings: Vec<Ident>,
}

impl Method {
    /// The method `name`, for the `index`th kernel.
    pub fn new(
        name: &Ident,
        index: usize,
        (kernel, parameters): &(Kernel, Vec<Parameter>),
        shared: &mut Parameters,
        scope: &Scope<'_>,
    ) -> Self {
        let Scope { lib, span, .. } = scope;
        let mut names = Names::new(parameters.iter().map(|parameter| &parameter.name));
        let launch = names.fresh("launch", *span);
        let arguments: Vec<_> =
            parameters.iter().map(|each| shared.argument(each, &mut names, scope)).collect();
        let generics = arguments.iter().flat_map(|argument| &argument.generics);
        let inputs = arguments.iter().map(|argument| &argument.name);
        let types = arguments.iter().map(|argument| &argument.ty);
        let erased = arguments.iter().map(|argument| &argument.erased);
        let indices = arguments.iter().map(|argument| argument.index);

        let (c_name, optional) = (&kernel.name, kernel.condition.is_some());
        let docs = docs(kernel, parameters, &launch);
        Self {
            signature: quote_spanned! {*span=>
                #lib::__private::Signature { name: #c_name, optional: #optional, parameters: &[#(#indices),*] }
            },
            definition: quote_spanned! {*span=>
                #[doc = #docs]
                pub unsafe fn #name<#(#generics),*>(
                    &self,
                    #launch: impl ::core::convert::Into<#lib::Launch>,
                    #(#inputs: #types),*
                ) -> #lib::Result<#lib::Event> {
                    unsafe { self.0.launch(#index, #launch, [#(#erased),*]) }
                }
            },
            bindings: arguments.into_iter().map(|each| each.name).chain([launch]).collect(),
        }
    }
}

fn docs(kernel: &Kernel, parameters: &[Parameter], launch: &Ident) -> String {
    let mut docs = markdown(&kernel.comment);
    if docs.is_empty() {
        docs = format!("Launches the kernel `{}`.", kernel.name);
    }
    docs += "\n\n| parameter | takes |\n|---|---|\n";
    docs += &format!("| `{}` | a shape of work-items, or a `Launch` |\n", launch.unraw());
    for parameter in parameters {
        docs += &format!("| `{parameter}` | {} |\n", takes(parameter));
    }
    if kernel.condition.is_some() {
        docs += "\nSome devices may lack this kernel: there, calling it is an error.\n";
    }
    docs + "\n# Safety\nWith these sizes and arguments the kernel has no undefined behaviour: see \
        `Kernel::launch`."
}
