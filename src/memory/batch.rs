//! The commands of one operation.

use opencl3::error_codes::{CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_RESOURCES};
use opencl3::types::{cl_command_queue, cl_event};

use crate::error::{Error, Result};
use crate::scheduler::{Command, Context, Scheduler, Work};

/// The commands of one operation. While it exists, the buffers that it may use are locked, have
/// no mapping that forbids the use, and its queue is ordered after their earlier commands.
pub(crate) struct Batch<'a> {
    scheduler: &'a Scheduler,
    last: Option<Command>,
    needs_flush: bool,
}

impl<'a> Batch<'a> {
    /// An empty batch. Only `submit` makes one, once it has locked the buffers and ordered the
    /// queue after their earlier commands.
    #[inline]
    pub(super) fn new(scheduler: &'a Scheduler) -> Self {
        Self { scheduler, last: None, needs_flush: true }
    }

    /// The last command that the batch queued, if it queued any, and whether its queue must now be
    /// flushed.
    #[inline]
    pub(super) fn into_last(self) -> Option<(Command, bool)> {
        Some((self.last?, self.needs_flush))
    }

    /// Says that the operation gives its caller no event to poll or to wait for. A driver that starts
    /// commands by itself is then spared the flush.
    #[inline]
    pub(crate) fn keep_events_private(&mut self) {
        self.needs_flush = !self.scheduler.device().starts_unflushed_commands();
    }

    pub(super) fn context(&self) -> &'a Context {
        self.scheduler.context()
    }

    pub(super) fn scheduler(&self) -> &'a Scheduler {
        self.scheduler
    }

    /// Queues one command, which a profile shows as `work`.
    ///
    /// # Safety
    /// As for [`Scheduler::enqueue`].
    #[inline]
    pub(crate) unsafe fn enqueue(
        &mut self,
        call: &'static str,
        work: Work<'_>,
        mut enqueue: impl FnMut(cl_command_queue) -> Result<cl_event, i32>,
    ) -> Result<Command> {
        // SAFETY: the caller's contract.
        let mut attempt = || unsafe { self.scheduler.enqueue_work(call, work, &mut enqueue) };
        let command = match attempt() {
            // A driver may put off a buffer's allocation until its first command.
            Err(Error::Driver {
                code: CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_RESOURCES,
                ..
            }) if self.context().pool().empty() => attempt(),
            outcome => outcome,
        }?;
        Ok(self.last.insert(command).clone())
    }

    /// Starts the commands that have been queued so far.
    pub(crate) fn flush(&self) -> Result<()> {
        self.scheduler.flush()
    }

    /// Queues a marker: a command that only ends, after the earlier commands that the batch must
    /// follow.
    pub(super) fn marker(&mut self) -> Result<Command> {
        Ok(self.last.insert(self.scheduler.marker()?).clone())
    }
}
