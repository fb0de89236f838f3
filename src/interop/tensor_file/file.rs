//! An open file of named tensors, and what can be asked of it.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use crate::element::DataType;
use crate::error::Result;
use crate::error::problem::FileProblem;
#[cfg(feature = "npy")]
use crate::interop::npy::archive::Npz;
#[cfg(feature = "safetensors")]
use crate::interop::safetensors::data::Data;
use crate::interop::stored::{Entries, Entry, Failure, Room};
use crate::kinds::DynTensor;
use crate::scheduler::Scheduler;

/// The empty path that errors show for a `TensorFile` that was opened from a reader.
pub(super) fn no_path() -> &'static Path {
    Path::new("")
}

/// An open safetensors or `.npz` file, or a checkpoint of several files. Opening it reads only the
/// headers, and each tensor is read when it is asked for. Needs the `safetensors` or `npy` feature.
///
/// `R` is what it reads from: a file, bytes in a [`Cursor`](std::io::Cursor), or an app's asset.
///
/// ```
/// # #[cfg(feature = "safetensors")] {
/// use std::io::Cursor;
/// use cltensor::{DataType, TensorFile};
///
/// let header = br#"{"bias":{"dtype":"I8","shape":[2],"data_offsets":[0,2]}}"#;
/// let bytes = [&(header.len() as u64).to_le_bytes()[..], header, &[3, 4]].concat();
/// let file = TensorFile::safetensors(Cursor::new(&bytes))?;
/// assert_eq!((file.data_type("bias")?, file.shape("bias")?), (DataType::I8, &[2][..]));
/// assert_eq!(file.load("bias")?.typed::<i8, 1>()?.to_vec()?, [3, 4]);
/// # }
/// # Ok::<(), cltensor::Error>(())
/// ```
pub struct TensorFile<R = File> {
    /// The file or the index that was opened, for errors. It is empty for a reader.
    pub(super) path: PathBuf,
    pub(super) entries: Entries,
    pub(super) metadata: BTreeMap<String, String>,
    pub(super) shards: Vec<Shard<R>>,
}

/// One of the files that hold the tensors' bytes.
pub(super) struct Shard<R> {
    pub(super) path: PathBuf,
    /// The file's reader. It is behind a lock so that loading needs only `&self`, and so works
    /// while `names` borrows the `TensorFile`.
    pub(super) source: Mutex<Source<R>>,
}

pub(super) enum Source<R> {
    #[cfg(feature = "npy")]
    Npz(Npz<R>),
    #[cfg(feature = "safetensors")]
    Safetensors(Data<R>),
}

impl<R> TensorFile<R> {
    /// A `TensorFile` of a single shard, with no metadata.
    pub(super) fn new(path: &Path, source: Source<R>, entries: Entries) -> Self {
        let shards = vec![Shard { path: path.into(), source: Mutex::new(source) }];
        Self { path: path.into(), entries, metadata: BTreeMap::new(), shards }
    }

    /// The names of the file's tensors, sorted.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> + DoubleEndedIterator + Clone {
        self.entries.keys().map(String::as_str)
    }

    /// The shape that a tensor is loaded with. A scalar has shape `[1]`, and a complex number gains
    /// a last axis of 2.
    pub fn shape(&self, name: &str) -> Result<&[usize]> {
        Ok(&self.entry(name)?.shape)
    }

    /// The type that a tensor is loaded with. If it is one that no tensor has, such as `F8_E4M3`,
    /// the error names it, and [`load_bytes`](Self::load_bytes) can still read it.
    pub fn data_type(&self, name: &str) -> Result<DataType> {
        self.with_entry(name, |entry, _| Ok(entry.element()?.data_type))
    }

    /// A safetensors file's `__metadata__`, or that of a checkpoint's first shard. A value that is
    /// not a string is given as JSON. A `.npz` file has none.
    pub fn metadata(&self) -> &BTreeMap<String, String> {
        &self.metadata
    }

    fn entry(&self, name: &str) -> Result<&Entry> {
        self.entries.get(name).ok_or_else(|| {
            let reason = "the file has no tensor of that name; `names()` lists those that it has";
            let failure = Failure::contents(FileProblem::NoSuchTensor, reason);
            failure.of_tensor(name).in_archive(&self.path)
        })
    }

    /// Runs `work` on the header entry of the named tensor, and adds the tensor's name and its file
    /// to any error.
    fn with_entry<T>(
        &self,
        name: &str,
        work: impl FnOnce(&Entry, &Mutex<Source<R>>) -> Result<T, Failure>,
    ) -> Result<T> {
        let entry = self.entry(name)?;
        let Shard { path, source } = &self.shards[entry.shard];
        work(entry, source).map_err(|failure| failure.of_tensor(name).in_archive(path))
    }
}

impl<R: Read + Seek> TensorFile<R> {
    /// Reads one tensor onto the default device. It passes through the host a few megabytes at a
    /// time, unless a `.npz` file stores it in Fortran order.
    pub fn load(&self, name: &str) -> Result<DynTensor> {
        self.load_on(&Scheduler::get()?, name)
    }

    /// [`load`](Self::load) on a given scheduler.
    pub fn load_on(&self, scheduler: &Scheduler, name: &str) -> Result<DynTensor> {
        self.with_entry(name, |entry, source| {
            entry.element()?;
            match &mut *source.lock() {
                #[cfg(feature = "npy")]
                Source::Npz(archive) => archive.load(scheduler, entry),
                #[cfg(feature = "safetensors")]
                Source::Safetensors(data) => data.load(scheduler, entry),
            }
        })
    }

    /// Reads one tensor's bytes onto the host, whatever its type. It needs no device.
    ///
    /// They are in row-major order and the host's byte order. An array that a `.npz` file stores
    /// otherwise is an error.
    pub fn load_bytes(&self, name: &str) -> Result<Vec<u8>> {
        self.with_entry(name, |entry, source| match &mut *source.lock() {
            #[cfg(feature = "npy")]
            Source::Npz(archive) => archive.load_bytes(entry),
            #[cfg(feature = "safetensors")]
            Source::Safetensors(data) => data.load_bytes(entry),
        })
    }

    /// Loads every tensor in the file's own order, once all are known to suit the device.
    pub(super) fn load_all(&self, scheduler: &Scheduler) -> Result<BTreeMap<String, DynTensor>> {
        let mut entries = Vec::from_iter(&self.entries);
        entries.sort_by_key(|(_, entry)| (entry.shard, entry.position));
        let mut room = Room::on_device(scheduler);
        for (name, _) in &entries {
            self.with_entry(name, |entry, _| entry.element().and(room.take(entry.length)))?;
        }
        let mut tensors = BTreeMap::new();
        for (name, _) in entries {
            tensors.insert(name.clone(), self.load_on(scheduler, name)?);
        }
        Ok(tensors)
    }
}

impl<R> fmt::Debug for TensorFile<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TensorFile")
            .field("tensors", &self.entries.len())
            .field("shards", &self.shards.len())
            .finish_non_exhaustive()
    }
}

static_assertions::assert_impl_all!(TensorFile: Send, Sync);
