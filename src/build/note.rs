//! Small records that a program keeps in the cache from one run to the next.

use std::env;
use std::time::UNIX_EPOCH;

use nanoserde::{DeBin, SerBin};

use super::cache::{Entry, Purpose};
use super::input::Input;
use crate::scheduler::Device;

/// An entry of the disk cache that keeps one small value about one device from run to run.
pub(crate) struct Note {
    entry: Entry,
    /// When the running executable was last modified, or zeros for a note that all executables
    /// share.
    stamp: [u8; 16],
}

impl Note {
    /// The cache entry about `subject` that all executables share. `None` if there is no cache.
    pub(crate) fn shared(device: &Device, subject: &str) -> Option<Self> {
        let entry = Entry::of(device, &Input::new(subject, "").ok()?, Purpose::Note)?;
        Some(Self { entry, stamp: [0; 16] })
    }

    /// The cache entry about `subject` for this executable alone, which is empty again once the
    /// executable has been rebuilt. `None` if there is no cache, or the executable cannot be
    /// identified.
    pub(crate) fn of_program(device: &Device, subject: &str) -> Option<Self> {
        let program = env::current_exe().ok()?;
        let built = program.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
        let note = Self::shared(device, &format!("{subject} in {}", program.display()))?;
        Some(Self { stamp: built.as_nanos().to_le_bytes(), ..note })
    }

    pub(crate) fn read<R: DeBin>(&self) -> Option<R> {
        self.entry.load().filter(|(_, stamp)| *stamp == self.stamp).map(|(record, _)| record)
    }

    pub(crate) fn write(&self, record: &impl SerBin) {
        self.entry.store(record, &self.stamp);
    }
}
