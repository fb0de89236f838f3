//! `cl_program!` and `derive(Element)` expand any tokens to code or to an error, with no panic.
//!
//! An input is the macro's tokens, a line of `%%`, and OpenCL C, which takes the place of `SOURCE`.

#![no_main]

extern crate proc_macro;

// A proc-macro crate exports nothing but macros, so these are compiled in a second time.
#[path = "../../macros/src/element/mod.rs"]
mod element;
#[path = "../../macros/src/library.rs"]
mod library;
#[path = "../../macros/src/program/mod.rs"]
mod program;

use libfuzzer_sys::Corpus;
use proc_macro2::TokenStream;

libfuzzer_sys::fuzz_target!(|text: &str| -> Corpus {
    let (tokens, source) = text.split_once("\n%%\n").unwrap_or((text, ""));
    // It may name no file outside the project.
    if tokens.contains(['/', '\\']) || (text.contains("include") && text.contains('/')) {
        return Corpus::Reject;
    }
    if let Ok(tokens) = tokens.replace("SOURCE", &format!("{source:?}")).parse::<TokenStream>() {
        let _ = element::expand(tokens.clone());
        program::expand(tokens);
    }
    Corpus::Keep
});
