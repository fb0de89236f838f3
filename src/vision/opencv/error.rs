//! What can go wrong with a model file.

use std::io;
use std::path::{Path, PathBuf};

use super::{MAX_FILE_SIZE, MAX_NESTING};

/// Why a model file could not be loaded or saved.
///
/// ```
/// use cltensor::Hog;
/// use cltensor::vision::ModelProblem;
///
/// let error = Hog::load_opencv("no-such-model.yml").unwrap_err();
/// assert!(matches!(error.problem(), ModelProblem::Io(_)));
/// ```
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct ModelError {
    pub(super) path: PathBuf,
    pub(super) problem: Box<ModelProblem>,
}

impl ModelError {
    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What went wrong with it.
    pub fn problem(&self) -> &ModelProblem {
        &self.problem
    }
}

/// The cause of a [`ModelError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ModelProblem {
    /// The file could not be read or written.
    #[error(transparent)]
    Io(#[from] io::Error),

    /// The file is, or would be, past 64 MiB.
    #[error("a model file is at most {} MiB, and this one is larger", MAX_FILE_SIZE >> 20)]
    TooLarge,

    /// The file nests more than 16 levels.
    #[error("a model file nests at most {MAX_NESTING} levels, and this one nests more")]
    TooDeep,

    /// The file is not well-formed YAML or XML.
    #[error("line {line}{}: {reason}", after.map(|field| format!(", in or after `{field}`")).unwrap_or_default())]
    #[non_exhaustive]
    Syntax {
        /// Where reading stopped, counting from 1.
        line: usize,
        /// The last field that began before that.
        after: Option<&'static str>,
        /// What the parser found.
        reason: String,
    },

    /// A field is missing, or its value is not allowed.
    #[error("`{field}` {reason}")]
    #[non_exhaustive]
    Field {
        /// The field, as OpenCV names it.
        field: &'static str,
        /// What it holds and what it may hold.
        reason: String,
    },

    /// The name to save under says neither YAML nor XML.
    #[error("the name must end in .yml, .yaml or .xml")]
    Extension,

    /// The weights could not be moved to or from the device.
    #[error(transparent)]
    Device(#[from] crate::Error),
}
