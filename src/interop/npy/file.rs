//! A `.npy` file, which holds one array.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use cltensor_macros::also_for;

use super::array::{self, Array};
use super::header::{self, Header};
use crate::element::{Element, ElementType};
use crate::error::Result;
use crate::interop::stored::{Failure, remaining, rest_of_file};
use crate::kinds::{DynTensor, SubTensor, SubTensorMut, Tensor};
use crate::memory::View;
use crate::object::ClObject;
use crate::replace_file::replace_file;
use crate::scheduler::Scheduler;

impl<T: Element, const N: usize> Tensor<T, N> {
    /// Reads a NumPy `.npy` file into a tensor on the default device. Needs the `npy` feature.
    ///
    /// The file may be of format version 1 to 3, in C or Fortran order, and in either byte order.
    /// Its dtype and rank must be the tensor's: nothing is converted. The channels of an element
    /// such as `[u8; 3]` are one more axis, the last. A `bool` is a `u8`, a `complex64` an
    /// `[f32; 2]`, and a scalar has shape `[1]`. [`DynTensor::load_npy`] takes any type.
    ///
    /// ```
    /// use cltensor::Tensor;
    ///
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("photo.npy");
    /// Tensor::<[u8; 3], 2>::new([480, 640])?.save_npy(&path)?;
    /// assert_eq!(Tensor::<u8, 3>::load_npy(&path)?.shape(), [480, 640, 3]);
    /// assert!(Tensor::<f32, 3>::load_npy(&path).is_err());
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn load_npy(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_npy_on(&Scheduler::get()?, path)
    }

    /// [`load_npy`](Self::load_npy) on a given scheduler.
    pub fn load_npy_on(scheduler: &Scheduler, path: impl AsRef<Path>) -> Result<Self> {
        let interpret = |header| Array::as_type(header, ElementType::of::<T>(), N);
        load(scheduler, path.as_ref(), interpret)?.into_typed()
    }
}

#[also_for(SubTensor<'_>, SubTensorMut<'_>)]
impl<T: Element, const N: usize> Tensor<T, N> {
    /// Writes the elements as a NumPy `.npy` file in C order. If that fails, an older
    /// file stays as it was. Needs the `npy` feature.
    ///
    /// Padding, format and quantization are not saved. See [`Tensor::load_npy`] for an example.
    pub fn save_npy(&self, path: impl AsRef<Path>) -> Result<()> {
        save(path.as_ref(), ElementType::of::<T>(), &self.handle().view)
    }
}

impl DynTensor {
    /// Reads a NumPy `.npy` file of any type and rank onto the default device. Needs the `npy`
    /// feature.
    ///
    /// A scalar has shape `[1]`, a `bool` is a `u8`, and a complex number gains a last axis of 2.
    ///
    /// ```
    /// use cltensor::{DataType, DynTensor, Tensor};
    ///
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("depth.npy");
    /// Tensor::<u16, 2>::new([480, 640])?.save_npy(&path)?;
    /// let tensor = DynTensor::load_npy(&path)?;
    /// assert_eq!((tensor.data_type(), tensor.shape()), (DataType::U16, &[480, 640][..]));
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn load_npy(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_npy_on(&Scheduler::get()?, path)
    }

    /// [`load_npy`](Self::load_npy) on a given scheduler.
    pub fn load_npy_on(scheduler: &Scheduler, path: impl AsRef<Path>) -> Result<Self> {
        load(scheduler, path.as_ref(), Array::as_stored)
    }

    /// Writes the elements as a NumPy `.npy` file, as [`Tensor::save_npy`] does. Needs the `npy`
    /// feature.
    pub fn save_npy(&self, path: impl AsRef<Path>) -> Result<()> {
        save(path.as_ref(), self.element(), &self.view())
    }
}

fn load(
    scheduler: &Scheduler,
    path: &Path,
    interpret: impl FnOnce(Header) -> Result<Array, Failure>,
) -> Result<DynTensor> {
    let attempt = || {
        let mut file = File::open(path)?;
        let array = interpret(header::read(&mut file)?)?;
        let mut data = rest_of_file(file, array.length())?;
        let held = remaining(&mut data)?;
        array.load(scheduler, held.end - held.start, &mut BufReader::new(data))
    };
    attempt().map_err(|failure| failure.in_npy(path))
}

fn save(path: &Path, element: &ElementType, view: &View<'_>) -> Result<()> {
    replace_file(path, |file| array::write(file, element, view))
        .map_err(|failure| failure.in_npy(path))
}
