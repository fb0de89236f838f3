//! Keeps what the compiler made on disk, for later processes. Any failure is a miss.

mod entry;
mod folder;
mod key;

pub(super) use entry::Entry;
pub(super) use key::Purpose;
