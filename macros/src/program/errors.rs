//! Compile errors that several stages raise.

use std::collections::BTreeSet;

use syn::{Error, Ident, Result};

/// Fails at the first name that occurs twice. `verb` is what the `cl_program!` declaration does
/// with it, such as "listed".
pub fn refuse_repeats<'a>(names: impl IntoIterator<Item = &'a Ident>, verb: &str) -> Result<()> {
    let mut seen = BTreeSet::new();
    match names.into_iter().find(|name| !seen.insert(*name)) {
        Some(name) => Err(Error::new(name.span(), format!("`{name}` is {verb} twice: remove one"))),
        None => Ok(()),
    }
}

/// Fails with every one of `errors`, if there is any.
pub fn fail_with_all(errors: impl IntoIterator<Item = Error>) -> Result<()> {
    let all = errors.into_iter().reduce(|mut all, error| {
        all.combine(error);
        all
    });
    all.map_or(Ok(()), Err)
}
