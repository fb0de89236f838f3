//! Holding a file to its promises, before memory is taken on the strength of them.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::ops::Range;

use either::Either;

use super::failure::Failure;
use crate::error::problem::FileProblem;
use crate::scheduler::Scheduler;

/// The next `count` bytes. Memory is taken only as they arrive.
pub(crate) fn read_header_bytes(file: &mut impl Read, count: usize) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    if file.take(count as u64).read_to_end(&mut bytes)? < count {
        return Err(Failure::contents(FileProblem::Truncated, "it ends within its header"));
    }
    Ok(bytes)
}

/// A file at the same place in a form that can seek. A pipe cannot, so it is read into memory, as
/// far as the `promised` bytes that will be wanted.
pub(crate) fn rest_of_file(file: File, promised: u64) -> io::Result<impl Read + Seek> {
    if file.metadata()?.is_file() {
        return Ok(Either::Left(file));
    }
    let mut bytes = Vec::new();
    file.take(promised).read_to_end(&mut bytes)?;
    Ok(Either::Right(Cursor::new(bytes)))
}

/// The bytes from where `reader` is to its end. It stays where it is.
pub(crate) fn remaining(reader: &mut impl Seek) -> io::Result<Range<u64>> {
    let (start, end) = (reader.stream_position()?, reader.seek(SeekFrom::End(0))?);
    reader.seek(SeekFrom::Start(start))?;
    Ok(start..end.max(start))
}

/// A limit on the bytes of all the tensors in one file.
pub(crate) struct Room {
    limit: u64,
    taken: u64,
    /// Where the limit comes from, as a message ends.
    origin: &'static str,
}

impl Room {
    pub(crate) fn new(limit: u64, origin: &'static str) -> Self {
        Self { limit, taken: 0, origin }
    }

    /// Drivers allocate lazily, and some abort when they then find no memory.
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
