//! A `.npz` file: a zip archive with a `.npy` file for each name.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::Path;

use zip::read::read_zipfile_from_stream;
use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::array::{self, Array};
use super::header;
use crate::error::Result;
use crate::error::problem::FileProblem;
use crate::interop::stored::{Failure, Room};
use crate::kinds::DynTensor;
use crate::replace_file::replace_file;
use crate::scheduler::Scheduler;

const SUFFIX: &str = ".npy";

/// An archive may inflate to this much, or to `MAX_RATIO` times its size if that is more. A few
/// megabytes could otherwise fill any device.
const ALWAYS_ALLOWED: u64 = 1 << 30;
const MAX_RATIO: u64 = 100;

/// Deflate cannot do better, so a member that claims more is lying.
const BEST_DEFLATE_RATIO: u64 = 1032;

impl DynTensor {
    /// Reads every array of a NumPy `.npz` file onto the default device. Needs the `npy` feature.
    ///
    /// Each is read as by [`load_npy`](Self::load_npy). A compressed archive may inflate to 1 GiB,
    /// or to 100 times its size if that is more.
    ///
    /// ```
    /// use std::collections::BTreeMap;
    /// use cltensor::{DynTensor, Tensor};
    ///
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("layer.npz");
    /// let bias = Tensor::from_slice([2], &[0.5f32, -1.0])?;
    /// DynTensor::save_npz(&path, &BTreeMap::from([("bias".into(), bias.into())]))?;
    /// assert_eq!(DynTensor::load_npz(&path)?["bias"].typed::<f32, 1>()?.to_vec()?, [0.5, -1.0]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn load_npz(path: impl AsRef<Path>) -> Result<BTreeMap<String, Self>> {
        Self::load_npz_on(&Scheduler::get()?, path)
    }

    /// [`load_npz`](Self::load_npz) on a given scheduler.
    pub fn load_npz_on(
        scheduler: &Scheduler,
        path: impl AsRef<Path>,
    ) -> Result<BTreeMap<String, Self>> {
        load(scheduler, path.as_ref()).map_err(|failure| failure.in_archive(path.as_ref()))
    }

    /// Writes a NumPy `.npz` file, uncompressed as `numpy.savez` does. If that fails, an older file
    /// stays as it was. Needs the `npy` feature.
    pub fn save_npz(path: impl AsRef<Path>, tensors: &BTreeMap<String, Self>) -> Result<()> {
        replace_file(path.as_ref(), |file| write(file, tensors))
            .map_err(|failure| failure.in_archive(path.as_ref()))
    }
}

/// An array in an archive.
struct Member {
    index: usize,
    name: String,
    /// The most that it can inflate to.
    length: u64,
}

fn load(scheduler: &Scheduler, path: &Path) -> Result<BTreeMap<String, DynTensor>, Failure> {
    let file = File::open(path)?;
    let mut archive = match ZipArchive::new(BufReader::new(&file)) {
        Ok(archive) => archive,
        Err(error) => return Err(explain_unreadable(&file, error.into())),
    };
    let file_length = file.metadata()?.len();
    let members = list_arrays(&archive, file_length)?;

    let inflated = ALWAYS_ALLOWED.max(file_length.saturating_mul(MAX_RATIO));
    let origin = "that an archive of this size may inflate to; save it uncompressed";
    for mut room in [Room::new(inflated, origin), Room::on_device(scheduler)] {
        for member in &members {
            room.take(member.length).map_err(|failure| failure.of_tensor(&member.name))?;
        }
    }
    let load = |member: Member| match load_member(scheduler, &mut archive, &member) {
        Ok(tensor) => Ok((member.name, tensor)),
        Err(failure) => Err(blame_contents(failure).of_tensor(&member.name)),
    };
    members.into_iter().map(load).collect()
}

/// Leaves out what else an archive that was made by hand may hold.
fn list_arrays(
    archive: &ZipArchive<impl Read + Seek>,
    file_length: u64,
) -> Result<Vec<Member>, Failure> {
    let mut members = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_data(index)?;
        let path = entry.name()?;
        // macOS keeps each file's attributes in that folder, under the file's name.
        if let Some(name) = path.strip_suffix(SUFFIX).filter(|_| !path.starts_with("__MACOSX/")) {
            let is_stored = entry.compression() == CompressionMethod::Stored;
            let ratio = if is_stored { 1 } else { BEST_DEFLATE_RATIO };
            let most = entry.compressed_size().min(file_length).saturating_mul(ratio);
            members.push(Member { index, name: name.into(), length: entry.size().min(most) });
        }
    }
    if members.is_empty() && !archive.is_empty() {
        let reason = "it is a zip archive, but has no .npy file in it";
        return Err(Failure::contents(FileProblem::Format, reason));
    }
    Ok(members)
}

fn load_member(
    scheduler: &Scheduler,
    archive: &mut ZipArchive<impl Read + Seek>,
    member: &Member,
) -> Result<DynTensor, Failure> {
    let mut data = archive.by_index(member.index)?.take(member.length);
    let array = Array::as_stored(header::read(&mut data)?)?;
    let tensor = array.load(scheduler, data.limit(), &mut data)?;
    // The checksum is compared at the member's end.
    data.set_limit(data.limit() + 1);
    io::copy(&mut data, &mut io::sink())?;
    Ok(tensor)
}

/// An archive's directory is at its end, so a cut file has none. Each member has a header of its
/// own too, which tells how far the file goes.
fn explain_unreadable(mut file: &File, failure: Failure) -> Failure {
    let Failure::Contents { reason, .. } = &failure else { return failure };
    if let Err(error) = file.rewind() {
        return error.into();
    }
    let (mut file, mut last) = (BufReader::new(file), None);
    while let Ok(Some(member)) = read_zipfile_from_stream(&mut file) {
        last = member.name().ok().map(String::from);
    }
    let Some(last) = last else {
        let reason = format!("it is not a .npz file, which is a zip archive ({reason})");
        return Failure::contents(FileProblem::Format, reason);
    };
    let reason = "the archive is cut short or damaged, in this tensor or after it";
    Failure::contents(FileProblem::Truncated, reason)
        .of_tensor(last.strip_suffix(SUFFIX).unwrap_or(&last))
}

/// Bad compressed data and wrong checksums come as I/O errors, but not from the operating system.
fn blame_contents(failure: Failure) -> Failure {
    match failure {
        Failure::Io(error) if error.raw_os_error().is_none() => {
            Failure::contents(FileProblem::Damaged, format!("it is damaged: {error}"))
        }
        other => other,
    }
}

impl From<ZipError> for Failure {
    fn from(error: ZipError) -> Self {
        match error {
            ZipError::Io(error) => blame_contents(error.into()),
            ZipError::InvalidArchive(_) => Self::contents(FileProblem::Damaged, error.to_string()),
            _ => Self::contents(FileProblem::Format, error.to_string()),
        }
    }
}

fn write(file: impl Write + Seek, tensors: &BTreeMap<String, DynTensor>) -> Result<(), Failure> {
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
