//! Checked mode: where `ATn` records a stray access. `header.cl` has the other half.

use crate::error::Result;
use crate::layout::{Layout, MAX_RANK, TensorInfo};
use crate::memory::Storage;
use crate::scheduler::Scheduler;

/// Where the spare element starts, which stray accesses go to.
const SPARE: usize = 128;

/// A flag, the stray index and the spare element, for one argument of one launch.
pub(super) struct Report(pub(super) Storage);

impl Report {
    pub(super) fn new(scheduler: &Scheduler, element_size: usize) -> Result<Self> {
        let layout = Layout::new::<u8, 1>(TensorInfo::new([SPARE + element_size]))?;
        Storage::zeroed(scheduler, layout).map(Self)
    }

    /// Waits for the kernel, and returns an index that it should not have used.
    pub(super) fn stray_index(&self, rank: usize) -> Result<Option<Vec<i64>>> {
        let mapping = self.0.view().map()?;
        let words: [i64; 1 + MAX_RANK] =
            bytemuck::pod_read_unaligned(&mapping.bytes()[..size_of::<[i64; 1 + MAX_RANK]>()]);
        mapping.unmap()?;
        Ok((words[0] != 0).then(|| words[1..=rank].to_vec()))
    }
}
