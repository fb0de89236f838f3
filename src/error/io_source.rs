//! The `source()` of [`Error::Io`](crate::Error::Io).

use std::io;
use std::ops::Deref;
use std::sync::Arc;

/// A shared `io::Error` that is no error itself, so that the derived `source()` looks through it.
/// A bare `Arc` would be the source, and would not downcast to an `io::Error`.
#[derive(Clone, Debug)]
pub struct IoSource(pub(super) Arc<io::Error>);

impl Deref for IoSource {
    type Target = io::Error;

    fn deref(&self) -> &io::Error {
        &self.0
    }
}
