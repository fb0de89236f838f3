//! The scales and offsets of a quantized tensor.

use std::fmt;
use std::ops::{Deref, Range};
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
    scales: SharedSlice<f32>,
    offsets: SharedSlice<i32>,
}

impl QuantizationInfo {
    /// One scale and offset for every element.
    pub fn new(scale: f32, offset: i32) -> Self {
        Self(Arc::new(Values {
            axis: None,
            scales: vec![scale].into(),
            offsets: vec![offset].into(),
        }))
    }

    /// One scale and offset for each index along `axis`, which counts from the outermost.
    pub fn per_channel(
        axis: usize,
        scales: impl Into<Vec<f32>>,
        offsets: impl Into<Vec<i32>>,
    ) -> Self {
        let (scales, offsets) = (scales.into().into(), offsets.into().into());
        Self(Arc::new(Values { axis: Some(axis), scales, offsets }))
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
        let own_axis = axis.checked_sub(origin.len() - shape.len());
        let channels = own_axis.map_or(1, |own_axis| shape[own_axis]);
        self.part(own_axis, origin[axis]..origin[axis] + channels)
    }

    /// The values of some channels, which now lie along `axis`.
    fn part(&self, axis: Option<usize>, channels: Range<usize>) -> Self {
        let (scales, offsets) = (self.0.scales.part(&channels), self.0.offsets.part(&channels));
        Self(Arc::new(Values { axis, scales, offsets }))
    }

    /// The values after a reshape, which must keep each element in its channel.
    pub(crate) fn reshaped(&self, from: &[usize], to: &[usize]) -> Result<Self> {
        let Some(axis) = self.axis() else { return Ok(self.clone()) };
        let outside = |shape: &[usize], axis: usize| shape[..axis].iter().product::<usize>();
        (0..to.len())
            .find(|&new| to[new] == from[axis] && outside(to, new) == outside(from, axis))
            .map(|new| self.part(Some(new), 0..from[axis]))
            .ok_or_else(|| Error::Quantization {
                problem: QuantizationProblem::Axis,
                reason: format!(
                    "shape {from:?} is quantized along axis {axis}, which shape {to:?} does not \
                     keep; `cast` drops the quantization"
                ),
            })
    }
}

/// Part of a list that views share, so that making a view copies no values.
struct SharedSlice<T> {
    all: Arc<Vec<T>>,
    range: Range<usize>,
}

impl<T> SharedSlice<T> {
    fn part(&self, part: &Range<usize>) -> Self {
        let first = self.range.start;
        Self { all: self.all.clone(), range: first + part.start..first + part.end }
    }
}

impl<T> From<Vec<T>> for SharedSlice<T> {
    fn from(values: Vec<T>) -> Self {
        Self { range: 0..values.len(), all: Arc::new(values) }
    }
}

impl<T> Deref for SharedSlice<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.all[self.range.clone()]
    }
}

impl<T: PartialEq> PartialEq for SharedSlice<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: fmt::Debug> fmt::Debug for SharedSlice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
