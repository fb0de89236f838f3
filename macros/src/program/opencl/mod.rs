//! Reads the kernels' signatures from OpenCL C, with no driver. Nothing here knows about Rust
//! syntax, or refers to anything outside this folder.
//!
//! Text goes through [`lexer`], [`preprocessor`] and [`declarations`]. A condition that only the
//! device can decide is never decided here: all its branches are read, and whatever they disagree
//! on becomes a [`token::Kind::Doubt`], which is an error only if a signature needs it.

mod branches;
mod condition;
mod declarations;
mod declarator;
mod definition;
mod device;
mod embedded;
mod expander;
mod files;
mod lexer;
mod limits;
mod location;
mod macros;
mod preprocessor;
mod problem;
mod record;
mod request;
mod scope;
mod signature;
#[cfg(test)]
mod tests;
mod token;
mod types;

use std::path::PathBuf;

pub use problem::Problem;
pub use request::{Origin, Request};
pub use scope::Scope;
pub use signature::{Kernel, Parameter, Passing, Selection};
pub use types::{Body, Field, ImageForm, Record, Space, Type, subscripts};

/// The result of reading a program: its kernels and types, and the text to build.
pub struct Reading {
    /// The text for the driver, with definitions and included files in it.
    pub source: String,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    pub kernels: Vec<Kernel>,
    /// The types that the program declares.
    pub scope: Scope,
}

/// Reads a program. A problem that concerns one kernel alone is in that [`Kernel`].
pub fn read(request: &Request) -> Result<Reading, Problem> {
    let output = preprocessor::run(request)?;
    let (kernels, scope) = declarations::read(output.tokens, &request.structs)?;
    Ok(Reading { source: output.source, files: output.files, kernels, scope })
}
