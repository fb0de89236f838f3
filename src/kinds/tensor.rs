//! The tensor.

use std::marker::PhantomData;

use crate::element::{Element, QuantizationInfo};
use crate::error::{Error, Result};
use crate::kinds::{SubTensor, SubTensorMut};
use crate::layout::{Axes, Layout, TensorInfo};
use crate::memory::{Storage, zeroed_vec};
use crate::object::owned::Owned;
use crate::object::{Handle, HandleMut};
use crate::scheduler::Scheduler;
use cltensor_macros::cl_object;
use opencl3::types::cl_mem;

cl_object! {
    /// An array of `T` with `N` axes, 1 to 6, in a device's memory. A new one holds zeros.
    ///
    /// Shapes and indices are outermost first, and the last axis is contiguous.
    ///
    /// ```
    /// use cltensor::{Padding, Tensor, TensorInfo};
    ///
    /// let mut image = Tensor::<u8, 2>::new([480, 640])?;
    /// image.map::<u8>()?[[10, 20]] = 255;
    ///
    /// let info = TensorInfo::new([3, 224, 224]).with_padding(Padding::uniform(1));
    /// let planes = Tensor::<f32, 3>::new(info)?;
    /// assert_eq!(planes.size_in_bytes(), 3 * 226 * 226 * 4);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    ///
    /// Another rank fails to compile, and so does an element of no bytes:
    ///
    /// ```compile_fail,E0080
    /// cltensor::Tensor::<u8, 7>::new([1; 7]);
    /// ```
    ///
    /// ```compile_fail,E0080
    /// cltensor::Tensor::<[u8; 0], 1>::new([8]);
    /// ```
    pub struct Tensor<T: Element, const N: usize>(info: impl Into<TensorInfo<N>>) {
        element: T,
        rank: N,
        size: info,
    }
}

impl<T: Element, const N: usize> Tensor<T, N> {
    fn with(
        info: impl Into<TensorInfo<N>>,
        store: impl FnOnce(Layout) -> Result<Storage>,
    ) -> Result<Self> {
        Ok(Self { __object: Owned::with(info.into(), store)?, __generics: PhantomData })
    }

    /// Gives `storage` a type. The caller ensures that it has elements of `T` and `N` axes.
    pub(super) fn wrap(storage: Storage) -> Self {
        Self { __object: Owned::wrap(storage), __generics: PhantomData }
    }

    pub(super) fn into_storage(self) -> Storage {
        self.__object.storage
    }

    /// Allocates a tensor without zeroing its elements. The caller must have a command write every
    /// element before anything reads one, and drop the tensor if that fails.
    pub(crate) fn unwritten_on(
        scheduler: &Scheduler,
        info: impl Into<TensorInfo<N>>,
    ) -> Result<Self> {
        Self::with(info, |layout| Storage::uninitialised(scheduler, layout))
    }

    /// A tensor on the default device with a copy of `elements`, which are dense and row-major.
    ///
    /// ```
    /// let tensor = cltensor::Tensor::from_slice([2, 2], &[1u8, 2, 3, 4])?;
    /// assert_eq!(tensor.map_read::<u8>()?[[1, 0]], 3);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn from_slice(info: impl Into<TensorInfo<N>>, elements: &[T]) -> Result<Self> {
        Self::from_slice_on(&Scheduler::get()?, info, elements)
    }

    /// Like [`from_slice`](Self::from_slice), on a given scheduler.
    pub fn from_slice_on(
        scheduler: &Scheduler,
        info: impl Into<TensorInfo<N>>,
        elements: &[T],
    ) -> Result<Self> {
        Self::with(info, |layout| Storage::from_slice(scheduler, layout, elements))
    }

    /// A tensor on the default device that takes over `elements`, which are dense and row-major.
    ///
    /// Nothing is copied if the device shares the host's memory, maps are in place, there is no
    /// padding, and the vector is aligned to 16 bytes, as 64-bit system allocators align it.
    /// Elements that kernels see as a wider vector, such as `[f32; 8]`, need its alignment instead.
    ///
    /// ```
    /// let tensor = cltensor::Tensor::from_vec([1080, 1920], vec![7u8; 1080 * 1920])?;
    /// assert_eq!(tensor.map_read::<u8>()?[[1079, 1919]], 7);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn from_vec(info: impl Into<TensorInfo<N>>, elements: Vec<T>) -> Result<Self> {
        Self::from_vec_on(&Scheduler::get()?, info, elements)
    }

    /// Like [`from_vec`](Self::from_vec), on a given scheduler.
    pub fn from_vec_on(
        scheduler: &Scheduler,
        info: impl Into<TensorInfo<N>>,
        elements: Vec<T>,
    ) -> Result<Self> {
        Self::with(info, |layout| Storage::from_vec(scheduler, layout, elements))
    }

    /// A tensor over the start of another library's buffer, which it retains.
    ///
    /// It is an error if the buffer is too small, is of another context than `scheduler`, or
    /// restricts reading or writing. See [`cl_buffer`](Self::cl_buffer) for how work is ordered.
    ///
    /// # Safety
    /// - `buffer` is a live `cl_mem` that is not mapped, and the bytes of the tensor, padding
    ///   included, are initialised.
    /// - The memory behind it outlives the tensor and the tensor's queued work. Retaining does not
    ///   see to that for a buffer over a host pointer, nor for one from `cl_buffer`, whose owner
    ///   must be dropped last.
    /// - While the tensor lives, other code uses that memory only through commands on the
    ///   tensor's [`cl_queue`](Scheduler::cl_queue), and queues none while a guard or a `Pending`
    ///   of the tensor exists. Another tensor over the same memory counts as other code.
    ///
    /// ```
    /// use cltensor::Tensor;
    ///
    /// let flat = Tensor::from_slice([4], &[1u32, 2, 3, 4])?;
    /// // SAFETY: `flat` is initialised, outlives `square`, and is not used again.
    /// let square = unsafe { Tensor::<u32, 2>::from_cl_buffer(flat.scheduler(), [2, 2], flat.cl_buffer()?) }?;
    /// assert_eq!(square.map_read::<u32>()?[[1, 0]], 3);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub unsafe fn from_cl_buffer(
        scheduler: &Scheduler,
        info: impl Into<TensorInfo<N>>,
        buffer: cl_mem,
    ) -> Result<Self> {
        // SAFETY: `from_cl_mem` has the same contract as this function, which the caller upholds.
        Self::with(info, |layout| unsafe { Storage::from_cl_mem(scheduler, layout, buffer) })
    }

    /// A copy on the same scheduler, with the same info and the same bytes, padding included.
    ///
    /// ```
    /// let mut original = cltensor::Tensor::from_slice([2], &[1u8, 2])?;
    /// let copy = original.try_clone()?;
    /// original.clear()?;
    /// assert_eq!(copy.to_vec()?, [1, 2]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn try_clone(&self) -> Result<Self> {
        let mut copy = Self::new_on(self.scheduler(), self.info())?;
        copy.__object.storage.all_bytes_mut().copy_from(&self.__object.storage.all_bytes())?;
        Ok(copy)
    }

    /// A view of the elements in another shape, as [`SubTensor::reshape`] gives.
    pub fn reshape<const M: usize>(&self, shape: [usize; M]) -> Result<SubTensor<'_, T, M>> {
        self.view().reshape(shape)
    }

    /// Gives the tensor another shape with the same number of elements. Nothing is copied or
    /// queued.
    ///
    /// A tensor with padding is an error, and so is a shape that loses the axis of a per-channel
    /// quantization. To keep the tensor, or to step over padding, use [`reshape`](Self::reshape).
    ///
    /// ```
    /// let planes = cltensor::Tensor::from_slice([2, 1, 2], &[1u8, 2, 3, 4])?;
    /// let flat = planes.into_shape([4])?;
    /// assert_eq!(flat.map_read::<u8>()?[2], 3);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn into_shape<const M: usize>(self, shape: [usize; M]) -> Result<Tensor<T, M>> {
        let mut storage = self.into_storage();
        storage.reshape(Axes::new(shape))?;
        Ok(Tensor::wrap(storage))
    }

    /// Sets the scales and offsets without changing any element, as for a tensor that came from a
    /// file or an array. Scales and offsets that do not fit the shape are an error.
    ///
    /// ```
    /// use cltensor::{QSymm8, QuantizationInfo, Tensor};
    ///
    /// let mut weights = Tensor::from_slice([2], &[QSymm8(3), QSymm8(-4)])?;
    /// weights.set_quantization(QuantizationInfo::new(0.5, 0))?;
    /// assert!(weights.set_quantization(QuantizationInfo::per_channel(0, [1.0], [0])).is_err());
    /// assert_eq!(weights.dequantize()?.to_vec()?, [1.5, -2.0]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn set_quantization(&mut self, quantization: QuantizationInfo) -> Result<()> {
        self.__object.storage.set_quantization(quantization)
    }

    /// A view of the whole buffer as bytes, padding included, for a kernel that takes a plain
    /// pointer with its own stride and offset: see [`strides_in_bytes`](Self::strides_in_bytes) and
    /// [`offset_in_bytes`](Self::offset_in_bytes).
    ///
    /// ```
    /// use cltensor::{Padding, Tensor, TensorInfo};
    ///
    /// let info = TensorInfo::new([2]).with_padding(Padding::new(0, 1, 0, 1));
    /// let mut tensor = Tensor::from_slice(info, &[5u8, 6])?;
    /// tensor.as_bytes_mut().map::<u8>()?[3] = 9;
    /// assert_eq!(tensor.as_bytes().to_vec()?, [0, 5, 6, 9]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn as_bytes(&self) -> SubTensor<'_, u8, 1> {
        Handle::new(self.__object.storage.all_bytes()).into()
    }

    /// Like [`as_bytes`](Self::as_bytes), but writable.
    pub fn as_bytes_mut(&mut self) -> SubTensorMut<'_, u8, 1> {
        HandleMut::new(self.__object.storage.all_bytes_mut()).into()
    }

    /// A copy of the whole buffer, padding included.
    ///
    /// ```
    /// use cltensor::{Padding, Tensor, TensorInfo};
    ///
    /// let info = TensorInfo::new([2]).with_padding(Padding::new(0, 1, 0, 1));
    /// let mut tensor = Tensor::from_slice(info, &[5u8, 6])?;
    /// assert_eq!(tensor.to_bytes()?, [0, 5, 6, 0]);
    /// tensor.copy_from_bytes(&[9, 1, 2, 9])?;
    /// assert_eq!(tensor.to_vec()?, [1, 2]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = zeroed_vec(self.size_in_bytes())?;
        self.__object.storage.all_bytes().read(&mut bytes).map(|()| bytes)
    }

    /// Replaces the whole buffer, padding included: the inverse of [`to_bytes`](Self::to_bytes).
    pub fn copy_from_bytes(&mut self, bytes: &[u8]) -> Result<()> {
        let (expected, found) = (self.size_in_bytes(), bytes.len());
        if found != expected {
            return Err(Error::LengthMismatch { expected, found, unit: "bytes" });
        }
        self.__object.storage.all_bytes_mut().write(bytes)
    }
}
