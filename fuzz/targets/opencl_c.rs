//! The reader behind `cl_program!` ends on any text, with no panic.

#![no_main]

// A proc-macro crate exports nothing but macros, so the reader is compiled in a second time.
#[path = "../../macros/src/program/opencl/mod.rs"]
#[allow(dead_code, unused_imports)]
mod opencl;

use libfuzzer_sys::Corpus;
use opencl::{Origin, Request};

libfuzzer_sys::fuzz_target!(|text: &str| -> Corpus {
    // It may include the seeds, but no other file of this machine.
    if text.contains("include") && text.contains('/') {
        return Corpus::Reject;
    }
    let request = Request {
        root: concat!(env!("CARGO_MANIFEST_DIR"), "/seeds/opencl_c").into(),
        origin: Origin::Inline { text: text.into(), file: "fuzzed.cl".into(), line: 1 },
        definitions: vec![("WIDTH".into(), "4".into()), ("TWICE(x)".into(), "2 * x".into())],
        include_folders: Vec::new(),
        structs: vec!["Particle".into()],
        has_kinds: true,
    };
    let _ = opencl::read(&request);
    Corpus::Keep
});
