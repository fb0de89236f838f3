//! What can go wrong with a model file, before its path is known.

use std::io;
use std::path::Path;

use super::{MAX_FILE_SIZE, MAX_NESTING};
use crate::error::Error;

#[derive(Debug, thiserror::Error)]
pub(super) enum Problem {
    #[error(transparent)]
    Io(#[from] io::Error),

    #[error(transparent)]
    Device(#[from] Error),

    #[error("a model file is at most {} MiB, and this one is larger", MAX_FILE_SIZE >> 20)]
    TooLarge,

    #[error("a model file nests at most {MAX_NESTING} levels, and this one nests more")]
    TooDeep,

    #[error(
        "line {line}{}: {reason}",
        after.map(|field| format!(", in or after `{field}`")).unwrap_or_default()
    )]
    Syntax { line: usize, after: Option<&'static str>, reason: String },

    #[error("`{field}` {reason}")]
    Field { field: &'static str, reason: String },

    #[error("the name must end in .yml, .yaml or .xml")]
    Extension,
}

impl Problem {
    pub(super) fn at(self, path: &Path) -> Error {
        let field = match self {
            Self::Io(cause) => return Error::io(path, cause),
            Self::Device(error) => return error,
            Self::Field { field, .. } => Some(field),
            _ => None,
        };
        Error::Model { path: path.into(), field, reason: self.to_string() }
    }
}
