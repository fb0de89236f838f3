//! Copies from one view to another.

use std::ptr;

use super::batch::Batch;
use super::buffer::Buffer;
use super::claim::Access;
use super::hazards::Mode;
use super::host;
use super::rectangle::Rectangle;
use super::submit::submit;
use super::view::{View, ViewMut};
use crate::error::{Result, check_same_shape};
use crate::layout::Region;

impl ViewMut<'_> {
    /// Copies `source` into this view. Their elements have equal sizes. At most one of the two is
    /// an image.
    pub(crate) fn copy_from(self, source: &View<'_>) -> Result<()> {
        let (from, to) = (source.layout(), self.layout());
        check_same_shape(&from.shape(), &to.shape())?;
        assert_eq!(from.element_size(), to.element_size());
        let [from, to] = Region::simplify_together([from.region(), to.region()]);
        let target = self.as_view();
        if to.is_empty() {
            return target.buffer().context().check();
        }
        let same_context =
            source.buffer().scheduler().shares_context_with(target.buffer().scheduler());
        if !same_context
            || (target.is_quicker_on_host(Mode::Write) && source.is_quicker_on_host(Mode::Read))
        {
            return self.copy_through_host(source);
        }
        if let Some(geometry) = self.buffer().geometry() {
            return self.copy_into_image(geometry, source);
        }
        if let Some(geometry) = source.buffer().geometry() {
            return self.copy_from_image(geometry, source);
        }

        let (target, writing) = self.into_overwrite();
        let (source_buffer, target_buffer) = (source.buffer(), target.buffer());
        // SAFETY: the regions are those of a view and of an exclusive one, so they are in bounds
        // and disjoint, and the batch has claimed both buffers.
        submit(target_buffer.scheduler(), &mut [source.access(), writing], |batch| unsafe {
            batch.copy_region((source_buffer, &from), (target_buffer, &to))
        })
    }

    /// Copies a region of another buffer into this view of bytes, with the same gaps between its
    /// rows. The region's first byte goes to the view's first.
    ///
    /// # Safety
    /// `source` gives the right to read `region`, of a buffer that is no image and is of this
    /// view's context.
    pub(crate) unsafe fn copy_with_gaps(self, source: Access<'_>, region: Region) -> Result<()> {
        let (target, writing) = self.into_access();
        let (layout, buffer) = (target.layout(), target.buffer());
        assert!(
            layout.is_contiguous() && !region.is_empty() && region.span() <= layout.num_bytes()
        );
        let to = Region::new(layout.offset(), region.extents(), region.strides(), region.row());
        let [from, to] = Region::simplify_together([region, to]);
        // SAFETY: the caller vouches for the source, the target is within an exclusive view, and
        // the batch has claimed both buffers.
        submit(buffer.scheduler(), &mut [source.perhaps_partial(), writing], |batch| unsafe {
            batch.copy_region((source.buffer, &from), (buffer, &to))
        })
    }

    fn copy_through_host(self, source: &View<'_>) -> Result<()> {
        let source = source.map()?;
        let mut target = self.map_overwrite()?;
        let (to, bytes) = target.region_and_bytes();
        host::copy((source.bytes(), source.region()), (bytes, to))?;
        source.unmap().and(target.unmap())
    }
}

impl Batch<'_> {
    /// Copies between two strided regions of one shape, whose axes have been merged where possible.
    ///
    /// # Safety
    /// The regions are within their buffers and disjoint. The batch may read the first, and write
    /// the second.
    unsafe fn copy_region(
        &mut self,
        (source, from): (&Buffer, &Region),
        (target, to): (&Buffer, &Region),
    ) -> Result<()> {
        match Rectangle::of(from, source.size()).zip(Rectangle::of(to, target.size())) {
            // Within one buffer, rectangles need equal pitches, and drivers misjudge overlap.
            Some((from, to)) if from.is_one_row() || !ptr::eq(source, target) => {
                self.copy_rectangle((source.mem(), &from), (target.mem(), &to))
            }
            // SAFETY: the caller's contract.
            _ => unsafe { self.copy_by_kernel((source.mem(), from), (target.mem(), to)) },
        }
        .map(drop)
    }
}
