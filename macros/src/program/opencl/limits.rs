//! The limits on what is read. docs/kernels.md states them too.

use super::location::Location;
use super::problem::Problem;

/// The most bytes in a file, and in a program with its includes.
pub const SOURCE_BYTES: usize = 8 << 20;
/// The deepest nesting of included files.
pub const INCLUDE_DEPTH: usize = 64;
/// The most `#include` lines that are followed in one program.
pub const INCLUDES: usize = 10_000;
/// The deepest nesting of `#if`s, of expressions, of macro calls in each other's arguments, and of
/// types.
pub const NESTING: usize = 128;
/// The most fields in a struct that Rust sees, counting those of the structs inside it.
pub const FIELDS: usize = 4096;
/// The most bytes in a struct that Rust sees.
pub const STRUCT_BYTES: usize = 1 << 30;
/// The most tokens that one program's macros may produce.
pub const EXPANSION: usize = 2_000_000;

/// How many tokens a program's macros have produced so far, of the [`EXPANSION`] allowed.
#[derive(Default)]
pub struct Budget(usize);

impl Budget {
    pub fn spend(&mut self, tokens: usize, at: &Location) -> Result<(), Problem> {
        self.0 += tokens;
        if self.0 > EXPANSION {
            return Err(at.problem(
                format!("macros expand to more than the limit of {EXPANSION} tokens"),
                "look for a macro that multiplies itself here, or split the program",
            ));
        }
        Ok(())
    }
}

pub fn check_nesting(depth: usize, what: &str, at: &Location) -> Result<(), Problem> {
    if depth > NESTING {
        let cause = format!("{what} are nested deeper than the limit of {NESTING}");
        return Err(at.problem(cause, "flatten them"));
    }
    Ok(())
}
