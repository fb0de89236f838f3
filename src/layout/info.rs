//! The description of a tensor.

use crate::element::{Format, QuantizationInfo};
use crate::error::problem::LayoutProblem;
use crate::error::{Error, Result};

/// Spare elements around each plane of the two innermost axes, which kernels may read.
///
/// At rank 1 only `left` and `right` may be set.
///
/// ```
/// use cltensor::{Padding, TensorInfo};
///
/// let info = TensorInfo::new([2, 3]).with_padding(Padding::new(1, 2, 0, 1));
/// assert_eq!(info.strides_in_bytes::<u8>()?, [1 + 3 + 2, 1]);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Padding {
    /// Rows above each plane.
    pub top: usize,
    /// Elements after each row.
    pub right: usize,
    /// Rows below each plane.
    pub bottom: usize,
    /// Elements before each row.
    pub left: usize,
}

impl Padding {
    /// No padding.
    pub const NONE: Self = Self::uniform(0);

    /// Padding with the given width on each side, clockwise from the top.
    pub const fn new(top: usize, right: usize, bottom: usize, left: usize) -> Self {
        Self { top, right, bottom, left }
    }

    /// Padding of the same width on all four sides.
    pub const fn uniform(width: usize) -> Self {
        Self::new(width, width, width, width)
    }

    /// The padding before and after `axis` of a shape of `rank` axes.
    pub(crate) fn around(self, axis: usize, rank: usize) -> (usize, usize) {
        match rank - axis {
            1 => (self.left, self.right),
            2 => (self.top, self.bottom),
            _ => (0, 0),
        }
    }
}

/// Which axis of an image batch holds the channels. It is a label: it moves no element.
///
/// ```
/// use cltensor::{DataLayout, Tensor, TensorInfo};
///
/// let info = TensorInfo::new([1, 8, 8, 3]).with_data_layout(DataLayout::Nhwc);
/// assert_eq!(Tensor::<f32, 4>::new(info)?.view().info().data_layout(), DataLayout::Nhwc);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DataLayout {
    /// Batch, channels, height, width.
    #[default]
    Nchw,
    /// Batch, height, width, channels.
    Nhwc,
}

/// The metadata, such as format and quantization, that says how to interpret the elements, and not
/// where they are. Views inherit it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Meaning {
    pub(crate) data_layout: DataLayout,
    pub(crate) format: Option<Format>,
    pub(crate) quantization: Option<QuantizationInfo>,
}

/// A tensor's shape, padding, data layout, format and quantization. It needs no device.
///
/// A shape converts into one, so `Tensor::new([480, 640])` works too.
///
/// ```
/// use cltensor::{Padding, TensorInfo};
///
/// let info = TensorInfo::new([2, 3]).with_padding(Padding::uniform(1));
/// assert_eq!(info.strides_in_bytes::<f32>()?, [20, 4]);
/// assert_eq!(info.offset_in_bytes::<f32>()?, 24);
/// assert_eq!(info.size_in_bytes::<f32>()?, 80);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct TensorInfo<const N: usize> {
    pub(super) shape: [usize; N],
    pub(super) padding: Padding,
    pub(super) meaning: Meaning,
}

impl<const N: usize> TensorInfo<N> {
    /// Describes a dense NCHW tensor of this shape, outermost axis first.
    pub fn new(shape: [usize; N]) -> Self {
        Self { shape, padding: Padding::NONE, meaning: Meaning::default() }
    }

    /// Sets the padding.
    #[must_use]
    pub fn with_padding(mut self, padding: Padding) -> Self {
        self.padding = padding;
        self
    }

    /// Sets the data layout.
    #[must_use]
    pub fn with_data_layout(mut self, data_layout: DataLayout) -> Self {
        self.meaning.data_layout = data_layout;
        self
    }

    /// Sets the pixel format.
    #[must_use]
    pub fn with_format(mut self, format: Format) -> Self {
        self.meaning.format = Some(format);
        self
    }

    /// Sets the scales and offsets.
    #[must_use]
    pub fn with_quantization(mut self, quantization: QuantizationInfo) -> Self {
        self.meaning.quantization = Some(quantization);
        self
    }

    /// Grows the shape until it contains the window of `shape` at `origin`. If `shape` has fewer
    /// axes than `origin`, they are the innermost.
    ///
    /// ```
    /// let info = cltensor::TensorInfo::new([2, 8, 8]).extend_to([2, 0, 0], [3, 8, 8])?;
    /// assert_eq!(info.shape(), [5, 8, 8]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn extend_to<const M: usize>(
        mut self,
        origin: [usize; N],
        shape: [usize; M],
    ) -> Result<Self> {
        const { assert!(M <= N, "a window cannot have more axes than its parent") };
        for (axis, extent) in self.shape.iter_mut().enumerate() {
            let length = axis.checked_sub(N - M).map_or(1, |own| shape[own]);
            let end = origin[axis].checked_add(length).ok_or_else(|| Error::Layout {
                problem: LayoutProblem::ExtentOverflow,
                reason: format!("a window of shape {shape:?} at {origin:?} ends past usize::MAX"),
            })?;
            *extent = end.max(*extent);
        }
        Ok(self)
    }

    /// The extent of each axis, outermost first.
    pub fn shape(&self) -> [usize; N] {
        self.shape
    }

    /// The spare elements around each plane of the two innermost axes.
    pub fn padding(&self) -> Padding {
        self.padding
    }

    /// Which axis of an image batch holds the channels.
    pub fn data_layout(&self) -> DataLayout {
        self.meaning.data_layout
    }

    /// The pixel format, if one is set.
    pub fn format(&self) -> Option<Format> {
        self.meaning.format
    }

    /// The scales and offsets, if they are set.
    pub fn quantization_info(&self) -> Option<&QuantizationInfo> {
        self.meaning.quantization.as_ref()
    }
}

impl<const N: usize> From<[usize; N]> for TensorInfo<N> {
    fn from(shape: [usize; N]) -> Self {
        Self::new(shape)
    }
}

impl<const N: usize> From<&Self> for TensorInfo<N> {
    fn from(info: &Self) -> Self {
        info.clone()
    }
}
