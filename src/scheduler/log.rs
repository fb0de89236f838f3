//! The commands whose outcome has not been seen, and the failure that one of them may bring.
//!
//! Drivers report a failed command only through its own event, and what it should have written
//! may since have been copied anywhere. So every command is logged, the logs are checked before
//! the host sees any data, and one failure fails everything after it.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, OnceLock};

use opencl3::command_queue::flush;
use opencl3::types::cl_command_queue;
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::command::{Command, Place, QueueId, Status};
use super::raw::{DriverResult, EventHandle, QueueHandle};
use crate::error::{Error, Result};

/// The length from which a queue's log of pending commands is cleared of ended ones as more are
/// queued, which slows the queueing. Waits usually keep a log shorter.
const LONG_LOG: usize = 512;

/// A long log of pending commands is cleared of ended ones each time it grows by this many.
const TRIM_INTERVAL: usize = 64;

/// The commands of one queue that are not yet known to have succeeded.
pub(super) struct Log {
    queue: QueueId,
    handle: QueueHandle,
    entries: Mutex<Entries>,
}

#[derive(Default)]
struct Entries {
    /// The commands that are not yet known to have ended, oldest first.
    commands: VecDeque<Command>,
    ever_queued: u64,
}

impl Log {
    pub(super) fn of_new_queue(handle: QueueHandle) -> Arc<Self> {
        Arc::new(Self { queue: QueueId::next(), handle, entries: Mutex::default() })
    }

    #[inline]
    pub(super) fn cl_queue(&self) -> cl_command_queue {
        self.handle.get()
    }

    #[inline]
    pub(super) fn queue(&self) -> QueueId {
        self.queue
    }

    pub(super) fn newest(&self) -> Option<Command> {
        self.entries.lock().commands.back().cloned()
    }
}

/// The logs of pending commands of one context, one for each queue.
#[derive(Default)]
pub(super) struct Logs {
    /// The logs that hold a command, so that idle queues cost nothing. A log is listed and unlisted
    /// under its own lock, which is therefore never taken under this one.
    busy: Mutex<BTreeMap<QueueId, Arc<Log>>>,
    failure: OnceLock<Error>,
}

impl Logs {
    #[inline]
    pub(super) fn failure(&self) -> Option<&Error> {
        self.failure.get()
    }

    /// Makes every later operation on the context fail, and returns the error that they will fail
    /// with.
    pub(super) fn fail(&self, error: Error) -> Error {
        self.failure.get_or_init(|| error.into_context_failure()).clone()
    }

    /// Logs the command that `enqueue` puts on the log's queue.
    #[inline]
    pub(super) fn append(
        &self,
        log: &Arc<Log>,
        call: &'static str,
        enqueue: impl FnOnce() -> Result<EventHandle>,
    ) -> Result<Command> {
        // The lock is held across the call, so that the log has the queue's order.
        let mut entries = log.entries.lock();
        let Entries { commands, ever_queued } = &mut *entries;
        if commands.len() >= LONG_LOG && commands.len().is_multiple_of(TRIM_INTERVAL) {
            self.retire_ended(log.queue, commands)?;
        }
        let place = Place { queue: log.queue, position: *ever_queued };
        let command = Command::new(enqueue()?, call, place);
        *ever_queued += 1;
        if commands.is_empty() {
            self.list_as_busy(log);
        }
        commands.push_back(command.clone());
        Ok(command)
    }

    /// Starts the commands of the log's queue. A failure fails the context, as they may never run.
    #[inline]
    pub(super) fn flush(&self, log: &Log) -> Result<()> {
        flush(log.cl_queue()).called("clFlush").map_err(|error| self.fail(error))
    }

    /// Flushes the queue that has `command`, unless all of that queue's commands have ended.
    pub(super) fn flush_queue_of(&self, command: &Command) -> Result<()> {
        let log = self.busy.lock().get(&command.place().queue).cloned();
        log.map_or(Ok(()), |log| self.flush(&log))
    }

    #[inline(never)]
    fn list_as_busy(&self, log: &Arc<Log>) {
        self.busy.lock().insert(log.queue, log.clone());
    }

    /// Takes the commands that have ended off every queue's log of pending commands, noting any
    /// failure.
    pub(super) fn retire_all_ended(&self) -> Result<()> {
        let busy: SmallVec<[Arc<Log>; 4]> = self.busy.lock().values().cloned().collect();
        busy.iter()
            .try_for_each(|log| self.retire_ended(log.queue, &mut log.entries.lock().commands))
    }

    /// Waits for the pending commands in `log`, and empties it. What cannot be confirmed counts as
    /// failed.
    pub(super) fn close(&self, log: &Log) {
        let _ = log.newest().as_ref().map(Command::wait_until_ended);
        let commands = &mut log.entries.lock().commands;
        // There is no later wait to ask the driver again, so a refusal gets its second try here.
        let mut retire = || self.retire_ended(log.queue, commands);
        if let Err(error) = retire().or_else(|_| retire()) {
            self.fail(error);
        }
        commands.clear();
        self.busy.lock().remove(&log.queue);
    }

    fn retire_ended(&self, queue: QueueId, commands: &mut VecDeque<Command>) -> Result<()> {
        // NVIDIA's driver answers for a command eight times as quickly once it has said that a later
        // one is complete. So a binary search first asks about the newest that has ended.
        let _ = commands.partition_point(|command| command.has_ended().unwrap_or(false));
        while let Some(oldest) = commands.front() {
            match oldest.status()? {
                Status::Unfinished => return Ok(()),
                Status::Complete => {}
                Status::Failed(error) => drop(self.fail(error)),
            }
            commands.pop_front();
        }
        self.busy.lock().remove(&queue);
        Ok(())
    }
}
