//! Opening, loading and saving `.npz` files.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

use super::file::{Source, TensorFile, no_path};
use crate::error::{Error, Result};
use crate::interop::npy::archive::{self, Npz};
use crate::kinds::DynTensor;
use crate::replace_file::replace_file;
use crate::scheduler::Scheduler;

impl<R: Read + Seek> TensorFile<R> {
    /// Opens the NumPy `.npz` file that starts where `reader` is. Needs the `npy` feature.
    ///
    /// Each array is read as by [`DynTensor::load_npy`]. A compressed archive may inflate to 1 GiB,
    /// or to 100 times its size if that is more.
    pub fn npz(reader: R) -> Result<Self> {
        open(no_path(), reader)
    }
}

fn open<R: Read + Seek>(path: &Path, reader: R) -> Result<TensorFile<R>> {
    let (archive, entries) = Npz::open(reader).map_err(|failure| failure.in_archive(path))?;
    Ok(TensorFile::new(path, Source::Npz(archive), entries))
}

impl DynTensor {
    /// Reads every array of a NumPy `.npz` file onto the default device. Needs the `npy` feature.
    ///
    /// [`TensorFile::npz`] reads them one at a time, and has the details.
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
        let path = path.as_ref();
        let file = File::open(path).map_err(|cause| Error::io(path, cause))?;
        open(path, file)?.load_all(scheduler)
    }

    /// Writes a NumPy `.npz` file, uncompressed as `numpy.savez` does. If that fails, an older file
    /// stays as it was. Needs the `npy` feature.
    pub fn save_npz(path: impl AsRef<Path>, tensors: &BTreeMap<String, Self>) -> Result<()> {
        replace_file(path.as_ref(), |file| archive::write(file, tensors))
            .map_err(|failure| failure.in_archive(path.as_ref()))
    }
}
