//! A `.npz` file: a zip archive with a `.npy` file for each name.

use std::collections::BTreeMap;
use std::io::{self, BufReader, Read, Seek, Take, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::array::{self, Array};
use super::directory::{self, SUFFIX, blame_contents};
use super::header::{self, Header};
use crate::error::abridge::abridge;
use crate::error::problem::FileProblem;
use crate::interop::stored::{
    Entries, Entry, Failure, Room, check_axes, check_count, read_bytes, remaining, shape_of_numbers,
};
use crate::kinds::DynTensor;
use crate::scheduler::Scheduler;

/// The bytes that any archive may inflate to, however small it is. Without a limit, a zip bomb of a
/// few megabytes could fill any device.
const ALWAYS_ALLOWED: u64 = 1 << 30;
/// How many times its own size an archive may inflate to, if that is more than `ALWAYS_ALLOWED`.
const MAX_RATIO: u64 = 100;

/// The best compression ratio that deflate can reach. A member that claims more has a false size.
const BEST_DEFLATE_RATIO: u64 = 1032;

/// An open archive, which reads one member at a time.
pub(crate) struct Npz<R> {
    archive: ZipArchive<BufReader<R>>,
    file_length: u64,
}

impl<R: Read + Seek> Npz<R> {
    /// Reads the directory, and the header of each array.
    pub(crate) fn open(mut reader: R) -> Result<(Self, Entries), Failure> {
        let extent = remaining(&mut reader)?;
        let archive = directory::read(reader, extent.start)?;
        let mut npz = Self { archive, file_length: extent.end - extent.start };
        let arrays = npz.list_arrays()?;

        let inflated = ALWAYS_ALLOWED.max(npz.file_length.saturating_mul(MAX_RATIO));
        let origin = "that an archive of this size may inflate to; save it uncompressed";
        let mut room = Room::new(inflated, origin);
        for (name, index) in &arrays {
            room.take(npz.inflated_length(*index)?).map_err(|failure| failure.of_tensor(name))?;
        }
        let describe = |(name, index): (String, usize)| match npz.describe(index) {
            Ok(entry) => Ok((name, entry)),
            Err(failure) => Err(blame_contents(failure).of_tensor(&name)),
        };
        let entries = arrays.into_iter().map(describe).collect::<Result<_, _>>()?;
        Ok((npz, entries))
    }

    pub(crate) fn load(
        &mut self,
        scheduler: &Scheduler,
        entry: &Entry,
    ) -> Result<DynTensor, Failure> {
        self.read_whole(entry, |header, data| {
            Array::as_stored(header)?.load(scheduler, entry.length, data)
        })
    }

    pub(crate) fn load_bytes(&mut self, entry: &Entry) -> Result<Vec<u8>, Failure> {
        self.read_whole(entry, |header, mut data| {
            if header.dtype.is_foreign_endian() || header.fortran_order && header.shape.len() > 1 {
                let reason = "its bytes are in Fortran order or the other byte order, which only \
                              `load` rearranges";
                return Err(Failure::contents(FileProblem::OtherType, reason));
            }
            read_bytes(&mut data, entry.length)
        })
    }

    /// The name and member index of each array. Members that are not `.npy` files are skipped, as
    /// an archive that was not made by NumPy may have some.
    fn list_arrays(&self) -> Result<Vec<(String, usize)>, Failure> {
        let mut arrays = Vec::new();
        for (index, path) in self.archive.file_names().enumerate() {
            let path = path?;
            // macOS keeps each file's attributes in `__MACOSX/`, under `._` and the file's name.
            let is_attributes = path.starts_with("__MACOSX/") && path.contains("/._");
            let name = path.strip_suffix(SUFFIX).filter(|_| !is_attributes);
            arrays.extend(name.map(|name| (name.into(), index)));
        }
        if arrays.is_empty() && !self.archive.is_empty() {
            let reason = "it is a zip archive, but has no .npy file in it";
            return Err(Failure::contents(FileProblem::Format, reason));
        }
        Ok(arrays)
    }

    /// The most bytes that the archive's member at `index` can inflate to.
    fn inflated_length(&self, index: usize) -> Result<u64, Failure> {
        let member = self.archive.by_index_data(index)?;
        let is_stored = member.compression() == CompressionMethod::Stored;
        let ratio = if is_stored { 1 } else { BEST_DEFLATE_RATIO };
        Ok(member.size().min(member.compressed_size().min(self.file_length).saturating_mul(ratio)))
    }

    /// A member's header, and the data that follow it.
    fn open_member(&mut self, index: usize) -> Result<(Header, Take<impl Read>), Failure> {
        let length = self.inflated_length(index)?;
        let mut data = self.archive.by_index(index)?.take(length);
        Ok((header::read(&mut data)?, data))
    }

    fn describe(&mut self, index: usize) -> Result<Entry, Failure> {
        let (header, data) = self.open_member(index)?;
        check_axes(&header.shape)?;
        let length = header.data_length().unwrap_or(data.limit());
        if length > data.limit() {
            return Err(Failure::truncated(length, data.limit()));
        }
        let numbers = header.dtype.numbers();
        let element = numbers.and_then(|(_, number)| number.element());
        Ok(Entry {
            element: element.ok_or_else(|| abridge(&header.dtype.to_string())),
            shape: shape_of_numbers(&header.shape, numbers.map_or(1, |(count, _)| count)),
            length,
            position: index as u64,
            shard: 0,
        })
    }

    /// Calls `read` with a member's header and data, and then reads the rest of the member so that
    /// its checksum is verified.
    fn read_whole<T>(
        &mut self,
        entry: &Entry,
        read: impl FnOnce(Header, &mut dyn Read) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let outcome = self.open_member(entry.position as usize).and_then(|(header, mut data)| {
            let contents = read(header, &mut data)?;
            // The `zip` crate verifies the checksum only when a read reaches the member's end, so
            // allow one byte more.
            data.set_limit(data.limit() + 1);
            io::copy(&mut data, &mut io::sink())?;
            Ok(contents)
        });
        outcome.map_err(blame_contents)
    }
}

pub(crate) fn write(
    file: impl Write + Seek,
    tensors: &BTreeMap<String, DynTensor>,
) -> Result<(), Failure> {
    check_count("tensors", tensors.len())?;
    // As in NumPy's files, every member has the 64-bit sizes that one of 4 GiB needs.
    let options =
        SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
    let mut archive = ZipWriter::new(file);
    let mut write_member = |name: &str, tensor: &DynTensor| {
        // Python ends a member's name at a NUL.
        let longest = usize::from(u16::MAX) - SUFFIX.len();
        if name.len() > longest || name.contains('\0') {
            let reason = format!("a name may have {longest} bytes, and no NUL");
            return Err(Failure::contents(FileProblem::Name, reason));
        }
        archive.start_file(format!("{name}{SUFFIX}"), options)?;
        array::write(&mut archive, tensor.element(), &tensor.view())
    };
    for (name, tensor) in tensors {
        write_member(name, tensor).map_err(|failure| failure.of_tensor(name))?;
    }
    archive.finish()?;
    Ok(())
}
