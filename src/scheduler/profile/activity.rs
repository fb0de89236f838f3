//! What a profile says that a command was for.

use std::fmt;
use std::panic::Location;

/// The reason for a command. A profile has one row for each.
#[derive(Clone, Copy)]
pub(crate) enum Activity<'a> {
    /// A call of `compute`, at this place in the user's program.
    Call(&'static Location<'static>),
    /// A kernel of this name, written in OpenCL C.
    Kernel(&'a str),
    Fill,
    Copy,
    Upload,
    Download,
    Map,
    Unmap,
}

/// The description of one command, for any profile that is being taken.
#[derive(Clone, Copy)]
pub(crate) struct Work<'a> {
    pub(super) activity: Activity<'a>,
    /// The bytes that the whole operation reads and writes. `None` for a command that continues an
    /// operation, so that the operation is counted once.
    pub(super) bytes: Option<usize>,
    pub(super) is_launch: bool,
}

impl<'a> Activity<'a> {
    /// Describes the first command of an operation that reads and writes this many bytes in all.
    #[inline]
    pub(crate) fn moving(self, bytes: usize) -> Work<'a> {
        Work { activity: self, bytes: Some(bytes), is_launch: false }
    }
}

impl Work<'_> {
    /// Describes a later command of an operation that has been counted already, which adds time but
    /// no count and no bytes.
    #[inline]
    pub(crate) fn continued(self) -> Self {
        Self { bytes: None, ..self }
    }

    /// Marks the command as a kernel launch.
    #[inline]
    pub(crate) fn launched(self) -> Self {
        Self { is_launch: true, ..self }
    }
}

impl fmt::Display for Activity<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Call(place) => return write!(f, "{}:{}", place.file(), place.line()),
            Self::Kernel(name) => return write!(f, "kernel {name}"),
            Self::Fill => "fill",
            Self::Copy => "copy",
            Self::Upload => "upload",
            Self::Download => "download",
            Self::Map => "map",
            Self::Unmap => "unmap",
        })
    }
}
