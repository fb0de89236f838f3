//! One queued command, and what is known of its progress.

use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use opencl3::error_codes::error_text;
use opencl3::event::{self as cl, CL_COMPLETE};
use opencl3::types::cl_event;

use super::DriverResult;
use super::queue::QueueId;
use super::raw::EventHandle;
use crate::error::{Error, Result};

/// What the library has seen of a command. It only ever advances.
#[derive(Clone, Copy)]
enum Seen {
    Nothing,
    /// It succeeded. Neither the host nor another queue need see its effects yet: asking for a
    /// status is no synchronisation point (Event Objects).
    Complete,
    /// It succeeded and was waited for, so other queues see its effects.
    Awaited,
    /// It was waited for, and nothing before it failed.
    Settled,
}

/// A command's place in its life.
pub(super) enum Status {
    Unfinished,
    Complete,
    Failed(Error),
}

#[derive(Clone, Debug)]
pub(crate) struct Command(Arc<Record>);

pub(super) struct WeakCommand(Weak<Record>);

impl WeakCommand {
    pub(super) fn upgrade(&self) -> Option<Command> {
        self.0.upgrade().map(Command)
    }
}

#[derive(Debug)]
struct Record {
    event: EventHandle,
    call: &'static str,
    queue: QueueId,
    seen: AtomicU8,
}

impl Command {
    pub(super) fn new(event: EventHandle, call: &'static str, queue: QueueId) -> Self {
        Self(Arc::new(Record { event, call, queue, seen: AtomicU8::new(Seen::Nothing as u8) }))
    }

    pub(super) fn downgrade(&self) -> WeakCommand {
        WeakCommand(Arc::downgrade(&self.0))
    }

    pub(super) fn event(&self) -> cl_event {
        self.0.event.get()
    }

    pub(super) fn queue(&self) -> QueueId {
        self.0.queue
    }

    pub(crate) fn shares_queue_with(&self, other: &Self) -> bool {
        self.queue() == other.queue()
    }

    fn has_seen(&self, seen: Seen) -> bool {
        self.0.seen.load(Ordering::Acquire) >= seen as u8
    }

    fn see(&self, seen: Seen) {
        self.0.seen.fetch_max(seen as u8, Ordering::AcqRel);
    }

    /// Whether other queues see its effects without waiting for it. One that is known to be
    /// complete is waited for here, which takes no time and saves each of them a barrier.
    pub(super) fn is_visible(&self) -> Result<bool> {
        if self.has_seen(Seen::Complete) && !self.has_seen(Seen::Awaited) {
            self.wait()?;
        }
        Ok(self.has_seen(Seen::Awaited))
    }

    /// Whether the host may use the memory that it touched. Asks the driver nothing.
    pub(crate) fn is_settled(&self) -> bool {
        self.has_seen(Seen::Settled)
    }

    pub(super) fn settle(&self) {
        self.see(Seen::Settled);
    }

    pub(super) fn status(&self) -> Result<Status> {
        if self.has_seen(Seen::Complete) {
            return Ok(Status::Complete);
        }
        let info = cl::get_event_info(self.event(), cl::CL_EVENT_COMMAND_EXECUTION_STATUS);
        Ok(match i32::from(info.called("clGetEventInfo")?) {
            CL_COMPLETE => {
                self.see(Seen::Complete);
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

    /// Whether it has succeeded or failed.
    pub(crate) fn has_ended(&self) -> Result<bool> {
        Ok(!matches!(self.status()?, Status::Unfinished))
    }

    /// Waits for this command alone. `Context::wait` also answers for those before it.
    pub(super) fn wait(&self) -> Result<()> {
        cl::wait_for_events(&[self.event()]).called("clWaitForEvents")?;
        self.see(Seen::Awaited);
        Ok(())
    }

    /// Blocks until the command has ended, well or badly. False if the driver cannot say that it
    /// has: then the memory that it uses must never be freed.
    #[must_use]
    pub(crate) fn outlast(&self) -> bool {
        if self.is_settled() || self.wait().is_ok() {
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
