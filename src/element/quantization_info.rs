//! The scales and offsets of a quantized tensor.

use std::sync::Arc;

use crate::error::problem::QuantizationProblem;
use crate::error::{Error, Result};

/// The scale and offset of a whole tensor, or one pair for each index along one axis.
///
/// The values are checked when a tensor is made with them: scales are finite and positive, and
/// per-channel lists are as long as their axis.
///
/// ```
/// use cltensor::{QSymm8, QuantizationInfo, Tensor, TensorInfo};
///
/// let per_filter = QuantizationInfo::per_channel(0, [0.5, 0.25], [0, 0]);
/// let weights = Tensor::<QSymm8, 2>::new(TensorInfo::new([2, 9]).with_quantization(per_filter))?;
/// let second = weights.sub_tensor([1, 0], [9])?;
/// assert_eq!(second.info().quantization_info(), Some(&QuantizationInfo::new(0.25, 0)));
/// # Ok::<(), cltensor::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct QuantizationInfo(Arc<Values>);

#[derive(Debug, PartialEq)]
struct Values {
    axis: Option<usize>,
    scales: Vec<f32>,
    offsets: Vec<i32>,
}

impl QuantizationInfo {
    /// One scale and offset for every element.
    pub fn new(scale: f32, offset: i32) -> Self {
        Self(Arc::new(Values { axis: None, scales: vec![scale], offsets: vec![offset] }))
    }

    /// One scale and offset for each index along `axis`, which counts from the outermost.
    pub fn per_channel(
        axis: usize,
        scales: impl Into<Vec<f32>>,
        offsets: impl Into<Vec<i32>>,
    ) -> Self {
        Self(Arc::new(Values { axis: Some(axis), scales: scales.into(), offsets: offsets.into() }))
    }

    /// The axis of the channels, or `None` if one pair serves the whole tensor.
    pub fn axis(&self) -> Option<usize> {
        self.0.axis
    }

    /// One scale for each channel, or a single one.
    pub fn scales(&self) -> &[f32] {
        &self.0.scales
    }

    /// One offset for each channel, or a single one.
    pub fn offsets(&self) -> &[i32] {
        &self.0.offsets
    }

    pub(crate) fn check(&self, shape: &[usize]) -> Result<()> {
        let refuse = |problem, reason| Err(Error::Quantization { problem, reason });
        if let Some(scale) = self.scales().iter().find(|s| !(s.is_finite() && **s > 0.0)) {
            return refuse(
                QuantizationProblem::Scale,
                format!("a quantization scale is {scale}, not finite and positive"),
            );
        }
        let Some(axis) = self.axis() else { return Ok(()) };
        let (scales, offsets) = (self.scales().len(), self.offsets().len());
        match shape.get(axis) {
            None => refuse(
                QuantizationProblem::Axis,
                format!("quantization is along axis {axis}, which shape {shape:?} lacks"),
            ),
            Some(&channels) if scales != channels || offsets != channels => refuse(
                QuantizationProblem::ChannelCount,
                format!(
                    "axis {axis} of shape {shape:?} has {channels} channels, but the quantization has \
                 {scales} scales and {offsets} offsets"
                ),
            ),
            Some(_) => Ok(()),
        }
    }

    /// The values of a window, which lies inside the tensor that these were checked against.
    pub(crate) fn of_window(&self, origin: &[usize], shape: &[usize]) -> Self {
        let Some(axis) = self.axis() else { return self.clone() };
        let first = origin[axis];
        match axis.checked_sub(origin.len() - shape.len()) {
            None => Self::new(self.scales()[first], self.offsets()[first]),
            Some(own_axis) => {
                let channels = first..first + shape[own_axis];
                Self::per_channel(
                    own_axis,
                    &self.scales()[channels.clone()],
                    &self.offsets()[channels],
                )
            }
        }
    }

    /// The values after a reshape, which must keep each element in its channel.
    pub(crate) fn reshaped(&self, from: &[usize], to: &[usize]) -> Result<Self> {
        let Some(axis) = self.axis() else { return Ok(self.clone()) };
        let outside = |shape: &[usize], axis: usize| shape[..axis].iter().product::<usize>();
        (0..to.len())
            .find(|&new| to[new] == from[axis] && outside(to, new) == outside(from, axis))
            .map(|new| Self::per_channel(new, self.scales(), self.offsets()))
            .ok_or_else(|| Error::Quantization {
                problem: QuantizationProblem::Axis,
                reason: format!(
                    "shape {from:?} is quantized along axis {axis}, which shape {to:?} does not \
                     keep; `cast` drops the quantization"
                ),
            })
    }
}
