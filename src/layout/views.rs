//! The layouts of views: windows, splits, reshapes and casts. None covers a byte that its source
//! layout does not.

use disqualified::ShortName;

use super::axes::Axes;
use super::info::{Meaning, Padding};
use super::placed::Layout;
use crate::element::ElementType;
use crate::error::problem::LayoutProblem;
use crate::error::{Error, Result};

impl Layout {
    /// Marks the layout as a view's, so that it reports no padding of its own.
    pub(crate) fn into_view(self) -> Self {
        Self { is_owner: false, ..self }
    }

    /// The layout of the window of `shape` at `origin`. If `shape` has fewer axes than `origin`,
    /// they are the innermost.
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
            margins: self.margins.beside_window(&self.shape, origin, shape),
            is_owner: false,
            meaning: Meaning { quantization, ..self.meaning },
            ..*self
        })
    }

    /// Splits the layout along `axis` into two disjoint windows. The second starts at `index`.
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
        let strides =
            if self.is_contiguous() { Some(dense.strides) } else { self.reshaped_strides(shape) };
        let Some(strides) = strides else {
            return refuse(
                LayoutProblem::NotContiguous,
                format!(
                    "it is not contiguous, and a new axis would step over a gap (strides {:?} bytes)",
                    self.strides
                ),
            );
        };
        let quantization = self.meaning.quantization.as_ref();
        let quantization = quantization.map(|q| q.reshaped(&self.shape, &shape)).transpose()?;
        Ok(Self {
            shape,
            strides,
            margins: self.margins_in(&shape, &strides),
            is_owner: false,
            meaning: Meaning { quantization, ..self.meaning },
            ..*self
        })
    }

    /// The strides that reshape a non-contiguous layout to `shape`, which has as many elements.
    /// `None` if a new axis would span a gap, or the last axis would not be contiguous.
    fn reshaped_strides(&self, shape: Axes) -> Option<Axes> {
        let mut strides = Axes::zeros(shape.len());
        if shape.ends_with(&self.shape) {
            // Only leading axes of extent 1 are added. The old axes keep their strides, even those
            // of extent 1, so that the margins stay valid.
            let (new, own) = strides.split_at_mut(shape.len() - self.shape.len());
            new.fill(self.shape[0] * self.strides[0]);
            own.copy_from_slice(&self.strides);
            return Some(strides);
        }
        // The new axes must divide up the runs of evenly spaced elements, from the innermost on.
        let region = self.region().simplified();
        let mut runs = region.extents().iter().zip(region.strides()).rev();
        let (mut left_in_run, mut stride) = (region.row() / self.element_size, self.element_size);
        for (axis, &extent) in shape.iter().enumerate().rev() {
            if left_in_run == 1 && extent > 1 && axis + 1 < shape.len() {
                (left_in_run, stride) = runs.next().map(|(count, step)| (*count, *step))?;
            }
            if !left_in_run.is_multiple_of(extent) {
                return None;
            }
            strides[axis] = stride;
            (left_in_run, stride) = (left_in_run / extent, stride * extent);
        }
        Some(strides)
    }

    /// Reshapes the layout of an array that owns its buffer, without making it a view's. Fails if
    /// it has padding.
    pub(crate) fn reshape_owner(&self, shape: Axes) -> Result<Self> {
        if self.padding() != Padding::NONE {
            return Err(Error::Layout {
                problem: LayoutProblem::Padding,
                reason: format!(
                    "cannot turn {:?} into {shape:?}: it has {:?}; `reshape()` steps over that",
                    self.shape,
                    self.padding()
                ),
            });
        }
        Ok(Self { is_owner: true, ..self.reshape(shape)? })
    }

    /// The bordering padding that kernels may still index after a reshape to `shape` and `strides`:
    /// left and right if the rows are unchanged, and top and bottom too if the planes are.
    fn margins_in(&self, shape: &[usize], strides: &[usize]) -> Padding {
        let keeps_rows = shape.last() == self.shape.last() && !shape.contains(&0);
        let keeps_planes = shape.last_chunk::<2>() == self.shape.last_chunk()
            && strides.last_chunk::<2>() == self.strides.last_chunk();
        match (keeps_rows, keeps_planes) {
            (true, true) => self.margins,
            (true, false) => self.margins.beside_rows(),
            (false, _) => Padding::NONE,
        }
    }

    /// Reinterprets the bytes as elements of another type, rescaling the last axis.
    pub(crate) fn cast(&self, element: &ElementType) -> Result<Self> {
        let (size, alignment, name) = (element.size, element.alignment, ShortName(element.name()));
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
        let margins = self.margins.rescaled(self.element_size, size);
        let mut cast =
            Self { margins, is_owner: false, meaning, element_size: size, alignment, ..*self };
        (cast.shape[last], cast.strides[last]) = (row / size, size);
        // An empty row passes the size check above for any element, however large, so check that
        // the new shape does not overflow.
        Self::padded(cast.shape, Padding::NONE, size, alignment)?;
        Ok(cast)
    }
}
