//! Regions in the terms of OpenCL's rectangle commands.

use crate::layout::Region;

/// The largest pitch of a rectangle, in bytes. NVIDIA's copy engines take pitches of 31 bits.
const MAX_PITCH: usize = i32::MAX as usize;

/// One side of a rectangular transfer such as `clEnqueueReadBufferRect`. `origin` and `extent`
/// count bytes, rows and slices, in that order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Rectangle {
    pub(super) origin: [usize; 3],
    pub(super) extent: [usize; 3],
    pub(super) row_pitch: usize,
    /// The bytes from one slice to the next, or 0 if there is only one slice.
    pub(super) slice_pitch: usize,
}

impl Rectangle {
    pub(super) fn row(offset: usize, len: usize) -> Self {
        Self { origin: [offset, 0, 0], extent: [len, 1, 1], row_pitch: 0, slice_pitch: 0 }
    }

    /// The rectangle that describes `region`, of a buffer of `size` bytes, if one can. The region's
    /// axes must have been merged where possible.
    ///
    /// Some drivers want more than the specification does: that rows and slices stay within their
    /// pitch, and that the last pitch stays within the buffer.
    pub(super) fn of(region: &Region, size: usize) -> Option<Self> {
        let (offset, width) = (region.offset(), region.row());
        let (slices, rows, slice_pitch, row_pitch) = match (region.extents(), region.strides()) {
            ([], []) => return Some(Self::row(offset, width)),
            (&[rows], &[row_pitch]) => (1, rows, 0, row_pitch),
            (&[slices, rows], &[slice_pitch, row_pitch]) => (slices, rows, slice_pitch, row_pitch),
            _ => return None,
        };
        let whole_slice = if slice_pitch == 0 { size } else { slice_pitch };
        let (z, in_slice) = (offset / whole_slice, offset % whole_slice);
        let (y, x) = (in_slice / row_pitch, in_slice % row_pitch);
        let fits = x + width <= row_pitch
            && (y + rows) * row_pitch <= whole_slice
            && (z + slices) * whole_slice <= size
            && slice_pitch.is_multiple_of(row_pitch)
            && row_pitch.max(slice_pitch) <= MAX_PITCH;
        fits.then_some(Self {
            origin: [x, y, z],
            extent: [width, rows, slices],
            row_pitch,
            slice_pitch,
        })
    }

    pub(super) fn is_one_row(&self) -> bool {
        self.row_pitch == 0
    }
}
