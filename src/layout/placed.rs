//! `Layout`: the shape, strides and offset that place an object's elements in a buffer.

use super::axes::{Axes, MAX_RANK};
use super::info::{DataLayout, Meaning, Padding, TensorInfo};
use super::region::Region;
use crate::element::{Element, ElementType, Format, QuantizationInfo};
use crate::error::problem::LayoutProblem;
use crate::error::{Error, Result};

/// Where the elements of one object or view are in a buffer. The owner is the object that the
/// buffer belongs to, and the margins are as much of its padding as the elements border.
///
/// Only this module's constructors make one, and they keep these invariants:
/// 1. Every element lies within the first `buffer_size` bytes, and no two overlap.
/// 2. The last stride is the element's size; each other stride is at least the next axis's
///    extent times its stride, so the elements ascend in row-major order.
/// 3. The offset and the strides are multiples of the element's alignment.
/// 4. The product of the non-zero extents and the element's size is at most `isize::MAX`.
/// 5. The margins lie within the buffer too, and hold none of the owner's elements.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub(super) shape: Axes,
    pub(super) strides: Axes,
    pub(super) offset: usize,
    pub(super) element_size: usize,
    pub(super) alignment: usize,
    pub(super) buffer_size: usize,
    /// As much of the buffer's padding as borders the elements. For the object that owns the
    /// buffer, that is all of it.
    pub(super) margins: Padding,
    pub(super) is_owner: bool,
    pub(super) meaning: Meaning,
}

impl Layout {
    /// The layout of a new array of `T` that has a buffer of its own.
    pub(crate) fn new<T: Element, const N: usize>(info: TensorInfo<N>) -> Result<Self> {
        Self::of_owner(ElementType::of::<T>(), Axes::new(info.shape), info.padding, info.meaning)
    }

    /// The layout of a new array that has a buffer of its own, and no padding, format or
    /// quantization.
    pub(crate) fn dense(element: &ElementType, shape: &[usize]) -> Result<Self> {
        if !(1..=MAX_RANK).contains(&shape.len()) {
            let value = shape.len().to_string();
            return Err(Error::Parameter { name: "rank", value, allowed: "1 to 6" });
        }
        Self::of_owner(element, Axes::from_slice(shape), Padding::NONE, Meaning::default())
    }

    /// The layout of a new array that has a buffer of its own, given its element type and rank at
    /// run time.
    pub(crate) fn of_owner(
        element: &ElementType,
        shape: Axes,
        padding: Padding,
        meaning: Meaning,
    ) -> Result<Self> {
        let &ElementType { size, alignment, data_type, channels, .. } = element;
        if let Some(format) = meaning.format
            && (format.data_type(), format.num_channels()) != (data_type, channels)
        {
            return Err(Error::FormatMismatch { format, data_type, channels });
        }
        if let Some(quantization) = &meaning.quantization {
            quantization.check(&shape)?;
        }
        Ok(Self { meaning, ..Self::padded(shape, padding, size, alignment)? })
    }

    pub(super) fn padded(
        shape: Axes,
        padding: Padding,
        element_size: usize,
        alignment: usize,
    ) -> Result<Self> {
        let rank = shape.len();
        if rank == 1 && (padding.top, padding.bottom) != (0, 0) {
            return Err(Error::Layout {
                problem: LayoutProblem::Padding,
                reason: format!(
                    "{padding:?} has rows, but at rank 1 only left and right may be set"
                ),
            });
        }
        let mut strides = Axes::zeros(rank);
        let (mut offset, mut stride) = (0, element_size);
        // Counts an empty axis as 1, so that a zero cannot hide an overflow in the others.
        let mut bound = element_size;
        for axis in (0..rank).rev() {
            let (before, after) = padding.around(axis, rank);
            let extent = shape[axis].saturating_add(before).saturating_add(after);
            bound = bound.saturating_mul(extent.max(1));
            if isize::try_from(bound).is_err() {
                return Err(Error::SizeOverflow { shape: shape.to_vec(), element_size });
            }
            strides[axis] = stride;
            offset += before * stride;
            stride *= extent;
        }
        Ok(Self {
            shape,
            strides,
            offset,
            element_size,
            alignment,
            buffer_size: stride,
            margins: padding,
            is_owner: true,
            meaning: Meaning::default(),
        })
    }

    pub(crate) fn shape(&self) -> Axes {
        self.shape
    }

    /// The shape as a borrowed slice, where `shape` returns a copy.
    pub(crate) fn extents(&self) -> &[usize] {
        &self.shape
    }

    /// The stride of each axis in bytes, outermost first.
    pub(crate) fn strides(&self) -> Axes {
        self.strides
    }

    /// The offset of the first element in the buffer, in bytes.
    pub(crate) fn offset(&self) -> usize {
        self.offset
    }

    pub(crate) fn buffer_size(&self) -> usize {
        self.buffer_size
    }

    /// The padding of an array that owns its buffer. A view has none: what surrounds it is not its
    /// own.
    pub(crate) fn padding(&self) -> Padding {
        if self.is_owner { self.margins } else { Padding::NONE }
    }

    /// How far a kernel may index past each edge: the buffer's padding, on the sides where the
    /// elements border it.
    pub(crate) fn margins(&self) -> Padding {
        self.margins
    }

    pub(crate) fn element_size(&self) -> usize {
        self.element_size
    }

    pub(crate) fn alignment(&self) -> usize {
        self.alignment
    }

    /// The whole buffer as one row of bytes.
    pub(crate) fn all_bytes(&self) -> Self {
        Self::padded(Axes::new([self.buffer_size]), Padding::NONE, 1, 1)
            .expect("the buffer's size has been checked")
    }

    /// Whether every byte of the buffer belongs to an element.
    pub(crate) fn fills_buffer(&self) -> bool {
        self.num_bytes() == self.buffer_size
    }

    pub(crate) fn expect_elements(&self, found: usize) -> Result<()> {
        let expected = self.num_elements();
        if found == expected {
            Ok(())
        } else {
            Err(Error::LengthMismatch { expected, found, unit: "elements" })
        }
    }

    pub(crate) fn data_layout(&self) -> DataLayout {
        self.meaning.data_layout
    }

    pub(crate) fn format(&self) -> Option<Format> {
        self.meaning.format
    }

    pub(crate) fn quantization(&self) -> Option<&QuantizationInfo> {
        self.meaning.quantization.as_ref()
    }

    pub(crate) fn set_quantization(&mut self, quantization: QuantizationInfo) -> Result<()> {
        quantization.check(&self.shape)?;
        self.meaning.quantization = Some(quantization);
        Ok(())
    }

    pub(crate) fn num_elements(&self) -> usize {
        self.shape.iter().product()
    }

    /// The total size of the elements in bytes, without padding or gaps.
    pub(crate) fn num_bytes(&self) -> usize {
        self.num_elements() * self.element_size()
    }

    pub(crate) fn is_contiguous(&self) -> bool {
        self.region().is_contiguous()
    }

    pub(crate) fn info<const N: usize>(&self) -> TensorInfo<N> {
        TensorInfo {
            shape: self.shape.to_array(),
            padding: self.padding(),
            meaning: self.meaning.clone(),
        }
    }

    /// The bytes of the buffer that the elements occupy, as strided rows.
    pub(crate) fn region(&self) -> Region {
        let outer = self.shape.len() - 1;
        let row = self.shape[outer] * self.element_size();
        Region::new(self.offset, &self.shape[..outer], &self.strides[..outer], row)
    }
}

impl<const N: usize> TensorInfo<N> {
    /// The strides that a new tensor of `T` would have.
    pub fn strides_in_bytes<T: Element>(&self) -> Result<[usize; N]> {
        Ok(Layout::new::<T, N>(self.clone())?.strides().to_array())
    }

    /// The byte offset that the first element of a new tensor of `T` would have in its buffer.
    pub fn offset_in_bytes<T: Element>(&self) -> Result<usize> {
        Ok(Layout::new::<T, N>(self.clone())?.offset())
    }

    /// The size that the buffer of a new tensor of `T` would have, padding included.
    pub fn size_in_bytes<T: Element>(&self) -> Result<usize> {
        Ok(Layout::new::<T, N>(self.clone())?.buffer_size())
    }
}
