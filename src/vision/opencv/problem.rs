//! What can go wrong with a model file, before its path is known.

use std::io;
use std::path::Path;

use crate::error::Error;
use crate::error::abridge::abridge;

pub(super) const MAX_FILE_SIZE: u64 = 64 << 20;
pub(super) const MAX_NESTING: usize = 16;

#[derive(Debug, thiserror::Error)]
pub(super) enum Problem {
    #[error(transparent)]
    Io(#[from] io::Error),

    #[error(transparent)]
    Device(#[from] Error),

    #[error("a model file is at most {} MiB once inflated, and this one is larger", MAX_FILE_SIZE >> 20)]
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

    #[error("its gzip data is damaged: {0}")]
    Gzip(io::Error),

    #[error("it holds no HOG model, which is what OpenCV's `HOGDescriptor::save` writes")]
    NoModel,

    #[error(
        "it is an SVM, not a HOG model: give a linear SVM's weights, then its bias, to \
         `setSVMDetector` of the `HOGDescriptor` that it was trained with, and save that"
    )]
    Svm,

    #[error(
        "it is a cascade classifier, not a HOG model: only OpenCV's `CascadeClassifier` runs it"
    )]
    Cascade,

    #[error(
        "it is a list of numbers without the sizes that a HOG model has: if they are weights, give \
         them to `setSVMDetector` of the `HOGDescriptor` that they were trained with, and save that"
    )]
    BareWeights,

    #[error("the name must end in .yml, .yaml or .xml, with or without .gz after it")]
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
        Error::Model { path: path.into(), field, reason: abridge(&self.to_string()) }
    }
}
