//! NumPy's `.npy` files.
//!
//! The header is read here, since the crates that can do it need a C compiler for the target.

mod dtype;
mod header;
mod literal;
mod order;

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, Write};
use std::path::Path;

use bytemuck::{cast_slice, cast_slice_mut};
use cltensor_macros::also_for;
use disqualified::ShortName;

use crate::element::Element;
use crate::error::problem::NpyProblem;
use crate::error::{Error, Result};
use crate::kinds::{SubTensor, SubTensorMut, Tensor};
use crate::layout::TensorInfo;
use crate::replace_file::replace_file;
use crate::scheduler::Scheduler;
use dtype::Number;
use header::Header;

/// A failure that has yet to be told which file it is about.
enum Problem {
    Io(io::Error),
    Contents(NpyProblem, String),
    Device(Error),
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self::Device(error)
    }
}

impl Problem {
    fn about(self, path: &Path) -> Error {
        match self {
            Self::Io(cause) => Error::io(path, cause),
            Self::Contents(problem, reason) => Error::Npy { path: path.into(), reason, problem },
            Self::Device(error) => error,
        }
    }
}

impl<T: Element, const N: usize> Tensor<T, N> {
    /// Reads a NumPy `.npy` file into a tensor on the default device. Needs the `npy` feature.
    ///
    /// The file may be of format version 1 to 3, in C or Fortran order, and in either byte order.
    /// Its dtype and rank must be the tensor's: nothing is converted. The channels of an element
    /// such as `[u8; 3]` are one more axis, the last.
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
        load(scheduler, path.as_ref()).map_err(|problem| problem.about(path.as_ref()))
    }
}

#[also_for(SubTensor<'_>, SubTensorMut<'_>)]
impl<T: Element, const N: usize> Tensor<T, N> {
    /// Writes the elements as a NumPy `.npy` file in C order. If that fails, an older
    /// file stays as it was. Needs the `npy` feature.
    ///
    /// Padding, format and quantization are not saved. See [`Tensor::load_npy`] for an example.
    pub fn save_npy(&self, path: impl AsRef<Path>) -> Result<()> {
        save(&self.view(), path.as_ref()).map_err(|problem| problem.about(path.as_ref()))
    }
}

/// The axis that the channels of `T` add to a file's shape.
fn channel_axis<T: Element>() -> Option<u64> {
    (T::NUM_CHANNELS > 1).then_some(T::NUM_CHANNELS as u64)
}

fn save<T: Element, const N: usize>(
    tensor: &SubTensor<'_, T, N>,
    path: &Path,
) -> Result<(), Problem> {
    let number = Number::of::<T>()?;
    let extents = tensor.shape().into_iter().map(|extent| extent as u64);
    let shape: Vec<_> = extents.chain(channel_axis::<T>()).collect();
    let guard = tensor.map_read::<T>()?;
    Ok(replace_file(path, |file| {
        header::write(file, number, &shape)?;
        match guard.as_slice() {
            Some(elements) => file.write_all(cast_slice(elements)),
            None => guard.rows().try_for_each(|row| file.write_all(cast_slice(row))),
        }
    })?)
}

fn load<T: Element, const N: usize>(
    scheduler: &Scheduler,
    path: &Path,
) -> Result<Tensor<T, N>, Problem> {
    let number = Number::of::<T>()?;
    let mut file = BufReader::new(File::open(path)?);
    let header = header::read(&mut file)?;
    let shape = tensor_shape::<T, N>(&header, number)?;
    let mut data = expect_bytes(file, TensorInfo::new(shape).size_in_bytes::<T>()?)?;

    let mut tensor = Tensor::<T, N>::new_on(scheduler, shape)?;
    let mut guard = tensor.map_overwrite::<T>()?;
    let bytes = cast_slice_mut(guard.as_mut_slice().expect("the tensor has no padding"));
    if header.fortran_order {
        order::read_fortran(&mut data, &header.shape, number.size(), bytes)?;
    } else {
        data.read_exact(bytes)?;
    }
    if header.dtype.is_foreign_endian() {
        order::swap_bytes(number.size(), bytes);
    }
    guard.unmap()?;
    Ok(tensor)
}

/// The shape of the tensor that a file holds, if that is a `Tensor<T, N>`.
fn tensor_shape<T: Element, const N: usize>(
    header: &Header,
    number: Number,
) -> Result<[usize; N], Problem> {
    let (dtype, found) = (&header.dtype, &header.shape);
    let shape =
        found.strip_suffix(channel_axis::<T>().as_slice()).and_then(|own| own.try_into().ok());
    if let Some(shape) = shape.filter(|_| dtype.is(number)) {
        // `header::read` has checked that the extents fit.
        return Ok(<[u64; N]>::map(shape, |extent| extent as usize));
    }
    let needed = match channel_axis::<T>() {
        Some(channels) => format!("rank {}, with {channels} channels last", N + 1),
        None => format!("rank {N}"),
    };
    Err(Problem::Contents(
        NpyProblem::OtherType,
        format!(
            "it holds {dtype} of rank {} and shape {found:?}, but a `Tensor<{}, {N}>` needs {number} of {needed}",
            found.len(),
            ShortName::of::<T>(),
        ),
    ))
}

/// The rest of a file, which is known to have at least `promised` bytes.
fn expect_bytes(mut file: BufReader<File>, promised: usize) -> Result<Box<dyn Read>, Problem> {
    let metadata = file.get_ref().metadata()?;
    let (held, data): (u64, Box<dyn Read>) = if metadata.is_file() {
        (metadata.len().saturating_sub(file.stream_position()?), Box::new(file))
    } else {
        // A pipe has no length, so memory is taken only as its bytes arrive.
        let mut bytes = Vec::new();
        (file.take(promised as u64).read_to_end(&mut bytes)? as u64, Box::new(Cursor::new(bytes)))
    };
    if held < promised as u64 {
        return Err(Problem::Contents(
            NpyProblem::Truncated,
            format!("its header promises {promised} bytes of data, but it holds only {held}"),
        ));
    }
    Ok(data)
}
