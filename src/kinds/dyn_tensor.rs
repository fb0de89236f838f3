//! The tensor whose element and rank are run-time values.

use std::fmt;

use disqualified::ShortName;

use super::sub_tensor::{SubTensor, SubTensorMut};
use super::tensor::Tensor;
use crate::element::{DataType, Element, ElementType};
use crate::error::{Error, Result};
use crate::layout::Layout;
use crate::memory::{Storage, View, ViewMut, zeroed_vec};
use crate::object::{Handle, HandleMut};
use crate::scheduler::Scheduler;

/// A tensor whose element and rank are known only at run time, as those in a model's file are.
///
/// To map it or compute with it, name its type: [`typed`](Self::typed) and
/// [`typed_mut`](Self::typed_mut) lend a sub-tensor, and [`into_typed`](Self::into_typed) gives the
/// [`Tensor`]. None of them copies. A [`Kernel`](crate::Kernel) takes it as it is, and checks it at
/// the launch.
///
/// ```
/// use cltensor::{DataType, DynTensor};
///
/// let mut tensor = DynTensor::new(DataType::F32, &[2, 3])?;
/// tensor.typed_mut::<f32, 2>()?.fill(1.5)?;
/// assert!(tensor.typed::<f32, 1>().is_err());
/// assert_eq!(tensor.into_typed::<f32, 2>()?.to_vec()?, [1.5; 6]);
/// # Ok::<(), cltensor::Error>(())
/// ```
pub struct DynTensor {
    storage: Storage,
    /// The element type that the storage's layout was computed for.
    element: &'static ElementType,
}

impl DynTensor {
    /// A tensor of zeros on the default device. The shape has 1 to 6 axes, and the type is any but
    /// [`DataType::Struct`].
    pub fn new(data_type: DataType, shape: &[usize]) -> Result<Self> {
        Self::new_on(&Scheduler::get()?, data_type, shape)
    }

    /// Like [`new`](Self::new), on a given scheduler.
    pub fn new_on(scheduler: &Scheduler, data_type: DataType, shape: &[usize]) -> Result<Self> {
        Self::zeroed(scheduler, element_of(data_type)?, shape)
    }

    /// A tensor on the default device with a copy of `bytes`, which are dense, row-major and in the
    /// host's byte order. They need no alignment.
    ///
    /// ```
    /// use cltensor::{DataType, DynTensor};
    ///
    /// let tensor = DynTensor::from_bytes(DataType::I16, &[1], &(-2i16).to_ne_bytes())?;
    /// assert_eq!(tensor.typed::<i16, 1>()?.to_vec()?, [-2]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn from_bytes(data_type: DataType, shape: &[usize], bytes: &[u8]) -> Result<Self> {
        Self::from_bytes_on(&Scheduler::get()?, data_type, shape, bytes)
    }

    /// Like [`from_bytes`](Self::from_bytes), on a given scheduler.
    pub fn from_bytes_on(
        scheduler: &Scheduler,
        data_type: DataType,
        shape: &[usize],
        bytes: &[u8],
    ) -> Result<Self> {
        let expected = Layout::dense(element_of(data_type)?, shape)?.buffer_size();
        if bytes.len() != expected {
            return Err(Error::LengthMismatch { expected, found: bytes.len(), unit: "bytes" });
        }
        let mut tensor = Self::new_on(scheduler, data_type, shape)?;
        tensor.view_mut().write(bytes)?;
        Ok(tensor)
    }

    /// A copy of the elements' bytes, with no padding: the inverse of
    /// [`from_bytes`](Self::from_bytes).
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = zeroed_vec(self.storage.layout().num_bytes())?;
        self.view().read(&mut bytes).map(|()| bytes)
    }

    /// The type of one channel of the tensor's element.
    pub fn data_type(&self) -> DataType {
        self.element.data_type
    }

    /// The number of channels in an element: 1, unless the tensor came from a `Tensor` of arrays.
    pub fn num_channels(&self) -> usize {
        self.element.channels
    }

    /// The extent of each axis, outermost first.
    pub fn shape(&self) -> &[usize] {
        self.storage.layout().extents()
    }

    /// The queue that the tensor's maps, fills and copies go to.
    pub fn scheduler(&self) -> &Scheduler {
        self.view().buffer().scheduler()
    }

    /// Borrows the whole tensor as a typed view, for reading. The wrong element or rank is an
    /// [`Error::TypeMismatch`].
    pub fn typed<T: Element, const N: usize>(&self) -> Result<SubTensor<'_, T, N>> {
        self.expect::<T, N>()?;
        Ok(Handle::new(self.view()).into())
    }

    /// Borrows the whole tensor as a typed view, for writing. The wrong element or rank is an
    /// [`Error::TypeMismatch`].
    pub fn typed_mut<T: Element, const N: usize>(&mut self) -> Result<SubTensorMut<'_, T, N>> {
        self.expect::<T, N>()?;
        Ok(SubTensorMut::from(HandleMut::new(self.view_mut())))
    }

    /// Converts to a `Tensor` without copying. The wrong element or rank is an
    /// [`Error::TypeMismatch`], and the tensor is then dropped: to try several types, ask
    /// [`data_type`](Self::data_type) first.
    pub fn into_typed<T: Element, const N: usize>(self) -> Result<Tensor<T, N>> {
        self.expect::<T, N>()?;
        Ok(Tensor::wrap(self.storage))
    }

    fn expect<T: Element, const N: usize>(&self) -> Result<()> {
        let wanted = ElementType::of::<T>();
        if (self.element.id, self.shape().len()) == (wanted.id, N) {
            return Ok(());
        }
        Err(Error::TypeMismatch {
            element: self.element.name(),
            shape: self.shape().to_vec(),
            wanted_element: wanted.name(),
            wanted_rank: N,
        })
    }

    pub(crate) fn zeroed(
        scheduler: &Scheduler,
        element: &'static ElementType,
        shape: &[usize],
    ) -> Result<Self> {
        Ok(Self { storage: Storage::zeroed(scheduler, Layout::dense(element, shape)?)?, element })
    }

    pub(crate) fn element(&self) -> &'static ElementType {
        self.element
    }

    pub(crate) fn view(&self) -> View<'_> {
        self.storage.view()
    }

    pub(crate) fn view_mut(&mut self) -> ViewMut<'_> {
        self.storage.view_mut()
    }

    /// A writable view of the whole buffer as bytes, padding included.
    #[cfg(any(feature = "npy", feature = "safetensors"))]
    pub(crate) fn bytes_mut(&mut self) -> SubTensorMut<'_, u8, 1> {
        SubTensorMut::from(HandleMut::new(self.storage.all_bytes_mut()))
    }
}

fn element_of(data_type: DataType) -> Result<&'static ElementType> {
    data_type.element().ok_or_else(|| Error::Parameter {
        name: "data type",
        value: format!("{data_type:?}"),
        allowed: "a number or a quantized type",
    })
}

/// Erases the tensor's type without copying. `into_typed` gives back the same buffer, element and
/// info.
impl<T: Element, const N: usize> From<Tensor<T, N>> for DynTensor {
    fn from(tensor: Tensor<T, N>) -> Self {
        Self { storage: tensor.into_storage(), element: ElementType::of::<T>() }
    }
}

impl fmt::Debug for DynTensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DynTensor")
            .field("element", &ShortName(self.element.name()))
            .field("shape", &self.shape())
            .field("device", &self.scheduler().device().name())
            .finish()
    }
}
