//! Generates what a method needs for a parameter.
//!
//! Each has a trait, whose only job is to carry the message for a wrong argument. An object is
//! taken as `&mut (impl Trait + ?Sized)`, which reborrows and takes a `dyn ClObjectMut` too. Traits
//! are most of what a program costs to compile, so parameters that are declared alike share one.

use std::collections::HashMap;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote_spanned};

use super::expand::Scope;
use super::names::Names;
use super::opencl::{Parameter, Passing, Space};
use super::rust_type::{hint, rust_type, takes};

/// The distinct parameters of a program.
pub struct Parameters {
    /// Each one's position and trait, by its declaration.
    known: HashMap<String, (usize, Ident)>,
    trait_names: Names,
    pub traits: Vec<TokenStream>,
    /// The `Parameter`s that the built kernels are checked against.
    pub declared: Vec<TokenStream>,
}

/// One parameter of one method.
pub struct Argument {
    pub name: Ident,
    /// Its place in [`Parameters::declared`].
    pub index: usize,
    /// What it adds to the method's generics.
    pub generics: Vec<TokenStream>,
    pub ty: TokenStream,
    /// The expression that makes it an `Arg`.
    pub erased: TokenStream,
}

/// What a kernel does with an argument. Each has a trait of its name in the library.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Reads,
    Writes,
    Takes,
}

impl Use {
    fn of(parameter: &Parameter) -> Self {
        match parameter.passing {
            Passing::Value | Passing::Pointer(Space::Local) => Self::Takes,
            _ if parameter.writes => Self::Writes,
            _ => Self::Reads,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Reads => "Reads",
            Self::Writes => "Writes",
            Self::Takes => "Takes",
        }
    }

    fn library_trait(self, Scope { lib, span, .. }: &Scope<'_>) -> TokenStream {
        let name = Ident::new(self.name(), *span);
        quote_spanned!(*span=> #lib::__private::#name)
    }
}

impl Parameters {
    pub fn new(trait_names: Names) -> Self {
        Self { known: HashMap::new(), trait_names, traits: Vec::new(), declared: Vec::new() }
    }

    /// `names` are those of the method, with its parameters' own reserved.
    pub fn argument(
        &mut self,
        parameter: &Parameter,
        names: &mut Names,
        scope: &Scope<'_>,
    ) -> Argument {
        let Scope { lib, span, .. } = scope;
        let (index, own_trait) = self.find_or_add(parameter, scope);
        let mut generics = Vec::new();
        let element = rust_type(&parameter.element, scope).unwrap_or_else(|| {
            let any = names.fresh("AnyElement", *span);
            generics.push(quote_spanned!(*span=> #any: #lib::Element));
            any.into_token_stream()
        });
        let usage = Use::of(parameter);
        let mutability = (usage == Use::Writes).then(|| quote_spanned!(*span=> mut));
        let ty = match parameter.passing {
            Passing::Value => quote_spanned!(*span=> impl #own_trait<#element>),
            Passing::Pointer(Space::Local) => {
                quote_spanned!(*span=> impl #own_trait<#lib::Local<#element>>)
            }
            Passing::Pointer(_) => {
                let rank = names.fresh("ANY_RANK", *span);
                generics.push(quote_spanned!(*span=> const #rank: usize));
                quote_spanned!(*span=> &#mutability (impl #own_trait<#element, #rank> + ?::core::marker::Sized))
            }
            Passing::Tensor { rank } => {
                let rank = Literal::usize_unsuffixed(rank);
                quote_spanned!(*span=> &#mutability (impl #own_trait<#element, #rank> + ?::core::marker::Sized))
            }
        };
        let name = match parameter.name.as_str() {
            "" => names.fresh("unnamed", *span),
            written => names.reserved(written, *span),
        };
        let library_trait = usage.library_trait(scope);
        let erased = quote_spanned!(*span=> #library_trait::erase(#name));
        Argument { name, index, generics, ty, erased }
    }

    fn find_or_add(&mut self, parameter: &Parameter, scope: &Scope<'_>) -> (usize, Ident) {
        let add = || {
            let verb = Use::of(parameter).name().to_lowercase();
            let name = format!("kernel_{verb}_{}", parameter.name);
            let name = self.trait_names.fresh(&name, scope.span);
            self.traits.push(own_trait(&name, parameter, scope));
            self.declared.push(declared(parameter, scope));
            (self.declared.len() - 1, name)
        };
        self.known.entry(parameter.to_string()).or_insert_with(add).clone()
    }
}

fn own_trait(name: &Ident, parameter: &Parameter, scope: &Scope<'_>) -> TokenStream {
    let (usage, span) = (Use::of(parameter), scope.span);
    let library_trait = usage.library_trait(scope);
    let (definition, implementation) = match usage {
        Use::Takes => (
            quote_spanned!(span=> #name<T>: #library_trait),
            quote_spanned!(span=> <T: #library_trait> #name<T> for T),
        ),
        Use::Reads | Use::Writes => (
            quote_spanned!(span=> #name<T, const N: usize>: #library_trait<T, N>),
            quote_spanned!(span=> <O: #library_trait<T, N> + ?::core::marker::Sized, T, const N: usize> #name<T, N> for O),
        ),
    };
    let message = format!("the kernel's parameter `{parameter}` cannot take `{{Self}}`");
    let (label, note) = (format!("expected {}", takes(parameter)), hint(parameter).into_iter());
    quote_spanned! {span=>
        #[diagnostic::on_unimplemented(message = #message, label = #label #(, note = #note)*)]
        pub trait #definition {}
        #[diagnostic::do_not_recommend]
        impl #implementation {}
    }
}

fn declared(parameter: &Parameter, Scope { lib, span, .. }: &Scope<'_>) -> TokenStream {
    let (name, element) = (&parameter.name, parameter.element.to_string());
    let (passing, writes) = match parameter.passing {
        Passing::Value => (quote_spanned!(*span=> Value), false),
        Passing::Pointer(Space::Local) => (quote_spanned!(*span=> Local), false),
        Passing::Pointer(_) => (quote_spanned!(*span=> Pointer), parameter.writes),
        Passing::Tensor { rank } => {
            (quote_spanned!(*span=> Tensor { rank: #rank }), parameter.writes)
        }
    };
    quote_spanned! {*span=>
        #lib::__private::Parameter {
            name: #name,
            passing: #lib::__private::Passing::#passing,
            element: #element,
            writes: #writes,
        }
    }
}
