//! OpenCL's image commands, as methods of a batch. None blocks.
//!
//! The driver checks the device side of each. The callers pass only what the batch has claimed.

use std::ptr::null;

use opencl3::command_queue as cl;
use opencl3::types::CL_NON_BLOCKING;

use super::geometry::{Geometry, Pixels};
use crate::error::Result;
use crate::layout::Region;
use crate::memory::allocation::HostPointer;
use crate::memory::batch::Batch;
use crate::memory::commands::Direction;
use crate::scheduler::{Activity, Command, MemHandle};

impl Batch<'_> {
    /// Moves all of an image, or a piece of it, to or from packed host memory.
    ///
    /// # Safety
    /// `host` is valid for the piece's bytes, and is left to the command until it ends.
    pub(in crate::memory) unsafe fn transfer_image(
        &mut self,
        direction: Direction,
        (image, geometry): (&MemHandle, &Geometry),
        piece: &Region,
        host: HostPointer,
    ) -> Result<Command> {
        let Pixels { origin, extent } = geometry.pixels_of(piece);
        let (image, at, size) = (image.get(), origin.as_ptr(), extent.as_ptr());
        let (call, transfer): (_, unsafe fn(_, _, _, _, _, _, _, _, _, _) -> _) = match direction {
            Direction::ToHost => ("clEnqueueReadImage", cl::enqueue_read_image),
            Direction::ToDevice => ("clEnqueueWriteImage", cl::enqueue_write_image),
        };
        // SAFETY: the caller's contract covers the host side, where pitches of 0 mean packed
        // (Reading, Writing and Copying Image Objects). The arrays outlive the call.
        unsafe {
            self.enqueue(call, direction.activity().moving(piece.len()), |q| {
                transfer(q, image, CL_NON_BLOCKING, at, size, 0, 0, host.get().cast(), 0, null())
            })
        }
    }

    /// Sets every byte of an image to zero.
    pub(in crate::memory) fn zero_image(
        &mut self,
        (image, geometry): (&MemHandle, &Geometry),
    ) -> Result<Command> {
        // The colour is four floats or four integers, by the format. Zero is the same in both.
        let (Pixels { origin, extent }, colour) = (geometry.all(), [0u32; 4]);
        let (at, size) = (origin.as_ptr(), extent.as_ptr());
        // SAFETY: the arrays outlive the call, which copies the colour (Filling Image Objects).
        unsafe {
            self.enqueue("clEnqueueFillImage", Activity::Fill.moving(geometry.num_bytes()), |q| {
                cl::enqueue_fill_image(q, image.get(), colour.as_ptr().cast(), at, size, 0, null())
            })
        }
    }

    /// Fills an image with the first bytes of a buffer.
    pub(super) fn copy_buffer_to_image(
        &mut self,
        buffer: &MemHandle,
        (image, geometry): (&MemHandle, &Geometry),
    ) -> Result<Command> {
        let Pixels { origin, extent } = geometry.all();
        let (buffer, image, at, size) =
            (buffer.get(), image.get(), origin.as_ptr(), extent.as_ptr());
        // SAFETY: no host memory is involved, and the arrays outlive the call.
        unsafe {
            self.enqueue(
                "clEnqueueCopyBufferToImage",
                Activity::Copy.moving(2 * geometry.num_bytes()),
                |q| cl::enqueue_copy_buffer_to_image(q, buffer, image, 0, at, size, 0, null()),
            )
        }
    }

    /// Copies an image to the first bytes of a buffer.
    pub(super) fn copy_image_to_buffer(
        &mut self,
        (image, geometry): (&MemHandle, &Geometry),
        buffer: &MemHandle,
    ) -> Result<Command> {
        let Pixels { origin, extent } = geometry.all();
        let (buffer, image, at, size) =
            (buffer.get(), image.get(), origin.as_ptr(), extent.as_ptr());
        // SAFETY: no host memory is involved, and the arrays outlive the call.
        unsafe {
            self.enqueue(
                "clEnqueueCopyImageToBuffer",
                Activity::Copy.moving(2 * geometry.num_bytes()),
                |q| cl::enqueue_copy_image_to_buffer(q, image, buffer, at, size, 0, 0, null()),
            )
        }
    }
}
