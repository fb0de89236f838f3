//! The helper that every check of a spec uses to return a compile error.

use quote::ToTokens;
use syn::{Error, Result};

pub fn refuse<T>(at: impl ToTokens, message: impl std::fmt::Display) -> Result<T> {
    Err(Error::new_spanned(at, message))
}
