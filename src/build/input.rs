//! A source and its options, checked for what would crash a driver.

use std::ffi::{CStr, CString};

use crate::error::problem::BuildProblem;
use crate::error::{Error, Result};

/// Options whose value may be the next word. With none, PoCL reads through a null pointer, and
/// other drivers take one of their own options for it.
const TAKE_A_VALUE: [&str; 7] = ["-D", "-I", "-U", "-x", "-include", "-imacros", "-isystem"];

/// The source and the options that the OpenCL compiler is given.
pub(super) struct Input<'a> {
    source: &'a str,
    options: CString,
}

impl<'a> Input<'a> {
    pub(super) fn new(source: &'a str, options: &str) -> Result<Self> {
        let bad_options = |log| Error::Build { problem: BuildProblem::Options, log };
        if let Some(last) = options.split_whitespace().next_back()
            && TAKE_A_VALUE.contains(&last)
        {
            return Err(bad_options(format!("the option `{last}` needs a value after it")));
        }
        let options = CString::new(format!("-cl-kernel-arg-info {options}").trim_end())
            .map_err(|_| bad_options("the options hold a NUL character".into()))?;
        if let Some((before, _)) = source.split_once('\0') {
            // In the form of a compiler's message, so that it gets the user's line number alike.
            let line = 1 + before.matches('\n').count();
            let log = format!("<kernel>:{line}:1: error: this line holds a NUL character");
            return Err(Error::Build { problem: BuildProblem::Source, log });
        }
        Ok(Self { source, options })
    }

    pub(super) fn source(&self) -> &'a str {
        self.source
    }

    pub(super) fn options(&self) -> &CStr {
        &self.options
    }
}
