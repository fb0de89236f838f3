//! `cl_program!`: [`parse`] the spec, [`read`] its source with [`opencl`], and [`expand`] both.

mod docs;
mod expand;
mod method;
mod names;
mod opencl;
mod parameter;
mod parse;
mod read;

use proc_macro2::TokenStream;

pub fn expand(input: TokenStream) -> TokenStream {
    match syn::parse2::<parse::Specs>(input) {
        Ok(specs) => {
            specs.0.iter().map(|spec| expand::program(spec, read::program(spec))).collect()
        }
        Err(error) => error.into_compile_error(),
    }
}
