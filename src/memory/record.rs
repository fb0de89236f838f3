//! What a buffer remembers: its latest commands and its mappings.

use parking_lot::MutexGuard;
use smallvec::SmallVec;

use super::Buffer;
use super::allocation::HostPointer;
use super::batch::run;
use super::block::Block;
use super::staged::Download;
use crate::error::{Error, Result};
use crate::layout::Region;
use crate::scheduler::Command;

/// How an operation or a mapping uses a buffer. Only views make one, so a borrow backs it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Usage {
    pub(super) writes: bool,
    /// For a descendant of a split, its first byte. Any other view borrows the whole buffer.
    pub(super) part: Option<usize>,
}

impl Usage {
    /// Whether the borrow checker would have refused the two together. Then, as one of them is
    /// happening now, the other is a mapping whose guard was forgotten.
    fn excludes(self, other: Self) -> bool {
        match (self.part, other.part) {
            // Parts that start at different bytes may be disjoint, so they get the benefit of
            // the doubt. They are staged, and cost only their block until the split ends.
            (Some(_), Some(_)) | (None, None) => {
                self.part == other.part && (self.writes || other.writes)
            }
            // Splitting borrows the whole buffer exclusively.
            _ => true,
        }
    }
}

/// One operation's use of one buffer.
#[derive(Clone, Copy)]
pub(crate) struct Access<'a> {
    pub(super) buffer: &'a Buffer,
    pub(super) usage: Usage,
}

impl<'a> Access<'a> {
    /// For the buffer's owner, while it is borrowed exclusively.
    pub(super) fn whole(buffer: &'a Buffer) -> Self {
        Self { buffer, usage: Usage { writes: true, part: None } }
    }

    pub(crate) fn writes(&self) -> bool {
        self.usage.writes
    }

    /// Locks the record and readies the buffer for this access.
    pub(super) fn claim(self) -> Result<Claim<'a>> {
        let mut claim = self.buffer.lock(false);
        claim.admit(self.usage)?;
        Ok(claim)
    }
}

/// What stands behind a mapping until it is closed.
pub(super) enum Backing {
    /// The driver mapped the buffer here.
    Driver(HostPointer),
    /// This block holds a packed copy of the region.
    Staged(Block, Region),
}

struct OpenMapping {
    id: MappingId,
    usage: Usage,
    backing: Backing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct MappingId(u64);

#[derive(Default)]
pub(super) struct Record {
    last_write: Option<Command>,
    /// The latest read on each queue since `last_write`.
    reads: SmallVec<[Command; 2]>,
    /// The record owns these, not the guards, so that forgetting a guard loses nothing.
    mappings: Vec<OpenMapping>,
    last_id: MappingId,
    /// What went wrong in a guard's drop, for the next operation to return.
    pub(super) deferred: Option<Error>,
    /// A download that no write has outdated.
    pub(super) prefetched: Option<Download>,
    /// Other code has the `cl_mem`, and may have queued anything on the buffer's own queue.
    pub(super) exposed: bool,
}

/// A buffer's locked record, for the length of one operation.
pub(super) struct Claim<'a> {
    pub(super) buffer: &'a Buffer,
    pub(super) record: MutexGuard<'a, Record>,
    /// Whether the operation is ordered as a write: after earlier reads, and before later ones.
    pub(super) writes: bool,
}

impl Buffer {
    pub(super) fn lock(&self, writes: bool) -> Claim<'_> {
        Claim { buffer: self, record: self.record.lock(), writes }
    }

    /// Closes every mapping, and waits if host memory would be freed under a command.
    /// False if the memory is not safe to release.
    pub(super) fn wind_up(&mut self) -> bool {
        let mut claim = self.lock(true);
        claim.drop_prefetched();
        let everything = Access::whole(self).usage;
        // There is no later operation to try again, so a failed unmap gets its second try here.
        if claim.reclaim(everything).or_else(|_| claim.reclaim(everything)).is_err() {
            return false;
        }
        if self.svm().is_none() {
            return true;
        }
        let scheduler = self.scheduler();
        let foreign_work_ended = !claim.record.exposed
            || opencl3::command_queue::finish(scheduler.cl_queue()).is_ok()
            || scheduler.marker().is_ok_and(|marker| marker.wait_until_ended());
        foreign_work_ended && claim.predecessors().all(Command::wait_until_ended)
    }
}

impl Claim<'_> {
    /// Reports earlier failures, and closes the mappings that `usage` shows to be forgotten.
    pub(super) fn admit(&mut self, usage: Usage) -> Result<()> {
        self.buffer.context().check()?;
        if let Some(error) = self.record.deferred.clone() {
            // The failure may be a sibling's, which must hear of it too: a part leaves it.
            if usage.part.is_none() {
                self.record.deferred = None;
            }
            return Err(error);
        }
        self.reclaim(usage)?;
        self.writes |= usage.writes;
        Ok(())
    }

    fn reclaim(&mut self, usage: Usage) -> Result<()> {
        while let Some(forgotten) =
            self.record.mappings.iter().find(|open| usage.excludes(open.usage))
        {
            self.close(forgotten.id, false)?;
        }
        Ok(())
    }

    /// The commands that this operation must follow.
    pub(super) fn predecessors(&self) -> impl Iterator<Item = &Command> {
        let reads = if self.writes { &self.record.reads[..] } else { &[] };
        self.record.last_write.iter().chain(reads)
    }

    /// Notes the last command of this operation, which followed its predecessors.
    pub(super) fn note(&mut self, command: &Command) {
        if self.writes {
            self.drop_prefetched();
            self.record.reads.clear();
            self.record.last_write = Some(command.clone());
        } else {
            self.record
                .reads
                .retain(|read| !read.shares_queue_with(command) && !read.is_confirmed());
            self.record.reads.push(command.clone());
        }
    }

    pub(super) fn drop_prefetched(&mut self) {
        if let Some(download) = self.record.prefetched.take() {
            self.buffer.context().pool().give_back(download.block);
        }
    }

    pub(super) fn open(&mut self, usage: Usage, backing: Backing) -> MappingId {
        self.record.last_id.0 += 1;
        let id = self.record.last_id;
        self.record.mappings.push(OpenMapping { id, usage, backing });
        id
    }

    /// Ends a mapping, and returns the command that completes that, if one is needed. What was
    /// written to a staged one is kept only with `upload`. A failed unmap stays on record.
    pub(super) fn close(&mut self, id: MappingId, upload: bool) -> Result<Option<Command>> {
        let position = self.record.mappings.iter().position(|open| open.id == id);
        let position = position.expect("a mapping is reclaimed only once its guard is gone");
        let OpenMapping { usage, backing, .. } = self.record.mappings.swap_remove(position);
        let buffer = self.buffer;
        let outer = std::mem::replace(&mut self.writes, usage.writes);
        let closed = match backing {
            Backing::Driver(pointer) => {
                let mut queued = false;
                let unmap = run(buffer.scheduler(), std::slice::from_mut(self), |batch| {
                    // SAFETY: the pointer is a mapping of this buffer that was on record until
                    // now, and its guard is gone.
                    unsafe { batch.unmap(buffer.mem(), pointer) }.inspect(|_| queued = true)
                });
                if !queued {
                    self.record.mappings.push(OpenMapping {
                        id,
                        usage,
                        backing: Backing::Driver(pointer),
                    });
                }
                unmap.map(Some)
            }
            Backing::Staged(block, region) if upload => self.upload(block, &region).map(Some),
            Backing::Staged(block, _) => {
                buffer.context().pool().give_back(block);
                Ok(None)
            }
        };
        self.writes = outer;
        closed
    }
}
