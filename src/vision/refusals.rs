//! The errors that the kernels' host code makes itself.

use std::fmt::Debug;

use crate::error::{Error, Result};
use crate::scheduler::Scheduler;

pub(super) fn parameter(name: &'static str, value: impl Debug, allowed: &'static str) -> Error {
    Error::Parameter { name, value: format!("{value:?}"), allowed }
}

pub(super) fn check_limit(what: &'static str, found: usize, limit: usize) -> Result<()> {
    if found > limit { Err(Error::Limit { what, found, limit }) } else { Ok(()) }
}

pub(super) fn check_context(what: &'static str, its: &Scheduler, ours: &Scheduler) -> Result<()> {
    ours.check_context_of(what, its)
}
