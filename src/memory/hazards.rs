//! The queued commands that the next use of some memory must follow.
//!
//! These hazards belong to the memory and not to its owner, so they go with it into the pool.

use smallvec::SmallVec;

use crate::scheduler::{Command, Scheduler};

/// How an operation or a mapping uses memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mode {
    /// A read, which must follow the last write.
    Read,
    /// A write, which must follow the last write and every read since.
    Write,
}

#[derive(Default)]
pub(super) struct Hazards {
    last_write: Option<Command>,
    /// The latest read on each queue since `last_write`.
    reads: SmallVec<[Command; 2]>,
}

impl Hazards {
    /// The commands that a use in `mode` must follow.
    #[inline]
    pub(super) fn before(&self, mode: Mode) -> impl Iterator<Item = &Command> {
        let reads = if mode == Mode::Write { &self.reads[..] } else { &[] };
        self.last_write.iter().chain(reads)
    }

    /// Records a command that uses the memory in `mode`. It must have been ordered after the
    /// commands that [`before`](Self::before) gives for that mode.
    #[inline]
    pub(super) fn note(&mut self, mode: Mode, command: Command) {
        if mode == Mode::Write {
            self.reads.clear();
            self.last_write = Some(command);
        } else {
            self.reads.retain(|read| !read.shares_queue_with(&command) && !read.is_confirmed());
            self.reads.push(command);
        }
    }

    /// Whether every command that a use in `mode` must follow is on `scheduler`'s queue.
    #[inline]
    pub(super) fn are_all_on(&self, scheduler: &Scheduler, mode: Mode) -> bool {
        let is_there = |command| scheduler.has_queued(command);
        self.last_write.as_ref().is_none_or(is_there)
            && (mode == Mode::Read || self.reads.iter().all(is_there))
    }

    /// Whether any command has written the memory.
    pub(super) fn has_been_written(&self) -> bool {
        self.last_write.is_some()
    }

    /// Whether a use in `mode` would have nothing to wait for, as far as the driver can say.
    pub(super) fn have_ended(&self, mode: Mode) -> bool {
        self.before(mode).all(|command| command.has_ended().unwrap_or(false))
    }

    /// Blocks until no command uses the memory. False if the driver cannot say that none does.
    #[must_use]
    pub(super) fn wait_until_ended(&self) -> bool {
        self.before(Mode::Write).all(Command::wait_until_ended)
    }
}
