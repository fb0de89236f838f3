//! `cl_object!` expands any tokens to code or to an error, with no panic.

#![no_main]

extern crate proc_macro;

// A proc-macro crate exports nothing but macros, so this one is compiled in a second time.
#[path = "../../macros/src/library.rs"]
#[allow(dead_code)]
mod library;
#[path = "../../macros/src/object/mod.rs"]
mod object;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(tokens) = text.parse() {
        object::expand(tokens);
    }
});
