//! An operation's use of a buffer, and its lock on the buffer's record.

use std::mem;

use parking_lot::MutexGuard;

use super::allocation::HostPointer;
use super::buffer::Buffer;
use super::hazards::Mode;
use super::open_mappings::{Backing, MappingId, Usage};
use super::record::Record;
use crate::error::Result;
use crate::scheduler::Command;

/// One operation's request to read or write one buffer.
#[derive(Clone, Copy)]
pub(crate) struct Access<'a> {
    pub(super) buffer: &'a Buffer,
    pub(super) usage: Usage,
    /// Whether the operation, if it succeeds, writes every byte of the buffer and reads none. The
    /// buffer then needs no zeroing first.
    pub(super) overwrites_buffer: bool,
}

impl<'a> Access<'a> {
    /// A write access to all of `buffer`. Only for the object that owns the buffer, while that is
    /// borrowed exclusively.
    pub(super) fn whole(buffer: &'a Buffer) -> Self {
        Self { buffer, usage: Usage { part: None, mode: Mode::Write }, overwrites_buffer: false }
    }

    #[inline]
    pub(crate) fn buffer(&self) -> &'a Buffer {
        self.buffer
    }

    #[inline]
    pub(crate) fn writes(&self) -> bool {
        self.usage.mode == Mode::Write
    }

    /// This access without its promise to overwrite the whole buffer, for an operation that may
    /// leave some bytes unwritten.
    pub(crate) fn perhaps_partial(self) -> Self {
        Self { overwrites_buffer: false, ..self }
    }

    /// Locks the buffer's state (pending commands and open mappings), and prepares the buffer for
    /// this access with `Claim::admit`.
    #[inline]
    pub(super) fn claim(self) -> Result<Claim<'a>> {
        let mut claim = self.buffer.lock();
        claim.admit(self)?;
        Ok(claim)
    }
}

/// The lock on a buffer's state (pending commands and open mappings), held for the length of one
/// operation.
pub(super) struct Claim<'a> {
    pub(super) buffer: &'a Buffer,
    pub(super) record: MutexGuard<'a, Record>,
    /// Whether the operation counts as a read or a write, which decides the earlier commands that
    /// it must follow.
    pub(super) mode: Mode,
}

impl Buffer {
    /// Locks the buffer's state (pending commands and open mappings) with the mode set to `Read`.
    /// Unlike `Access::claim`, this does not prepare the buffer for an access.
    #[inline]
    pub(super) fn lock(&self) -> Claim<'_> {
        Claim { buffer: self, record: self.record.lock(), mode: Mode::Read }
    }
}

impl Claim<'_> {
    /// Prepares the buffer for `access`: reports earlier failures, closes conflicting mappings,
    /// whose guards must have been leaked, and zeroes a buffer that nothing has used yet.
    #[inline]
    pub(super) fn admit(&mut self, access: Access<'_>) -> Result<()> {
        self.buffer.context().check()?;
        let Record { deferred, mappings, needs_zeroing, .. } = &*self.record;
        if deferred.is_some() || !mappings.is_empty() || *needs_zeroing {
            self.settle_for(access)?;
        }
        self.mode = self.mode.max(access.usage.mode);
        Ok(())
    }

    /// The slow path of `admit`, which most operations skip. It is not inlined, to keep a launch's
    /// code short.
    #[inline(never)]
    fn settle_for(&mut self, access: Access<'_>) -> Result<()> {
        if let Some(error) = &self.record.deferred {
            let error = error.clone();
            // The lost write may have been to any part of a split. So the error stays for the other
            // parts to report, until an operation on the whole buffer has reported it.
            if access.usage.part.is_none() {
                self.record.deferred = None;
            }
            return Err(error);
        }
        self.close_forgotten(access.usage)?;
        if self.record.needs_zeroing && !access.overwrites_buffer {
            self.in_mode(Mode::Write, Self::zero_buffer)?;
            self.record.needs_zeroing = false;
        }
        Ok(())
    }

    /// Closes the mappings that conflict with `usage`, and discards their staged changes. Their
    /// guards must have been leaked, or the borrow checker would have refused `usage`.
    pub(super) fn close_forgotten(&mut self, usage: Usage) -> Result<()> {
        while let Some(forgotten) = self.record.mappings.forgotten(usage) {
            self.close(forgotten, Changes::Discard)?;
        }
        Ok(())
    }

    /// Runs `step` with this lock's mode (read or write) set to `mode`, and then restores the mode
    /// of the operation around it.
    fn in_mode<R>(&mut self, mode: Mode, step: impl FnOnce(&mut Self) -> R) -> R {
        let outer = mem::replace(&mut self.mode, mode);
        let outcome = step(self);
        self.mode = outer;
        outcome
    }

    /// The commands that this operation must follow.
    #[inline]
    pub(super) fn predecessors(&self) -> impl Iterator<Item = &Command> {
        self.record.hazards.before(self.mode)
    }

    /// Records `command` as this operation's last, for later uses of the buffer to wait for. It
    /// must have been ordered after `predecessors`. A write also discards any prefetched download.
    #[inline]
    pub(super) fn note(&mut self, command: Command) {
        if self.mode == Mode::Write && self.record.prefetched.is_some() {
            self.drop_prefetched();
        }
        self.record.hazards.note(self.mode, command);
    }

    pub(super) fn drop_prefetched(&mut self) {
        if let Some(download) = self.record.prefetched.take() {
            self.buffer.context().staging_pool().give_back(download.block);
        }
    }

    /// Closes a mapping, and returns the unmap or upload that this queued, if it needed one.
    pub(super) fn close(&mut self, id: MappingId, changes: Changes) -> Result<Option<Command>> {
        let backing = self.record.mappings.remove(id);
        self.in_mode(id.usage.mode, |claim| match (backing, changes) {
            (Backing::Driver(pointer), _) => claim.unmap(id, pointer).map(Some),
            (Backing::Staged(block, region), Changes::Upload) => {
                claim.upload(block, &region).map(Some)
            }
            (Backing::Staged(block, _), Changes::Discard) => {
                claim.buffer.context().staging_pool().give_back(block);
                Ok(None)
            }
        })
    }

    /// Queues the unmap of a driver's mapping. If the driver refuses, the mapping goes back into
    /// the buffer's list of open mappings, to be tried again.
    fn unmap(&mut self, id: MappingId, pointer: HostPointer) -> Result<Command> {
        let (mem, mut queued) = (self.buffer.mem(), false);
        // SAFETY: the pointer is a mapping of this buffer that was on record until now, and its
        // guard is gone.
        let unmap =
            self.run(|batch| unsafe { batch.unmap(mem, pointer) }.inspect(|_| queued = true));
        if !queued {
            self.record.mappings.restore(id, Backing::Driver(pointer));
        }
        unmap
    }
}

/// Whether the bytes in a mapping's staging copy are uploaded or discarded when it is closed.
#[derive(Clone, Copy)]
pub(super) enum Changes {
    Upload,
    Discard,
}
