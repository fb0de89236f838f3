//! `#[derive(Element)]`.

pub mod c_names;
mod check;
mod expand;

use proc_macro2::TokenStream;
use syn::{DeriveInput, Result};

pub fn expand(input: TokenStream) -> Result<TokenStream> {
    let input: DeriveInput = syn::parse2(input)?;
    Ok(expand::element(&input.ident, check::fields(&input)?))
}
