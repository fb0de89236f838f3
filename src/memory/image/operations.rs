//! Filling an image, and copying between one and a buffer of its context.

use super::geometry::Geometry;
use crate::error::Result;
use crate::memory::storage::Storage;
use crate::memory::submit::submit;
use crate::memory::view::{View, ViewMut};

impl View<'_> {
    /// Whether one command can copy between this view and an image. OpenCL allows an offset into
    /// the buffer, but Rusticl 26.1 then writes to the wrong bytes, even past the buffer's end.
    fn suits_an_image_copy(&self) -> bool {
        self.layout().offset() == 0 && self.layout().is_contiguous()
    }

    /// Allocates a temporary buffer with this image's layout, to copy its pixels through.
    fn scratch_for_pixels(&self) -> Result<Storage> {
        Storage::zeroed(self.buffer().scheduler(), self.layout().clone())
    }
}

impl ViewMut<'_> {
    /// Sets every pixel of this image.
    pub(in crate::memory) fn fill_image(self, geometry: &Geometry, pixel: &[u8]) -> Result<()> {
        if pixel.iter().all(|byte| *byte == 0) {
            let (image, access) = self.into_overwrite();
            return submit(image.buffer().scheduler(), &mut [access], |batch| {
                batch.zero_image((image.buffer().mem(), geometry)).map(drop)
            });
        }
        // The driver's own fill converts a colour, and may round it or flush it. A copy is exact.
        let mut scratch = self.as_view().scratch_for_pixels()?;
        scratch.view_mut().fill(pixel)?;
        self.copy_into_image(geometry, &scratch.view())
    }

    /// Copies `source`, a view of a plain buffer with the same shape, into this image.
    pub(in crate::memory) fn copy_into_image(
        self,
        geometry: &Geometry,
        source: &View<'_>,
    ) -> Result<()> {
        if !source.suits_an_image_copy() {
            let mut scratch = self.as_view().scratch_for_pixels()?;
            scratch.view_mut().copy_from(source)?;
            return self.copy_into_image(geometry, &scratch.view());
        }
        let (image, writing) = self.into_overwrite();
        submit(image.buffer().scheduler(), &mut [source.access(), writing], |batch| {
            let (from, to) = (source.buffer().mem(), (image.buffer().mem(), geometry));
            batch.copy_buffer_to_image(from, to).map(drop)
        })
    }

    /// Copies `image` into this view, which is of a plain buffer and has the same shape.
    pub(in crate::memory) fn copy_from_image(
        self,
        geometry: &Geometry,
        image: &View<'_>,
    ) -> Result<()> {
        if !self.as_view().suits_an_image_copy() {
            let mut scratch = image.scratch_for_pixels()?;
            scratch.view_mut().copy_from_image(geometry, image)?;
            return self.copy_from(&scratch.view());
        }
        let (target, writing) = self.into_overwrite();
        submit(target.buffer().scheduler(), &mut [image.access(), writing], |batch| {
            let (from, to) = ((image.buffer().mem(), geometry), target.buffer().mem());
            batch.copy_image_to_buffer(from, to).map(drop)
        })
    }
}
