//! Checking the lengths that a file claims, before memory is allocated for them.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::ops::Range;

use either::Either;

use super::failure::Failure;
use crate::error::problem::FileProblem;
use crate::scheduler::Scheduler;

/// Reads the next `count` bytes of a header. The vector grows only as they arrive, so a false
/// `count` costs no memory.
pub(crate) fn read_header_bytes(file: &mut impl Read, count: usize) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    if file.take(count as u64).read_to_end(&mut bytes)? < count {
        return Err(Failure::contents(FileProblem::Truncated, "it ends within its header"));
    }
    Ok(bytes)
}

/// A seekable reader for the rest of `file`. A pipe cannot seek, so up to `promised` bytes of it
/// are read into memory.
pub(crate) fn rest_of_file(file: File, promised: u64) -> io::Result<impl Read + Seek> {
    if file.metadata()?.is_file() {
        return Ok(Either::Left(file));
    }
    let mut bytes = Vec::new();
    file.take(promised).read_to_end(&mut bytes)?;
    Ok(Either::Right(Cursor::new(bytes)))
}

/// The range of offsets from `reader`'s position to its end. The position is left unchanged.
pub(crate) fn remaining(reader: &mut impl Seek) -> io::Result<Range<u64>> {
    let (start, end) = (reader.stream_position()?, reader.seek(SeekFrom::End(0))?);
    reader.seek(SeekFrom::Start(start))?;
    Ok(start..end.max(start))
}

/// A limit on the bytes of all the tensors in one file.
pub(crate) struct Room {
    limit: u64,
    taken: u64,
    /// The words that end the error message and say where the limit comes from, such as "that the
    /// device has".
    origin: &'static str,
}

impl Room {
    pub(crate) fn new(limit: u64, origin: &'static str) -> Self {
        Self { limit, taken: 0, origin }
    }

    /// A limit of the device's global memory. It is checked in advance because drivers allocate
    /// lazily, and some abort when they then find no memory.
    pub(crate) fn on_device(scheduler: &Scheduler) -> Self {
        Self::new(scheduler.device().global_memory_size(), "that the device has")
    }

    pub(crate) fn take(&mut self, bytes: u64) -> Result<(), Failure> {
        self.taken = self.taken.saturating_add(bytes);
        let Self { limit, taken, origin } = *self;
        if taken <= limit {
            return Ok(());
        }
        let reason = format!("it brings the total to {taken} bytes, past the {limit} {origin}");
        Err(Failure::contents(FileProblem::TooLarge, reason))
    }
}
