//! `cl_object!`: from specs to types.

mod check;
mod constructors;
mod expand;
mod formula;
mod methods;
mod parse;
mod spec;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::parse::{ParseStream, Parser};

use parse::Declaration;

pub fn expand(input: TokenStream) -> TokenStream {
    let mut output = TokenStream::new();
    let each_declaration = |input: ParseStream<'_>| {
        while !input.is_empty() {
            let declaration: Declaration = input.parse()?;
            output.extend(
                match declaration
                    .contents()
                    .and_then(|contents| check::spec(&declaration, contents))
                {
                    Ok(spec) => expand::kind(&spec),
                    Err(error) => stand_in(&declaration, &error),
                },
            );
        }
        Ok(())
    };
    if let Err(error) = each_declaration.parse2(input) {
        output.extend(error.into_compile_error());
    }
    output
}

/// Reports a mistake as the definition of the kind's name. The compiler is silent about every use
/// of a type that failed, so one mistake gives one error.
fn stand_in(declaration: &Declaration, error: &syn::Error) -> TokenStream {
    let Declaration { visibility, name, generics, .. } = declaration;
    let error = error.to_compile_error();
    let own = generics.params.iter();
    let allow = quote!(#[allow(dead_code, type_alias_bounds)]);
    if !declaration.looks_like_a_view() {
        return quote!(#allow #visibility type #name<#(#own),*> = #error;);
    }
    let (exclusive, own) = (format_ident!("{name}Mut"), quote!(#(#own),*));
    quote! {
        #allow #visibility type #name<'p, #own> = #error;
        #allow #visibility type #exclusive<'p, #own> = #error;
    }
}

#[cfg(test)]
mod tests {
    use proc_macro2::TokenTree;

    use super::*;

    fn words(tokens: TokenStream) -> Vec<String> {
        let words = |token| match token {
            TokenTree::Group(group) => words(group.stream()),
            TokenTree::Ident(word) => vec![word.to_string()],
            _ => Vec::new(),
        };
        tokens.into_iter().flat_map(words).collect()
    }

    /// `forbid(unsafe_code)` does not see into a procedural macro.
    #[test]
    fn no_sort_of_kind_expands_to_unsafe() {
        let words = words(expand(quote! {
            pub struct Owner<T: Element>(pub height: usize, width: u32) {
                element: T, size: [height, width * 2], padding: Padding::uniform(1), require: height > 0,
            }
            pub struct Named(pub row: usize) { element: u8, size: 4, parent: Owner<u8>, origin: [row, 0] }
            pub struct Any<const N: usize>(origin: [usize; P], shape: [usize; N]) {
                element: u8, rank: N, size: shape, parent: impl ClObject<P>, origin: origin,
            }
        }));
        let count = |wanted: &str| words.iter().filter(|word| *word == wanted).count();
        assert_eq!((count("struct"), count("compile_error")), (5, 0));
        assert_eq!(count("unsafe"), 0);
    }
}
