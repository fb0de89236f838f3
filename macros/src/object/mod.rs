//! `cl_object!`: from specs to types.

mod check;
mod constructors;
mod expand;
mod formula;
mod generated;
mod input;
mod lending;
mod methods;
mod nesting;
mod parse;
mod parts;
mod source_text;
mod spec;

use proc_macro2::TokenStream;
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
                    // After a macro's error, the compiler does not report uses of the types that it
                    // would have defined, so no stub is needed.
                    Err(error) => error.into_compile_error(),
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

#[cfg(test)]
mod tests {
    use proc_macro2::TokenTree;
    use quote::quote;

    use super::*;

    fn words(tokens: TokenStream) -> Vec<String> {
        let words = |token| match token {
            TokenTree::Group(group) => words(group.stream()),
            TokenTree::Ident(word) => vec![word.to_string()],
            _ => Vec::new(),
        };
        tokens.into_iter().flat_map(words).collect()
    }

    /// A user's `forbid(unsafe_code)` does not check a procedural macro's output, so this test
    /// does.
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
            pub struct Nested { element: u8, size: 2, parent: Named<'_>, origin: 1 }
            pub struct Several(pub mut gain: f32) {
                parts: { one: { element: u8, size: 1 }, many[index < 2]: { element: f32, size: index } },
                input: SeveralInput,
            }
        }));
        let count = |wanted: &str| words.iter().filter(|word| *word == wanted).count();
        assert_eq!((count("struct"), count("compile_error")), (11, 0));
        assert_eq!(count("unsafe"), 0);
    }
}
