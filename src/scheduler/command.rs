//! One queued command, and what is known of its progress.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering};
use std::time::Duration;

use opencl3::error_codes::error_text;
use opencl3::event::{self as cl, CL_COMPLETE};
use opencl3::types::cl_event;

use super::raw::{DriverResult, EventHandle};
use crate::error::{Error, Result};

/// Identifies a queue. Unlike a queue's handle, it is never used again after the queue is gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct QueueId(pub(super) u64);

impl QueueId {
    pub(super) fn next() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// A command's queue and its position there. Places sort by queue, and then in the order in which
/// commands run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub(super) queue: QueueId,
    pub(super) position: u64,
}

/// How far a queued command is known to have progressed. It only ever advances.
#[derive(Clone, Copy)]
enum Progress {
    Unknown,
    /// The command succeeded. Neither the host nor another queue need see its effects yet: asking
    /// for a status is no synchronisation point (Event Objects).
    Complete,
    /// The command succeeded and was waited for, so other queues see its effects.
    Awaited,
    /// The command was waited for, and no earlier command failed.
    Confirmed,
}

/// A command's execution status, as the driver reports it.
pub(super) enum Status {
    Unfinished,
    Complete,
    Failed(Error),
}

#[derive(Clone, Debug)]
pub(crate) struct Command(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    event: EventHandle,
    call: &'static str,
    place: Place,
    progress: AtomicU8,
}

impl Command {
    #[inline]
    pub(super) fn new(event: EventHandle, call: &'static str, place: Place) -> Self {
        let progress = AtomicU8::new(Progress::Unknown as u8);
        Self(Arc::new(Shared { event, call, place, progress }))
    }

    pub(super) fn event(&self) -> cl_event {
        self.0.event.get()
    }

    #[inline]
    pub(super) fn place(&self) -> Place {
        self.0.place
    }

    pub(crate) fn shares_queue_with(&self, other: &Self) -> bool {
        self.place().queue == other.place().queue
    }

    fn has_reached(&self, progress: Progress) -> bool {
        self.0.progress.load(Ordering::Acquire) >= progress as u8
    }

    fn advance_to(&self, progress: Progress) {
        self.0.progress.fetch_max(progress as u8, Ordering::AcqRel);
    }

    /// Whether other queues see the command's effects without waiting for it. A command that is
    /// known to be complete is waited for here, which takes no time and saves each of them a
    /// barrier.
    pub(super) fn is_visible_to_other_queues(&self) -> Result<bool> {
        if self.has_reached(Progress::Complete) && !self.has_reached(Progress::Awaited) {
            self.wait()?;
        }
        Ok(self.has_reached(Progress::Awaited))
    }

    /// Whether the command was waited for and nothing before it failed, so that the host may use
    /// the memory that it touched. Asks the driver nothing.
    pub(crate) fn is_confirmed(&self) -> bool {
        self.has_reached(Progress::Confirmed)
    }

    pub(super) fn confirm(&self) {
        self.advance_to(Progress::Confirmed);
    }

    pub(super) fn status(&self) -> Result<Status> {
        if self.has_reached(Progress::Complete) {
            return Ok(Status::Complete);
        }
        let info = cl::get_event_info(self.event(), cl::CL_EVENT_COMMAND_EXECUTION_STATUS);
        Ok(match i32::from(info.called("clGetEventInfo")?) {
            CL_COMPLETE => {
                self.advance_to(Progress::Complete);
                Status::Complete
            }
            code @ ..0 => Status::Failed(Error::CommandFailed {
                call: self.0.call,
                code,
                name: error_text(code),
            }),
            _ => Status::Unfinished,
        })
    }

    /// Whether the command has succeeded or failed.
    pub(crate) fn has_ended(&self) -> Result<bool> {
        Ok(!matches!(self.status()?, Status::Unfinished))
    }

    /// When the command ran, in nanoseconds of the device's clock. It must have succeeded, on a
    /// profiling queue.
    pub(super) fn interval(&self) -> Result<Range<u64>> {
        let time = |moment| {
            let info = cl::get_event_profiling_info(self.event(), moment);
            info.called("clGetEventProfilingInfo").map(u64::from)
        };
        let start = time(cl::CL_PROFILING_COMMAND_START)?;
        Ok(start..time(cl::CL_PROFILING_COMMAND_END)?.max(start))
    }

    /// Waits, and reports only this command's failure. `Context::wait` reports earlier ones too.
    pub(super) fn wait(&self) -> Result<()> {
        cl::wait_for_events(&[self.event()]).called("clWaitForEvents")?;
        self.advance_to(Progress::Awaited);
        Ok(())
    }

    /// Blocks until the command has succeeded or failed. False if the driver cannot say that it
    /// has: then the memory that it uses must never be freed.
    #[must_use]
    pub(crate) fn wait_until_ended(&self) -> bool {
        if self.is_confirmed() || self.wait().is_ok() {
            return true;
        }
        loop {
            match self.has_ended() {
                Ok(false) => std::thread::sleep(Duration::from_millis(1)),
                ended => return ended.is_ok(),
            }
        }
    }
}
