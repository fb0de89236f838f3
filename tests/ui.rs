//! Mistakes that must not compile, and their messages, which are those of Rust 1.95.
//!
//! After changing a message, run this with `TRYBUILD=overwrite` and read the diff.

use std::fs;
use std::path::Path;

#[test]
fn ui() {
    let cases = trybuild::TestCases::new();
    // With a passing case trybuild builds rather than checks, so const assertions fire too.
    cases.pass("ui-tests/pass/*.rs");
    for topic in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("ui-tests")).unwrap() {
        let topic = topic.unwrap().file_name();
        if topic != "pass" {
            cases.compile_fail(Path::new("ui-tests").join(topic).join("*.rs"));
        }
    }
}
