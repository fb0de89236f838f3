//! Creating an image, after checking that the device supports its shape and format.

use std::ptr::null_mut;

use opencl3::memory as cl;
use opencl3::types::{cl_image_desc, cl_mem};

use super::format::{ImageFormat, ImageType, memory_flags};
use super::geometry::Geometry;
use crate::build::KernelAccess;
use crate::element::ElementType;
use crate::error::problem::SupportProblem;
use crate::error::{Error, Result};
use crate::layout::Layout;
use crate::memory::allocation::Allocation;
use crate::memory::storage::{Start, Storage};
use crate::memory::view::View;
use crate::scheduler::{Context, Device, DriverResult, MemHandle, Scheduler};

impl Storage {
    /// Creates an image of zeros. `layout` must be dense, with `pixel` as its element and one to
    /// three axes.
    pub(crate) fn image(
        scheduler: &Scheduler,
        layout: Layout,
        pixel: &ElementType,
    ) -> Result<Self> {
        let (context, size, shape) = (scheduler.context(), layout.buffer_size(), layout.shape());
        context.check()?;
        check_shape(context.device(), &shape)?;
        context.check_size(size)?;
        let format = ImageFormat::of(pixel, ImageType::Rank(shape.len()))?;
        let access = format.widest_access(context)?;
        if size == 0 {
            return Self::zeroed(scheduler, layout);
        }
        let geometry = Geometry::of(&layout);
        let allocation = context.pool().allocate_with(size, || {
            // SAFETY: an image of this type is over no buffer.
            let mem = unsafe { create(context, format, access, geometry.extent, null_mut()) }?;
            Ok(Allocation::of_image(mem, geometry, size))
        })?;
        Self::in_new_memory(scheduler, layout, allocation, Start::Zeros)
    }
}

impl View<'_> {
    /// Fails unless the device allows an `image1d_buffer_t` with as many texels as this view has
    /// elements.
    pub(crate) fn check_image_buffer_width(&self) -> Result<()> {
        let (device, width) = (self.buffer().scheduler().device(), self.layout().num_elements());
        let limit = device.max_image_buffer_width().ok_or_else(|| no_images(device))?;
        if width <= limit {
            return Ok(());
        }
        let reason = format!(
            "an image of {width} texels over a buffer is past the device's limit of {limit}"
        );
        Err(Error::Unsupported { problem: SupportProblem::ImageSize, reason })
    }
}

fn check_shape(device: &Device, shape: &[usize]) -> Result<()> {
    let largest = device.max_image_shape(shape.len()).ok_or_else(|| no_images(device))?;
    if shape.iter().zip(largest).all(|(extent, limit)| extent <= limit) {
        return Ok(());
    }
    let reason = format!("an image of shape {shape:?} is past the device's limit of {largest:?}");
    Err(Error::Unsupported { problem: SupportProblem::ImageSize, reason })
}

fn no_images(device: &Device) -> Error {
    let reason = format!("{device} has no images; use a tensor");
    Error::Unsupported { problem: SupportProblem::Images, reason }
}

/// Creates an OpenCL image, whose extents are given as width, height and depth.
///
/// # Safety
/// For an image over a buffer, `buffer` is a live one that holds every texel. Otherwise it is null.
pub(in crate::memory) unsafe fn create(
    context: &Context,
    format: ImageFormat<'_>,
    access: KernelAccess,
    [image_width, image_height, image_depth]: [usize; 3],
    buffer: cl_mem,
) -> Result<MemHandle> {
    let description = cl_image_desc {
        image_type: format.image_type.raw(),
        image_width,
        image_height,
        image_depth,
        image_array_size: 1,
        image_row_pitch: 0,
        image_slice_pitch: 0,
        num_mip_levels: 0,
        num_samples: 0,
        buffer,
    };
    let (flags, format) = (memory_flags(access), format.raw());
    // SAFETY: there is no host pointer, the buffer is the caller's contract, the structs outlive
    // the call, and a new image comes with one reference.
    unsafe {
        let raw = cl::create_image(context.raw(), flags, &format, &description, null_mut());
        Ok(MemHandle::new(raw.called("clCreateImage")?))
    }
}
