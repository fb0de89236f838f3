//! Quantizing and dequantizing whole tensors on the device.

use cltensor_macros::also_for;

use crate::compute::{assign, assign_seeing_target};
use crate::element::{Element, QuantizationInfo, Quantized};
use crate::error::{Result, check_same_shape};
use crate::kinds::{SubTensor, SubTensorMut, Tensor};
use crate::layout::TensorInfo;
use crate::object::ClObject;

/// Describes a dense tensor with the shape and data layout of `info`.
fn dense<const N: usize>(info: &TensorInfo<N>) -> TensorInfo<N> {
    TensorInfo::new(info.shape()).with_data_layout(info.data_layout())
}

#[also_for(SubTensor<'_>, SubTensorMut<'_>)]
impl<const N: usize> Tensor<f32, N> {
    /// A new, dense tensor of the elements quantized, per tensor or per channel.
    ///
    /// It runs on the device, and gives exactly what [`Quantized::quantize`] does, unless
    /// `quantization` has another [rounding](QuantizationInfo::with_rounding).
    ///
    /// ```
    /// use cltensor::{QSymm8, QuantizationInfo, Tensor};
    ///
    /// let weights = Tensor::from_slice([2, 2], &[1.0, -1.3, 1.0, 99.0])?;
    /// let per_row = QuantizationInfo::per_channel(0, [0.5, 0.25], [0, 0]);
    /// let quantized = weights.quantize::<QSymm8>(per_row)?;
    /// assert_eq!(quantized.to_vec()?, [2, -3, 4, 127].map(QSymm8));
    /// assert_eq!(quantized.dequantize()?.to_vec()?, [1.0, -1.5, 1.0, 31.75]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn quantize<Q: Quantized>(&self, quantization: QuantizationInfo) -> Result<Tensor<Q, N>> {
        let info = dense(&self.info()).with_quantization(quantization);
        let mut quantized = Tensor::unwritten_on(self.scheduler(), info)?;
        quantized.quantize_from(self).map(|()| quantized)
    }
}

#[also_for(SubTensor<'_>, SubTensorMut<'_>)]
impl<Q: Quantized, const N: usize> Tensor<Q, N> {
    /// A new, dense tensor of the real numbers that the elements stand for. It is an error
    /// to have no scales.
    ///
    /// It runs on the device, and gives exactly what [`Quantized::dequantize`] does. See
    /// [`Tensor::quantize`] for an example.
    pub fn dequantize(&self) -> Result<Tensor<f32, N>> {
        let mut reals = Tensor::unwritten_on(self.scheduler(), dense(&self.info()))?;
        reals.dequantize_from(self).map(|()| reals)
    }
}

#[also_for(SubTensorMut<'_>)]
impl<Q: Quantized, const N: usize> Tensor<Q, N> {
    /// Replaces the elements with those of `source`, quantized with this tensor's scales
    /// and offsets. The two have one shape and one context.
    ///
    /// ```
    /// use cltensor::{QAsymm8, QuantizationInfo, Tensor, TensorInfo};
    ///
    /// let info = TensorInfo::new([2]).with_quantization(QuantizationInfo::new(0.5, 10));
    /// let (mut input, mut reals) = (Tensor::<QAsymm8, 1>::new(info)?, Tensor::new([2])?);
    /// input.quantize_from(&Tensor::from_slice([2], &[1.3, -9.0])?)?;
    /// reals.dequantize_from(&input)?;
    /// assert_eq!(reals.to_vec()?, [1.5, -5.0]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn quantize_from(&mut self, source: &impl ClObject<N, Element = f32>) -> Result<()> {
        quantize(self.view_mut(), &source.into())
    }
}

#[also_for(SubTensorMut<'_>)]
impl<const N: usize> Tensor<f32, N> {
    /// Replaces the elements with the real numbers that `source` stands for. The two have
    /// one shape and one context. See [`Tensor::quantize_from`] for an example.
    pub fn dequantize_from(&mut self, source: &impl ClObject<N, Element: Quantized>) -> Result<()> {
        dequantize(self.view_mut(), &source.into())
    }
}

fn quantize<Q: Quantized, const N: usize>(
    mut target: SubTensorMut<'_, Q, N>,
    source: &SubTensor<'_, f32, N>,
) -> Result<()> {
    check_pair(&target, source)?;
    assign_seeing_target(&mut target, source, |target, index, source| {
        target.channel_at(index).quantize(source.at(index))
    })
}

fn dequantize<Q: Quantized, const N: usize>(
    mut target: SubTensorMut<'_, f32, N>,
    source: &SubTensor<'_, Q, N>,
) -> Result<()> {
    check_pair(&target, source)?;
    assign(&mut target, source, |index, source| source.real(index))
}

fn check_pair<T: Element, S: Element, const N: usize>(
    target: &SubTensorMut<'_, T, N>,
    source: &SubTensor<'_, S, N>,
) -> Result<()> {
    check_same_shape(&source.shape(), &target.shape())?;
    target.scheduler().check_context_of("the source", source.scheduler())
}
