//! What tensors and sub-tensors have in common, beyond what every object has.

use cltensor_macros::also_for;

use crate::element::Element;
use crate::error::problem::QuantizationProblem;
use crate::error::{Error, Result};
use crate::kinds::{SubTensor, SubTensorMut, Tensor};
use crate::layout::TensorInfo;
use crate::object::ClObject;

/// A tensor's scales and offsets in device memory, to give to a kernel.
///
/// Each has one value for each channel, or a single one.
#[derive(Debug)]
#[non_exhaustive]
pub struct DeviceQuantization {
    /// The scales.
    pub scales: Tensor<f32, 1>,
    /// The offsets.
    pub offsets: Tensor<i32, 1>,
}

#[also_for(SubTensor<'_>, SubTensorMut<'_>)]
impl<T: Element, const N: usize> Tensor<T, N> {
    /// The tensor's shape, padding, data layout, format and quantization. A view has no padding, so
    /// a tensor made from a view's info is dense.
    pub fn info(&self) -> TensorInfo<N> {
        self.handle().view.layout().info()
    }

    /// The stride of each axis in the buffer, in bytes, outermost first.
    pub fn strides_in_bytes(&self) -> [usize; N] {
        self.handle().view.layout().strides().to_array()
    }

    /// The offset of the first element in the buffer, in bytes.
    pub fn offset_in_bytes(&self) -> usize {
        self.handle().view.layout().offset()
    }

    /// Whether the elements follow one another in the buffer, with no gap.
    ///
    /// ```
    /// let image = cltensor::Tensor::<u8, 2>::new([4, 4])?;
    /// assert!(image.sub_tensor([1, 0], [2, 4])?.is_contiguous());
    /// assert!(!image.sub_tensor([0, 1], [4, 2])?.is_contiguous());
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn is_contiguous(&self) -> bool {
        self.handle().view.layout().is_contiguous()
    }

    /// Copies the scales and offsets into new device arrays. It is an error if the tensor has none.
    ///
    /// ```
    /// use cltensor::{QAsymm8, QuantizationInfo, Tensor, TensorInfo};
    ///
    /// let info = TensorInfo::new([8]).with_quantization(QuantizationInfo::new(0.5, 3));
    /// let arrays = Tensor::<QAsymm8, 1>::new(info)?.view().quantization()?;
    /// assert_eq!((arrays.scales.to_vec()?, arrays.offsets.to_vec()?), (vec![0.5], vec![3]));
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn quantization(&self) -> Result<DeviceQuantization> {
        let info = self.info();
        let values = info.quantization_info().ok_or_else(|| Error::Quantization {
            problem: QuantizationProblem::Missing,
            reason: "the tensor has no scales: set them with `TensorInfo::with_quantization`"
                .into(),
        })?;
        let shape = [values.scales().len()];
        Ok(DeviceQuantization {
            scales: Tensor::from_slice_on(self.scheduler(), shape, values.scales())?,
            offsets: Tensor::from_slice_on(self.scheduler(), shape, values.offsets())?,
        })
    }

    /// Queues the download that the next map or copy to the host would make, and returns
    /// at once. Unlike a [`Pending`](crate::Pending) it borrows nothing, so the tensor can
    /// stay in a struct.
    ///
    /// A prefetch is only a hint. A buffer keeps one, for exactly the same elements, and any write
    /// discards it. It does nothing where maps are in place (zero-copy), or after `cl_buffer()`.
    ///
    /// ```
    /// let mut frame = cltensor::Tensor::<u8, 2>::new([1080, 1920])?;
    /// frame.fill(3)?;
    /// frame.prefetch()?;
    /// // Other work can go here.
    /// assert_eq!(frame.map_read::<u8>()?[[0, 0]], 3);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn prefetch(&self) -> Result<()> {
        self.handle().view.prefetch()
    }
}

#[also_for(SubTensorMut<'_>)]
impl<T: Element, const N: usize> Tensor<T, N> {
    /// A read-only view of the window of `shape` at `origin`. If `shape` has fewer axes than
    /// `origin`, they are the innermost.
    pub fn sub_tensor<const M: usize>(
        &self,
        origin: [usize; N],
        shape: [usize; M],
    ) -> Result<SubTensor<'_, T, M>> {
        SubTensor::new(self, origin, shape)
    }

    /// A writable view of the window of `shape` at `origin`. If `shape` has fewer axes than
    /// `origin`, they are the innermost.
    pub fn sub_tensor_mut<const M: usize>(
        &mut self,
        origin: [usize; N],
        shape: [usize; M],
    ) -> Result<SubTensorMut<'_, T, M>> {
        SubTensorMut::new(self, origin, shape)
    }

    /// Splits the tensor into two writable views: the elements before `index` along `axis`, and the
    /// rest.
    ///
    /// The halves can be mapped and given to kernels at the same time, from different threads.
    /// Their maps always go through a staging copy.
    ///
    /// ```
    /// let mut image = cltensor::Tensor::<u8, 2>::new([2, 3])?;
    /// let (left, mut right) = image.split_at_mut(1, 1)?;
    /// let mut column = left.into_mapped::<u8>()?;
    /// right.fill(2)?;
    /// column[[1, 0]] = 1;
    /// column.unmap()?;
    /// assert_eq!(image.to_vec()?, [0, 2, 2, 1, 2, 2]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn split_at_mut(
        &mut self,
        axis: usize,
        index: usize,
    ) -> Result<(SubTensorMut<'_, T, N>, SubTensorMut<'_, T, N>)> {
        self.view_mut().into_split_at(axis, index)
    }
}
