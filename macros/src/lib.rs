//! The procedural macros of `cltensor`. Use them through that crate, which documents them.

mod also_for;
mod element;
mod library;
mod object;
mod program;

use proc_macro::TokenStream;

#[expect(missing_docs, reason = "documented where `cltensor` re-exports it")]
#[proc_macro]
pub fn cl_object(input: TokenStream) -> TokenStream {
    object::expand(input.into()).into()
}

#[expect(missing_docs, reason = "documented where `cltensor` re-exports it")]
#[proc_macro]
pub fn cl_program(input: TokenStream) -> TokenStream {
    program::expand(input.into()).into()
}

#[expect(missing_docs, reason = "documented where `cltensor` re-exports it")]
#[proc_macro_derive(Element)]
pub fn derive_element(input: TokenStream) -> TokenStream {
    element::expand(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// For `cltensor`'s own use: repeats an `impl` block for other types, as in
/// `#[also_for(SubTensor<'_>, SubTensorMut<'_>)] impl<T, const N: usize> Tensor<T, N> { … }`.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn also_for(others: TokenStream, item: TokenStream) -> TokenStream {
    also_for::expand(others.into(), item.into())
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
