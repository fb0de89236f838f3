//! Collecting a context's commands while profiles are being taken.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use parking_lot::Mutex;

use super::activity::{Activity, Work};
use super::report::{Profile, Span};
use super::tally::Tally;
use crate::error::Result;
use crate::scheduler::command::Command;

/// The profiles that are being taken of one context. Each gets every command.
#[derive(Default)]
pub(crate) struct Profiler {
    is_on: AtomicBool,
    num_started: AtomicU64,
    recordings: Mutex<BTreeMap<u64, Recording>>,
}

/// One profile, while it is being taken.
#[derive(Default)]
pub(super) struct Recording {
    tally: Tally,
    /// The commands whose times have not been read, oldest first, each with its row of the profile.
    unfinished: VecDeque<(usize, Command)>,
}

/// A guard for a profile that is being taken. Dropping it, as a panic does, stops the recording.
pub(super) struct Started<'a> {
    profiler: &'a Profiler,
    number: u64,
}

impl Profiler {
    /// Whether any profile is being taken.
    #[inline]
    pub(super) fn is_on(&self) -> bool {
        self.is_on.load(Ordering::Relaxed)
    }

    pub(super) fn start(&self) -> Started<'_> {
        let number = self.num_started.fetch_add(1, Ordering::Relaxed);
        let mut recordings = self.recordings.lock();
        recordings.insert(number, Recording::default());
        self.is_on.store(true, Ordering::Relaxed);
        Started { profiler: self, number }
    }

    /// Notes a command that was queued on a profiling queue.
    pub(super) fn note_command(&self, work: Work<'_>, command: &Command) {
        for recording in self.recordings.lock().values_mut() {
            let row = recording.tally.count(work);
            recording.unfinished.push_back((row, command.clone()));
            // This only frees events early. A command whose times cannot be read stays, and its
            // error is returned when the profile ends.
            let _ = recording.read_times(Command::has_ended);
        }
    }

    /// Notes that the driver's compiler was given a source for `activity`.
    pub(crate) fn note_build(&self, activity: Activity<'_>) {
        self.recordings.lock().values_mut().for_each(|each| each.tally.count_build(activity));
    }
}

impl Started<'_> {
    /// Stops recording, and returns what was recorded. A second call returns an empty recording.
    pub(super) fn stop(&self) -> Recording {
        let mut recordings = self.profiler.recordings.lock();
        let recording = recordings.remove(&self.number).unwrap_or_default();
        self.profiler.is_on.store(!recordings.is_empty(), Ordering::Relaxed);
        recording
    }
}

impl Drop for Started<'_> {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Recording {
    /// Waits for the remaining commands, and returns the whole profile. `wait` must return once a
    /// command has succeeded.
    pub(super) fn finish(mut self, wait: impl Fn(&Command) -> Result<()>) -> Result<Profile> {
        self.read_times(|command| wait(command).map(|()| true))?;
        Ok(self.tally.into_profile())
    }

    /// Adds the times of the oldest commands to the profile, for as long as they have ended.
    fn read_times(&mut self, has_ended: impl Fn(&Command) -> Result<bool>) -> Result<()> {
        while let Some((row, command)) = self.unfinished.front()
            && has_ended(command)?
        {
            let (queue, nanoseconds) = (command.place().queue.0, command.interval()?);
            self.tally.add_span(Span { row: *row, queue, nanoseconds });
            self.unfinished.pop_front();
        }
        Ok(())
    }
}
