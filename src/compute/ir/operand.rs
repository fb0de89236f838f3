//! The layout of an object that a job reads or writes.

use crate::layout::{Axes, Layout};

/// The most bytes that one aligned access moves. Every buffer starts at a multiple of it.
pub(in crate::compute) const WIDEST_ACCESS: usize = 16;

/// The greatest extent at which a last axis is taken to hold a pixel's channels, as in RGBA.
pub(in crate::compute) const MAX_CHANNELS: usize = 4;

/// The layout of one array that a kernel reads or writes, relative to its first element.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Operand {
    pub shape: Axes,
    /// The stride of each axis in bytes. The last is the element's size.
    pub strides: Axes,
    /// How many bytes the first element is past a multiple of `WIDEST_ACCESS`.
    pub misalignment: usize,
    /// The size in bytes of the scalar pieces in which an element is read and written.
    pub word_size: usize,
    pub is_written: bool,
}

impl Operand {
    #[inline]
    pub fn new(layout: &Layout, word_size: usize, is_written: bool) -> Self {
        let misalignment = layout.offset() % WIDEST_ACCESS;
        Self {
            shape: layout.shape(),
            strides: layout.strides(),
            misalignment,
            word_size,
            is_written,
        }
    }

    /// An operand of plain numbers with no gaps, at the start of a buffer.
    pub fn dense(shape: Axes, element_size: usize, is_written: bool) -> Self {
        let (mut strides, mut stride) = (shape, element_size);
        for axis in (0..shape.len()).rev() {
            strides[axis] = stride;
            stride = stride.saturating_mul(shape[axis]);
        }
        Self { shape, strides, misalignment: 0, word_size: element_size, is_written }
    }

    pub fn element_size(&self) -> usize {
        self.strides[self.strides.len() - 1]
    }

    pub fn num_elements(&self) -> usize {
        self.shape.iter().product()
    }

    /// The first of the axes that make up a row, in which every byte belongs to the view. That is
    /// the last axis, or the one before if the last is a pixel's channels.
    pub fn first_row_axis(&self) -> usize {
        let last = self.shape.len() - 1;
        let has_channels = last > 0
            && self.shape[last] <= MAX_CHANNELS
            && self.strides[last - 1] == self.shape[last] * self.element_size();
        last - usize::from(has_channels)
    }

    /// The bytes from the start of the first element to the end of the last.
    pub fn span(&self) -> usize {
        let steps = self.shape.iter().zip(&*self.strides);
        let last: usize = steps.map(|(extent, stride)| extent.saturating_sub(1) * stride).sum();
        last + self.element_size()
    }
}
