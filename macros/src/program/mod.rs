//! `cl_program!`: [`parse`] the spec, [`read`] its source with [`opencl`], and [`expand`] both.

mod docs;
mod expand;
mod method;
mod names;
mod opencl;
mod parameter;
mod parse;
mod read;
mod rust_type;

use proc_macro2::TokenStream;

pub fn expand(input: TokenStream) -> TokenStream {
    let expand_one = |spec: &parse::Spec| match read::program(spec) {
        Ok(program) => expand::program(spec, program),
        Err(errors) => expand::failure(spec, errors),
    };
    match &syn::parse2::<parse::Specs>(input) {
        Ok(specs) => specs.0.iter().map(expand_one).collect(),
        Err(error) => error.to_compile_error(),
    }
}
