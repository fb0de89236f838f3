//! Copies from one view to another.

use std::ptr;

use super::hazards::Mode;
use super::host;
use super::rectangle::Rectangle;
use super::submit::submit;
use super::view::{View, ViewMut};
use crate::error::{Result, check_same_shape};
use crate::layout::Region;

impl ViewMut<'_> {
    /// Copies a view with elements of the same size. At most one of the two is an image.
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
        let (source_mem, target_mem) = (source_buffer.mem(), target_buffer.mem());
        submit(target_buffer.scheduler(), &mut [source.access(), writing], |batch| {
            let rectangles = Rectangle::of(&from, source_buffer.size())
                .zip(Rectangle::of(&to, target_buffer.size()));
            match rectangles {
                // Within one buffer, rectangles need equal pitches, and drivers misjudge overlap.
                Some((from, to)) if from.is_one_row() || !ptr::eq(source_buffer, target_buffer) => {
                    batch.copy_rectangle((source_mem, &from), (target_mem, &to))
                }
                // SAFETY: the regions are those of a view and of an exclusive one, so they are in
                // bounds and disjoint, and both buffers are claimed.
                _ => unsafe { batch.copy_by_kernel((source_mem, &from), (target_mem, &to)) },
            }
        })
        .map(drop)
    }

    fn copy_through_host(self, source: &View<'_>) -> Result<()> {
        let source = source.map()?;
        let mut target = self.map_overwrite()?;
        let (to, bytes) = target.region_and_bytes();
        host::copy((source.bytes(), source.region()), (bytes, to))?;
        source.unmap().and(target.unmap())
    }
}
