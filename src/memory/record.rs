//! What a buffer remembers between operations.

use super::block::Block;
use super::hazards::Hazards;
use super::open_mappings::OpenMappings;
use crate::error::Error;
use crate::layout::Region;

/// A queued download of `region` into host staging memory, whose `last_use` is the command that
/// transfers it.
pub(super) struct Download {
    pub(super) block: Block,
    pub(super) region: Region,
}

#[derive(Default)]
pub(super) struct Record {
    pub(super) hazards: Hazards,
    /// The buffer's open mappings. They are owned here, and not by the `Mapped` or `MappedMut` that
    /// the user holds, so that leaking one of those loses nothing.
    pub(super) mappings: OpenMappings,
    /// The buffer must read as zeros, but still holds what its memory held before. The first
    /// access zeroes it, unless that overwrites it anyway.
    pub(super) needs_zeroing: bool,
    /// An error from dropping a `Mapped` or a `MappedMut`, kept for the buffer's next operation to
    /// return.
    pub(super) deferred: Option<Error>,
    /// A download that was started ahead of a map, and that no write has made stale.
    pub(super) prefetched: Option<Download>,
    /// Whether another OpenCL library has been given the `cl_mem`, and so may have queued anything
    /// on the buffer's own queue.
    pub(super) exposed: bool,
}
