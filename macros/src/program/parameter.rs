//! Generates what a method needs for a parameter.
//!
//! Each parameter has a trait, whose only job is to carry the message for a wrong argument. An
//! object is taken as `&mut (impl Trait + ?Sized)`, which reborrows and takes a `dyn ClObjectMut`
//! too. Traits are most of what a program costs to compile, so parameters that are declared alike
//! share one.

use std::collections::HashMap;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote_spanned};

use super::advice::{hint, takes};
use super::merge::{Element, Parameter};
use super::names::Names;
use super::opencl::{ImageForm, Passing, Space, Type};
use super::scope::Scope;

/// The distinct parameters of a program.
pub struct Parameters {
    /// The name of each parameter's trait, keyed by the parameter's declaration.
    known: HashMap<String, Ident>,
    trait_names: Names,
    pub traits: Vec<TokenStream>,
    /// For each kernel parameter whose element type depends indirectly on the program's generics
    /// (through `Varies`), that type for each choice of them.
    pub varying: Vec<Vec<TokenStream>>,
}

/// One parameter of one method.
pub struct Argument {
    pub name: Ident,
    /// The generic parameters that this argument adds to the method.
    pub generics: Vec<TokenStream>,
    /// The bound that this argument adds to the method's `where` clause.
    pub bound: Option<TokenStream>,
    pub ty: TokenStream,
    /// The expression that converts the argument to an `Arg`, or to several for a `cl_object!`
    /// object that is passed whole.
    pub erased: TokenStream,
}

/// What a kernel does with an argument. The library has a trait named after each variant.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Use {
    Reads,
    Writes,
    ReadsKind,
    WritesKind,
    ReadsImage,
    WritesImage,
    Takes,
}

impl Use {
    fn of(Parameter { declared, .. }: &Parameter) -> Self {
        let [reads, writes] = match (declared.passing, &declared.element) {
            (_, Type::Image { form: ImageForm::Buffer, .. }) => [Self::Reads, Self::Writes],
            (_, Type::Image { .. }) => [Self::ReadsImage, Self::WritesImage],
            (Passing::Value | Passing::Pointer(Space::Local), _) => return Self::Takes,
            (Passing::Kind, _) => [Self::ReadsKind, Self::WritesKind],
            (Passing::Pointer(_) | Passing::Tensor { .. }, _) => [Self::Reads, Self::Writes],
        };
        if declared.writes { writes } else { reads }
    }

    fn library_trait(self, Scope { lib, span, .. }: &Scope<'_>) -> TokenStream {
        let name = Ident::new(&format!("{self:?}"), *span);
        quote_spanned!(*span=> #lib::__private::#name)
    }
}

impl Parameters {
    pub fn new(trait_names: Names) -> Self {
        Self { known: HashMap::new(), trait_names, traits: Vec::new(), varying: Vec::new() }
    }

    /// Generates the method's argument for one kernel parameter. `names` are the identifiers in the
    /// method's scope, with the kernel's parameter names reserved.
    pub fn argument(
        &mut self,
        parameter: &Parameter,
        names: &mut Names,
        scope: &Scope<'_>,
    ) -> Argument {
        let (Scope { lib, span, .. }, declared) = (scope, &parameter.declared);
        let (own_trait, usage) = (self.trait_of(parameter, scope), Use::of(parameter));
        let (mut generics, mut bound) = (Vec::new(), None);
        let element = match &parameter.element {
            Element::Fixed(element) | Element::Generic(element) => element.clone(),
            Element::Any => {
                let any = names.fresh("AnyElement", *span);
                generics.push(quote_spanned!(*span=> #any: #lib::Element));
                any.into_token_stream()
            }
            Element::Varying(elements) => {
                let index = Literal::usize_unsuffixed(self.varying.len());
                self.varying.push(elements.clone());
                bound = Some(quote_spanned!(*span=> Self: #lib::__private::Varies<#index>));
                quote_spanned!(*span=> <Self as #lib::__private::Varies<#index>>::Element)
            }
        };
        let wanted = match (declared.passing, &declared.element) {
            (Passing::Tensor { rank }, _)
            | (_, &Type::Image { form: ImageForm::Rank(rank), .. }) => {
                let rank = Literal::usize_unsuffixed(rank);
                quote_spanned!(*span=> #element, #rank)
            }
            (Passing::Kind, _) => quote_spanned!(*span=> fn(#element)),
            (Passing::Pointer(Space::Local), _) => quote_spanned!(*span=> #lib::Local<#element>),
            (Passing::Pointer(_), _) | (_, Type::Image { form: ImageForm::Buffer, .. }) => {
                let rank = names.fresh("ANY_RANK", *span);
                generics.push(quote_spanned!(*span=> const #rank: usize));
                quote_spanned!(*span=> #element, #rank)
            }
            (Passing::Value, _) => element,
        };
        let mutability = declared.writes.then(|| quote_spanned!(*span=> mut));
        let ty = match usage {
            Use::Takes => quote_spanned!(*span=> impl #own_trait<#wanted>),
            _ => {
                quote_spanned!(*span=> &#mutability (impl #own_trait<#wanted> + ?::core::marker::Sized))
            }
        };
        let name = match declared.name.as_str() {
            "" => names.fresh("unnamed", *span),
            written => names.reserved(written, *span),
        };
        let library_trait = usage.library_trait(scope);
        let erased = quote_spanned!(*span=> #library_trait::erase(#name));
        Argument { name, generics, bound, ty, erased }
    }

    fn trait_of(&mut self, parameter: &Parameter, scope: &Scope<'_>) -> Ident {
        let add = || {
            let verb = match Use::of(parameter) {
                Use::Takes => "takes",
                _ if parameter.declared.writes => "writes",
                _ => "reads",
            };
            let name = format!("kernel_{verb}_{}", parameter.declared.name);
            let name = self.trait_names.fresh(&name, scope.span);
            self.traits.push(own_trait(&name, parameter, scope));
            name
        };
        let key = format!("{} {}", parameter.declared, parameter.in_words);
        self.known.entry(key).or_insert_with(add).clone()
    }
}

fn own_trait(name: &Ident, parameter: &Parameter, scope: &Scope<'_>) -> TokenStream {
    let (usage, span) = (Use::of(parameter), scope.span);
    let library_trait = usage.library_trait(scope);
    let maybe_sized = quote_spanned!(span=> ?::core::marker::Sized);
    let (definition, implementation) = match usage {
        Use::Takes => (
            quote_spanned!(span=> #name<T>: #library_trait),
            quote_spanned!(span=> <T: #library_trait> #name<T> for T),
        ),
        Use::ReadsKind | Use::WritesKind => (
            quote_spanned!(span=> #name<K>: #library_trait<K>),
            quote_spanned!(span=> <O: #library_trait<K>, K> #name<K> for O),
        ),
        Use::Reads | Use::Writes | Use::ReadsImage | Use::WritesImage => {
            let how = how_elements_match(parameter, scope);
            (
                quote_spanned!(span=> #name<T, const N: usize>: #library_trait<T, N, #how>),
                quote_spanned!(span=> <O: #library_trait<T, N, #how> + #maybe_sized, T, const N: usize> #name<T, N> for O),
            )
        }
    };
    let declared = &parameter.declared;
    let message = format!("the kernel's parameter `{declared}` cannot take `{{Self}}`");
    let (label, note) = (format!("expected {}", takes(parameter)), hint(parameter).into_iter());
    quote_spanned! {span=>
        #[diagnostic::on_unimplemented(message = #message, label = #label #(, note = #note)*)]
        pub trait #definition {}
        #[diagnostic::do_not_recommend]
        impl #implementation {}
    }
}

/// The last type argument of the library's `Reads` and `Writes`, which says how an object's element
/// must match the parameter's. `None` for the default.
fn how_elements_match(parameter: &Parameter, scope: &Scope<'_>) -> Option<TokenStream> {
    let Scope { lib, span, .. } = scope;
    match (&parameter.element, parameter.declared.lengths.last()) {
        _ if matches!(parameter.declared.element, Type::Image { form: ImageForm::Buffer, .. }) => {
            Some(quote_spanned!(*span=> #lib::__private::AsTexel))
        }
        (_, Some(length)) => Some(quote_spanned!(*span=> #lib::__private::InRowsOf<#length>)),
        (Element::Generic(_), None) => Some(quote_spanned!(*span=> #lib::__private::Exactly)),
        _ => None,
    }
}
