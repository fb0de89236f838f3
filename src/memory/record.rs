//! What a buffer remembers between operations.

use super::block::Block;
use super::hazards::Hazards;
use super::open_mappings::OpenMappings;
use crate::error::Error;
use crate::layout::Region;

/// A region on its way into a block. The block's last use is the command that brings it.
pub(super) struct Download {
    pub(super) block: Block,
    pub(super) region: Region,
}

#[derive(Default)]
pub(super) struct Record {
    pub(super) hazards: Hazards,
    /// The record owns these, not the guards, so that forgetting a guard loses nothing.
    pub(super) mappings: OpenMappings,
    /// The buffer must read as zeros, but still holds what its memory held before. The first
    /// access zeroes it, unless that overwrites it anyway.
    pub(super) needs_zeroing: bool,
    /// What went wrong in a guard's drop, for the next operation to return.
    pub(super) deferred: Option<Error>,
    /// A download that no write has outdated.
    pub(super) prefetched: Option<Download>,
    /// Other code has the `cl_mem`, and may have queued anything on the buffer's own queue.
    pub(super) exposed: bool,
}
