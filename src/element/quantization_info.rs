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

#[derive(Clone, Debug, PartialEq)]
struct Values {
    axis: Option<usize>,
    scales: SharedSlice<f32>,
    offsets: SharedSlice<i32>,
    rounding: Rounding,
}

/// How quantizing rounds a value that is halfway between two integers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rounding {
    /// 0.5 gives 1, and 2.5 gives 3, as with [`Quantized::quantize`](crate::Quantized::quantize).
    #[default]
    TiesAwayFromZero,
    /// 0.5 gives 0, and 2.5 gives 2, as in ONNX and in Arm Compute Library's OpenCL kernels.
    TiesToEven,
}

impl QuantizationInfo {
    /// One scale and offset for every element.
    pub fn new(scale: f32, offset: i32) -> Self {
        Self(Arc::new(Values {
            axis: None,
            scales: vec![scale].into(),
            offsets: vec![offset].into(),
            rounding: Rounding::default(),
        }))
    }

    /// One scale and offset for each index along `axis`, which counts from the outermost.
    pub fn per_channel(
        axis: usize,
        scales: impl Into<Vec<f32>>,
        offsets: impl Into<Vec<i32>>,
    ) -> Self {
        let (scales, offsets) = (scales.into().into(), offsets.into().into());
        Self(Arc::new(Values { axis: Some(axis), scales, offsets, rounding: Rounding::default() }))
    }

    /// Sets how [`Tensor::quantize`](crate::Tensor::quantize) and `quantize_from` round ties. Views
    /// of the tensor inherit the setting.
    ///
    /// ```
    /// use cltensor::{QSymm8, QuantizationInfo, Rounding, Tensor};
    ///
    /// let like_onnx = QuantizationInfo::new(1.0, 0).with_rounding(Rounding::TiesToEven);
    /// let ties = Tensor::from_slice([4], &[0.5, 2.5, -2.5, 62.5])?;
    /// assert_eq!(ties.quantize::<QSymm8>(like_onnx)?.to_vec()?, [0, 2, -2, 62].map(QSymm8));
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    #[must_use]
    pub fn with_rounding(mut self, rounding: Rounding) -> Self {
        Arc::make_mut(&mut self.0).rounding = rounding;
        self
    }

    /// How ties are rounded.
    pub fn rounding(&self) -> Rounding {
        self.0.rounding
    }

    /// The error for a quantized tensor that has no scales and offsets.
    pub(crate) fn missing() -> Error {
        let reason =
            "the quantized tensor has no scales: set them with `TensorInfo::with_quantization`";
        Error::Quantization { problem: QuantizationProblem::Missing, reason: reason.into() }
    }

    /// The axis of the channels, or `None` if one scale and offset serve the whole tensor.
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

    /// The scales and offsets that apply to a window. The window must lie inside the tensor that
    /// `self` was checked against.
    pub(crate) fn of_window(&self, origin: &[usize], shape: &[usize]) -> Self {
        let Some(axis) = self.axis() else { return self.clone() };
        let own_axis = axis.checked_sub(origin.len() - shape.len());
        let channels = own_axis.map_or(1, |own_axis| shape[own_axis]);
        self.part(own_axis, origin[axis]..origin[axis] + channels)
    }

    /// The scales and offsets of a range of channels, for a view that has them along `axis`.
    fn part(&self, axis: Option<usize>, channels: Range<usize>) -> Self {
        let (scales, offsets) = (self.0.scales.part(&channels), self.0.offsets.part(&channels));
        Self(Arc::new(Values { axis, scales, offsets, rounding: self.rounding() }))
    }

    /// The quantization after a reshape. Fails unless the new shape has an axis that keeps each
    /// element in its channel.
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

/// A range of a reference-counted list, so that making a view copies no scales or offsets.
#[derive(Clone)]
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
