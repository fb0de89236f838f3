//! The tensors' bytes, which follow the header.

use std::io::{Read, Seek, SeekFrom};

use super::header::Header;
use crate::interop::stored::{Entry, Failure, new_tensor, read_bytes, remaining, upload_in_pieces};
use crate::kinds::DynTensor;
use crate::scheduler::Scheduler;

/// The data section of a safetensors file, checked to be long enough for its header's entries. Only
/// the bytes that are asked for are read.
pub(crate) struct Data<R> {
    reader: R,
    start: u64,
}

impl<R: Read + Seek> Data<R> {
    /// Checks that the file holds all the data that `header` promises. `reader` must be just past
    /// the header.
    pub(crate) fn new(header: &Header, mut reader: R) -> Result<Self, Failure> {
        let extent = remaining(&mut reader)?;
        let held = extent.end - extent.start;
        let is_cut = |(_, entry): &(_, &Entry)| entry.position + entry.length > held;
        if let Some((name, cut)) = header.in_stored_order().into_iter().find(is_cut) {
            return Err(Failure::truncated(cut.length, held - cut.position).of_tensor(name));
        }
        Ok(Self { reader, start: extent.start })
    }

    pub(crate) fn load(
        &mut self,
        scheduler: &Scheduler,
        entry: &Entry,
    ) -> Result<DynTensor, Failure> {
        let mut tensor = new_tensor(scheduler, entry.element()?, &entry.shape)?;
        self.reader.seek(SeekFrom::Start(self.start + entry.position))?;
        upload_in_pieces(&mut tensor, |piece| Ok(self.reader.read_exact(piece)?))?;
        Ok(tensor)
    }

    pub(crate) fn load_bytes(&mut self, entry: &Entry) -> Result<Vec<u8>, Failure> {
        self.reader.seek(SeekFrom::Start(self.start + entry.position))?;
        read_bytes(&mut self.reader, entry.length)
    }
}
