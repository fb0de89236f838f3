//! Small records that a program keeps in the cache from one run to the next.

use std::env;
use std::time::UNIX_EPOCH;

use nanoserde::{DeBin, SerBin};

use super::cache::{Entry, Purpose};
use super::input::Input;
use crate::scheduler::Device;

/// The place for one record about one device. A program that is built again starts with no notes, as
/// they may be about source that has changed.
pub(crate) struct Note {
    entry: Entry,
    /// When the program's file was last written.
    stamp: [u8; 16],
}

impl Note {
    /// `None` if there is no cache, or no telling which program this is.
    pub(crate) fn about(device: &Device, subject: &str) -> Option<Self> {
        let program = env::current_exe().ok()?;
        let built = program.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
        let name = format!("{subject} in {}", program.display());
        let entry = Entry::of(device, &Input::new(&name, "").ok()?, Purpose::Note)?;
        Some(Self { entry, stamp: built.as_nanos().to_le_bytes() })
    }

    pub(crate) fn read<R: DeBin>(&self) -> Option<R> {
        self.entry.load().filter(|(_, stamp)| *stamp == self.stamp).map(|(record, _)| record)
    }

    pub(crate) fn write(&self, record: &impl SerBin) {
        self.entry.store(record, &self.stamp);
    }
}
