//! The layouts that can be derived from another. Each covers no byte that its source does not.

use disqualified::ShortName;

use super::info::Meaning;
use super::{Axes, ElementLayout, Layout, Padding};
use crate::error::problem::LayoutProblem;
use crate::error::{Error, Result};

impl Layout {
    /// The same elements, as a view.
    pub(crate) fn without_padding(self) -> Self {
        Self { padding: Padding::NONE, ..self }
    }

    /// A window. If `shape` has fewer axes than `origin`, they are the innermost.
    pub(crate) fn window(&self, origin: &[usize], shape: &[usize]) -> Result<Self> {
        let rank = self.shape.len();
        let fits = |axis: usize| {
            let length = axis.checked_sub(rank - shape.len()).map_or(1, |own| shape[own]);
            origin[axis].checked_add(length).is_some_and(|end| end <= self.shape[axis])
        };
        if origin.len() != rank || shape.len() > rank || !(0..rank).all(fits) {
            return Err(Error::OutOfBounds {
                origin: origin.to_vec(),
                shape: shape.to_vec(),
                parent: self.shape.to_vec(),
            });
        }
        // An empty window may start at the far end of every axis, which is past the buffer.
        let step = origin.iter().zip(&*self.strides).map(|(index, stride)| index * stride);
        let offset = step.fold(self.offset, usize::saturating_add).min(self.buffer_size);
        let quantization = self.meaning.quantization.as_ref().map(|q| q.of_window(origin, shape));
        Ok(Self {
            shape: Axes::from_slice(shape),
            strides: Axes::from_slice(&self.strides[rank - shape.len()..]),
            offset,
            alignment: self.alignment,
            buffer_size: self.buffer_size,
            padding: Padding::NONE,
            meaning: Meaning { quantization, ..self.meaning },
        })
    }

    /// The disjoint windows before and from `index` along `axis`.
    pub(crate) fn split(&self, axis: usize, index: usize) -> Result<[Self; 2]> {
        let shape = self.shape;
        if shape.get(axis).is_none_or(|&extent| index > extent) {
            return Err(Error::Layout {
                problem: LayoutProblem::Split,
                reason: format!("cannot split shape {shape:?} at index {index} of axis {axis}"),
            });
        }
        let (mut origin, mut part) = (Axes::zeros(shape.len()), shape);
        part[axis] = index;
        let first = self.window(&origin, &part)?;
        (origin[axis], part[axis]) = (index, shape[axis] - index);
        Ok([first, self.window(&origin, &part)?])
    }

    pub(crate) fn reshape(&self, shape: Axes) -> Result<Self> {
        let dense = Self::padded(shape, Padding::NONE, self.element_size(), self.alignment)?;
        let refuse = |problem, why: String| {
            Err(Error::Layout {
                problem,
                reason: format!("cannot reshape {:?} to {shape:?}: {why}", self.shape),
            })
        };
        let (from, to) = (self.num_elements(), dense.num_elements());
        if from != to {
            return refuse(
                LayoutProblem::ElementCount,
                format!("that is {from} elements and {to}"),
            );
        }
        let mut strides = dense.strides;
        if !self.is_contiguous() {
            if !shape.ends_with(&self.shape) {
                return refuse(
                    LayoutProblem::NotContiguous,
                    format!("it is not contiguous (strides {:?} bytes)", self.strides),
                );
            }
            // The counts are equal, so the new axes have one element and are never stepped along.
            let (new, own) = strides.split_at_mut(shape.len() - self.shape.len());
            new.fill(self.shape[0] * self.strides[0]);
            own.copy_from_slice(&self.strides);
        }
        let quantization = self.meaning.quantization.as_ref();
        let quantization = quantization.map(|q| q.reshaped(&self.shape, &shape)).transpose()?;
        Ok(Self {
            strides,
            offset: self.offset,
            buffer_size: self.buffer_size,
            meaning: Meaning { quantization, ..self.meaning },
            ..dense
        })
    }

    /// The same bytes as other elements.
    pub(crate) fn cast(&self, element: ElementLayout) -> Result<Self> {
        let ElementLayout { size, alignment, name } = element;
        let name = ShortName(name);
        let refuse = |problem, why: String| {
            Err(Error::Layout { problem, reason: format!("cannot cast to `{name}`: {why}") })
        };
        let last = self.shape.len() - 1;
        let row = self.shape[last] * self.element_size();
        if !row.is_multiple_of(size) {
            return refuse(
                LayoutProblem::PartialElement,
                format!("a row of {row} bytes is not a whole number of {size}-byte elements"),
            );
        }
        let (offset, row_strides) = (self.offset, &self.strides[..last]);
        if !row_strides.iter().chain([&offset]).all(|bytes| bytes.is_multiple_of(alignment)) {
            return refuse(
                LayoutProblem::Misaligned,
                format!(
                    "offset {offset} and strides {row_strides:?} must be multiples of its alignment, \
                 {alignment} bytes"
                ),
            );
        }
        let meaning = Meaning { data_layout: self.meaning.data_layout, ..Meaning::default() };
        let mut cast = Self { padding: Padding::NONE, meaning, alignment, ..*self };
        (cast.shape[last], cast.strides[last]) = (row / size, size);
        // Rows of no bytes divide by any size, so the element may have grown without bound.
        Self::padded(cast.shape, Padding::NONE, size, alignment)?;
        Ok(cast)
    }
}
