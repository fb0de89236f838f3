//! Opening, loading and saving safetensors files and checkpoints.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use super::file::{Source, TensorFile, no_path};
use crate::error::Result;
use crate::error::problem::FileProblem;
use crate::interop::safetensors::data::Data;
use crate::interop::safetensors::header::Header;
use crate::interop::safetensors::index;
use crate::interop::safetensors::save::save;
use crate::interop::stored::{Entries, Entry, Failure, rest_of_file};
use crate::kinds::DynTensor;
use crate::scheduler::Scheduler;

impl<R: Read + Seek> TensorFile<R> {
    /// Opens the safetensors file that starts where `reader` is. Needs the `safetensors` feature.
    pub fn safetensors(mut reader: R) -> Result<Self> {
        let file = Header::read(&mut reader).and_then(|header| open(no_path(), header, reader));
        file.map_err(|failure| failure.in_archive(no_path()))
    }
}

impl TensorFile {
    /// Opens a checkpoint that is in several safetensors files, by the path of its index, such as
    /// `model.safetensors.index.json`. Needs the `safetensors` feature.
    ///
    /// Each shard must be in the index's folder or below it, and have the tensors that the index
    /// says. All the shards stay open.
    pub fn safetensors_index(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let (mut entries, mut shards, mut metadata) = (Entries::new(), Vec::new(), None);
        for (shard_path, names) in index::read(path).map_err(|failure| failure.in_archive(path))? {
            let mut shard = open_path(&shard_path, |file, _| Ok(file))?;
            for name in names {
                let Some(entry) = shard.entries.remove(&name) else {
                    let reason = "the index puts it in this shard, which does not have it";
                    let failure = Failure::contents(FileProblem::NoSuchTensor, reason);
                    return Err(failure.of_tensor(&name).in_archive(&shard_path));
                };
                entries.insert(name, Entry { shard: shards.len(), ..entry });
            }
            shards.extend(shard.shards);
            metadata.get_or_insert(shard.metadata);
        }
        Ok(Self { path: path.into(), entries, metadata: metadata.unwrap_or_default(), shards })
    }
}

/// Makes a `TensorFile` from a parsed header. `data` must be just past that header.
fn open<R: Read + Seek>(path: &Path, header: Header, data: R) -> Result<TensorFile<R>, Failure> {
    let source = Source::Safetensors(Data::new(&header, data)?);
    Ok(TensorFile { metadata: header.metadata, ..TensorFile::new(path, source, header.entries) })
}

/// Opens the safetensors file at `path`. `data_of` makes the reader of its data, from the file just
/// past its header and the number of bytes that the header promises.
fn open_path<R: Read + Seek>(
    path: &Path,
    data_of: impl FnOnce(File, u64) -> io::Result<R>,
) -> Result<TensorFile<R>> {
    let attempt = || {
        let mut file = File::open(path)?;
        let header = Header::read(&mut file)?;
        let data = data_of(file, header.data_length())?;
        open(path, header, data)
    };
    attempt().map_err(|failure| failure.in_archive(path))
}

impl DynTensor {
    /// Reads every tensor of a safetensors file onto the default device. Needs the `safetensors`
    /// feature.
    ///
    /// A scalar has shape `[1]`, a `bool` is a `u8`, and a complex number gains a last axis of 2.
    /// The file passes through the host a few megabytes at a time. [`TensorFile`] reads only the
    /// tensors that are wanted.
    ///
    /// ```
    /// use std::collections::BTreeMap;
    /// use cltensor::{DynTensor, Tensor, f16};
    ///
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("model.safetensors");
    /// let weight = Tensor::<f16, 2>::new([10, 512])?;
    /// DynTensor::save_safetensors(&path, &BTreeMap::from([("fc.weight".into(), weight.into())]))?;
    /// let model = DynTensor::load_safetensors(&path)?;
    /// assert_eq!(model["fc.weight"].typed::<f16, 2>()?.shape(), [10, 512]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn load_safetensors(path: impl AsRef<Path>) -> Result<BTreeMap<String, Self>> {
        Self::load_safetensors_on(&Scheduler::get()?, path)
    }

    /// [`load_safetensors`](Self::load_safetensors) on a given scheduler.
    pub fn load_safetensors_on(
        scheduler: &Scheduler,
        path: impl AsRef<Path>,
    ) -> Result<BTreeMap<String, Self>> {
        open_path(path.as_ref(), rest_of_file)?.load_all(scheduler)
    }

    /// Writes a safetensors file. If that fails, an older file stays as it was. Needs the
    /// `safetensors` feature.
    ///
    /// Padding, format and quantization are not saved.
    pub fn save_safetensors(
        path: impl AsRef<Path>,
        tensors: &BTreeMap<String, Self>,
    ) -> Result<()> {
        Self::save_safetensors_with_metadata(path, tensors, &BTreeMap::new())
    }

    /// [`save_safetensors`](Self::save_safetensors), with `metadata` as the file's `__metadata__`.
    ///
    /// ```
    /// use std::collections::BTreeMap;
    /// use cltensor::{DynTensor, TensorFile};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("model.safetensors");
    /// let metadata = BTreeMap::from([("format".into(), "pt".into())]);
    /// DynTensor::save_safetensors_with_metadata(&path, &BTreeMap::new(), &metadata)?;
    /// assert_eq!(TensorFile::safetensors(std::fs::File::open(&path)?)?.metadata(), &metadata);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save_safetensors_with_metadata(
        path: impl AsRef<Path>,
        tensors: &BTreeMap<String, Self>,
        metadata: &BTreeMap<String, String>,
    ) -> Result<()> {
        save(path.as_ref(), tensors, metadata).map_err(|failure| failure.in_archive(path.as_ref()))
    }
}
