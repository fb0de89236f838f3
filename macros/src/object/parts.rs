//! A kind of several arrays. Its methods are a closed list: one more could collide with a user's.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Visibility;
use syn::ext::IdentExt;

use super::generated::{Form, Generated};
use super::spec::{Array, Part};
use super::{constructors, input, lending};
use crate::library;

pub fn items(kind: &Generated<'_>, parts: &[Part]) -> Vec<TokenStream> {
    let lib = library::path();
    let fields = parts.iter().map(|Part { name, repetition, array, .. }| {
        let Array { element, rank, .. } = array;
        let storage = if repetition.is_some() { quote!(Repeated) } else { quote!(Owned) };
        quote!(#name: #lib::__private::#storage<#element, #rank>)
    });
    let [shared, exclusive] =
        [Form::Shared, Form::Exclusive].map(|form| Loan::new(kind, parts, form));
    let methods = [shared.methods(), exclusive.methods(), whole_kind_methods(parts)];
    let (names, labels) = names_and_labels(parts);
    let mut items = vec![
        kind.definition(quote!(__scheduler: #lib::Scheduler, #(#fields),*)),
        kind.inherent(constructors::of_parts(kind.spec, parts), quote!(#(#methods)*)),
        kind.debug(
            quote!(#((#labels, &self.#names),)*),
            quote!(describe_parts),
            quote!(&self.__scheduler),
        ),
    ];
    items.extend(lending::impls(kind));
    items.extend([shared.definition(), shared.debug(), exclusive.definition(), exclusive.debug()]);
    items.extend(kind.spec.input.iter().flat_map(|name| input::items(kind, parts, name)));
    items
}

fn names_and_labels(parts: &[Part]) -> (Vec<&syn::Ident>, Vec<String>) {
    parts.iter().map(|part| (&part.name, part.name.unraw().to_string())).unzip()
}

fn whole_kind_methods(parts: &[Part]) -> TokenStream {
    let (lib, (names, _)) = (library::path(), names_and_labels(parts));
    let (result, done) = (quote!(#lib::Result<()>), quote!(::core::result::Result::Ok(())));
    quote! {
        /// Sets every byte of each of the object's arrays to zero, in the device's memory.
        pub fn clear(&mut self) -> #result {
            #(self.#names.clear()?;)*
            #done
        }

        /// Replaces the elements of each of the object's arrays with those of `source`. Unless all
        /// the shapes are equal it is an error, and nothing changes. No parameter is copied.
        pub fn copy_from(&mut self, source: &Self) -> #result {
            #(self.#names.check_same_shape(&source.#names)?;)*
            #(self.#names.copy_from(&source.#names)?;)*
            #done
        }

        /// The size in bytes of the buffers of all the object's arrays, padding included.
        pub fn size_in_bytes(&self) -> usize {
            #(self.#names.size_in_bytes())+*
        }

        /// The queue that the maps, fills and copies of the object's arrays go to.
        pub fn scheduler(&self) -> &#lib::Scheduler {
            &self.__scheduler
        }

        /// Sends the object's later work to another queue. A queue of another context is an error.
        pub fn set_scheduler(&mut self, scheduler: &#lib::Scheduler) -> #result {
            #lib::__private::check_same_context(&self.__scheduler, scheduler)?;
            #(self.#names.set_scheduler(scheduler)?;)*
            self.__scheduler = ::core::clone::Clone::clone(scheduler);
            #done
        }
    }
}

/// Generates the shared or the exclusive access to the arrays of a `cl_object!` type that has
/// several: a method for each, and the struct `XParts` or `XPartsMut` that borrows them all.
struct Loan<'a> {
    all: Generated<'a>,
    parts: &'a [Part],
    is_exclusive: bool,
}

impl<'a> Loan<'a> {
    fn new(kind: &Generated<'a>, parts: &'a [Part], form: Form) -> Self {
        let is_exclusive = form == Form::Exclusive;
        let name = format_ident!("{}Parts{}", kind.name, if is_exclusive { "Mut" } else { "" });
        Self { all: Generated { name, ..Generated::new(kind.spec, form) }, parts, is_exclusive }
    }

    /// The visibility of the type's first array, if none of its arrays is `pub`. A type that hides
    /// all its arrays also hides the struct and the method that lend them together.
    fn restriction(&self) -> Option<&Visibility> {
        let is_public = |part: &Part| matches!(part.visibility, Visibility::Public(_));
        (!self.parts.iter().any(is_public)).then(|| &self.parts[0].visibility)
    }

    fn sub_tensor(
        &self,
        Array { element, rank, .. }: &Array,
        lifetime: TokenStream,
    ) -> TokenStream {
        let lib = library::path();
        let name = if self.is_exclusive { quote!(SubTensorMut) } else { quote!(SubTensor) };
        quote!(#lib::#name<#lifetime, #element, #rank>)
    }

    /// The `mut` keyword and the `_mut` suffix of method names for exclusive access. Both are empty
    /// for shared access.
    fn spelling(&self) -> (TokenStream, &'static str) {
        if self.is_exclusive { (quote!(mut), "_mut") } else { (quote!(), "") }
    }

    fn methods(&self) -> TokenStream {
        let (mutability, suffix) = self.spelling();
        let purpose = if self.is_exclusive { "write" } else { "read" };
        let [parts, handle, get, all] =
            ["parts", "handle", "get", "all"].map(|name| format_ident!("{name}{suffix}"));
        let from = quote!(::core::convert::From::from);
        let (mut accessors, mut fields) = (Vec::new(), Vec::new());
        for part @ Part { attributes, visibility, name, repetition, array } in self.parts {
            let method = if self.is_exclusive { part.name_mut() } else { name.clone() };
            let view = self.sub_tensor(array, quote!('_));
            let doc = format!("\nThe part `{}`, to {purpose}.", name.unraw());
            let head = quote!(#(#attributes)* #[doc = #doc]);
            if let Some(index) = repetition.as_ref().map(|repetition| &repetition.index) {
                fields.push(quote!(#name: self.#name.#all()));
                accessors.push(quote! {
                    #head
                    /// Returns `None` if the index is out of range.
                    #visibility fn #method(&#mutability self, #index: usize) -> ::core::option::Option<#view> {
                        self.#name.#get(#index).map(#from)
                    }
                });
            } else {
                fields.push(quote!(#name: #from(self.#name.#handle())));
                accessors.push(quote! {
                    #head
                    #visibility fn #method(&#mutability self) -> #view {
                        #from(self.#name.#handle())
                    }
                });
            }
        }
        let (name, lent) = (&self.all.name, self.all.type_for(quote!('_)));
        let visibility = self.restriction().map_or(quote!(pub), |restricted| quote!(#restricted));
        let generics = self.all.marker().map(|_| quote!(__generics: ::core::marker::PhantomData));
        let doc = format!("All the parts at once, to {purpose}.");
        quote! {
            #(#accessors)*

            #[doc = #doc]
            #visibility fn #parts(&#mutability self) -> #lent {
                #name { #(#fields,)* #generics }
            }
        }
    }

    fn definition(&self) -> TokenStream {
        let Generated { spec, name, .. } = &self.all;
        let fields =
            self.parts.iter().map(|Part { attributes, visibility, name, repetition, array }| {
                let view = self.sub_tensor(array, quote!('p));
                let ty = if repetition.is_some() { quote!(::std::vec::Vec<#view>) } else { view };
                let doc = format!("The part `{}`.", name.unraw());
                let doc = attributes.is_empty().then(|| quote!(#[doc = #doc]));
                quote!(#doc #(#attributes)* #visibility #name: #ty,)
            });
        let marker = self.all.marker().map(|marker| quote!(__generics: #marker));
        let (visibility, generics) =
            (self.restriction().unwrap_or(&spec.visibility), self.all.assuming_elements());
        let (bounds, (_, suffix)) = (&generics.where_clause, self.spelling());
        let doc = format!("What [`{}::parts{suffix}`] lends.", spec.name);
        quote! {
            #[doc = #doc]
            #[allow(dead_code)]
            #[non_exhaustive]
            #visibility struct #name #generics #bounds { #(#fields)* #marker }
        }
    }

    fn debug(&self) -> TokenStream {
        self.all.debug_of_fields(self.parts.iter().map(|part| &part.name))
    }
}
