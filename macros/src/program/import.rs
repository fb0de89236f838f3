//! Generates the Rust structs of `import:`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;
use syn::ext::IdentExt;

use super::names::Names;
use super::opencl::{Body, Field, subscripts};
use super::rust_type::rust_type;
use super::scope::Scope;
use super::structs::{Known, Structs};

/// Generates the definition and the trait impls of each imported struct.
pub fn all(structs: &Structs, scope: &Scope<'_>) -> Vec<TokenStream> {
    structs.imports().flat_map(|(known, body)| one(known, body, structs, scope)).collect()
}

fn one(known: &Known, body: &Body, structs: &Structs, scope: &Scope<'_>) -> [TokenStream; 2] {
    let (Scope { spec, lib, .. }, Known { name, path, .. }) = (scope, known);
    let span = Span::call_site().located_at(known.span);
    let mut names = Names::new(body.fields.iter().map(|field| &field.name));
    let (mut declarations, mut end) = (Vec::new(), 0);
    let (mut fields, mut types) = (Vec::new(), Vec::new());
    for field in &body.fields {
        declarations.extend(padding(field.offset - end, &mut names, span));
        let (member, ty) = (names.reserved(&field.name, span), field_type(field, structs, scope));
        let docs = format!("`{} {}{}`", field.base, field.name, subscripts(&field.lengths));
        declarations.push(quote_spanned!(span=> #[doc = #docs] pub #member: #ty));
        fields.push(member);
        types.push(ty);
        end = field.offset + field.size;
    }
    declarations.extend(padding(body.size - end, &mut names, span));

    let visibility = &spec.visibility;
    let docs = format!("The struct `{name}` of [`{}`]'s source.", spec.name);
    let definition = quote_spanned! {span=>
        #[doc = #docs]
        #[derive(::core::clone::Clone, ::core::marker::Copy, #lib::Element)]
        #[repr(C)]
        #[allow(non_camel_case_types, non_snake_case, dead_code)]
        #visibility struct #path { #(#declarations),* }
    };
    [definition, standard_traits(known, &fields, &types, scope)]
}

/// A field that fills a gap of `bytes` in the C struct, as an element may have no implicit padding.
/// `None` if there is no gap.
fn padding(bytes: usize, names: &mut Names, span: Span) -> Option<TokenStream> {
    let name = (bytes > 0).then(|| names.fresh("_padding", span))?;
    Some(quote_spanned! {span=>
        /// Bytes that C leaves unused.
        pub #name: [::core::primitive::u8; #bytes]
    })
}

fn field_type(field: &Field, structs: &Structs, scope: &Scope<'_>) -> TokenStream {
    let (size, span) = (field.size, scope.span);
    if field.is_misaligned {
        return quote_spanned!(span=> [::core::primitive::u8; #size]);
    }
    let item = rust_type(&field.base, structs, scope).expect("an import brings its inner structs");
    field.lengths.iter().rfold(item, |item, length| quote_spanned!(span=> [#item; #length]))
}

/// Generates `Default`, `PartialEq` and `Debug` for an imported struct. Derived ones would look at
/// the padding, and `Default` would refuse a long array. The bounds have `for<'any>` so that it is
/// no error if a user's struct inside lacks the trait.
fn standard_traits(
    known: &Known,
    fields: &[Ident],
    types: &[TokenStream],
    scope: &Scope<'_>,
) -> TokenStream {
    let (Scope { lib, span, .. }, Known { name, path, .. }) = (scope, known);
    let labels = fields.iter().map(|field| field.unraw().to_string());
    quote_spanned! {*span=>
        const _: () = {
            #[allow(unused_imports)]
            use #lib::__private::hides_constant as other;

            impl ::core::default::Default for #path {
                fn default() -> Self {
                    #lib::__private::Zeroable::zeroed()
                }
            }

            impl ::core::cmp::PartialEq for #path where #(for<'any> #types: ::core::cmp::PartialEq),* {
                fn eq(&self, other: &Self) -> ::core::primitive::bool {
                    #(self.#fields == other.#fields)&&*
                }
            }

            impl ::core::fmt::Debug for #path where #(for<'any> #types: ::core::fmt::Debug),* {
                fn fmt(&self, other: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    other.debug_struct(#name)#(.field(#labels, &self.#fields))*.finish()
                }
            }
        };
    }
}
