//! An error from reading or writing a tensor file, before the file's path is added to it.

use std::io;
use std::path::Path;

use disqualified::ShortName;

use crate::element::ElementType;
use crate::error::Error;
use crate::error::abridge::abridge;
use crate::error::problem::FileProblem;

pub(crate) enum Failure {
    Io(io::Error),
    Contents { problem: FileProblem, reason: String, tensor: Option<String> },
    Device(Error),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Device(error)
    }
}

impl Failure {
    /// A failure that is the fault of the file's contents. `reason` is shortened, as it may quote
    /// the file.
    pub(crate) fn contents(problem: FileProblem, reason: impl AsRef<str>) -> Self {
        Self::Contents { problem, reason: abridge(reason.as_ref()), tensor: None }
    }

    pub(crate) fn no_dtype(element: &ElementType) -> Self {
        let name = ShortName(element.name());
        let reason =
            format!("the struct `{name}` has no dtype; `view().cast()` turns it into numbers");
        Self::contents(FileProblem::NoDtype, reason)
    }

    pub(crate) fn truncated(promised: u64, held: u64) -> Self {
        let reason =
            format!("its header promises {promised} bytes of data, but it holds only {held}");
        Self::contents(FileProblem::Truncated, reason)
    }

    /// Adds the name of the tensor that the failure is about. I/O and device errors are left as
    /// they are, except that those about the tensor's size become `FileProblem::TooLarge`.
    pub(crate) fn of_tensor(self, name: &str) -> Self {
        let (problem, reason) = match self {
            Self::Contents { problem, reason, .. } => (problem, reason),
            Self::Device(error @ (Error::TooLarge { .. } | Error::SizeOverflow { .. })) => {
                (FileProblem::TooLarge, error.to_string())
            }
            other => return other,
        };
        Self::Contents { problem, reason, tensor: Some(abridge(name)) }
    }

    #[cfg(feature = "npy")]
    pub(crate) fn in_npy(self, path: &Path) -> Error {
        match self {
            Self::Contents { problem, reason, .. } => {
                Error::Npy { path: path.into(), reason, problem }
            }
            other => other.in_archive(path),
        }
    }

    pub(crate) fn in_archive(self, path: &Path) -> Error {
        match self {
            Self::Io(cause) => Error::io(path, cause),
            Self::Contents { problem, reason, tensor } => {
                Error::Archive { path: path.into(), tensor, reason, problem }
            }
            Self::Device(error) => error,
        }
    }
}
