//! Making an image, if the device has such a one.

use std::ptr::null_mut;

use disqualified::ShortName;
use opencl3::memory as cl;
use opencl3::types::{cl_image_desc, cl_image_format, cl_mem_object_type};

use super::geometry::Geometry;
use crate::element::{DataType, ElementType};
use crate::error::problem::SupportProblem;
use crate::error::{Error, Result};
use crate::layout::Layout;
use crate::memory::allocation::Allocation;
use crate::memory::storage::{Start, Storage};
use crate::scheduler::{Context, DriverResult, MemHandle, Scheduler};

/// By rank, from 1.
const IMAGE_TYPES: [cl_mem_object_type; 3] =
    [cl::CL_MEM_OBJECT_IMAGE1D, cl::CL_MEM_OBJECT_IMAGE2D, cl::CL_MEM_OBJECT_IMAGE3D];

impl Storage {
    /// An image of zeros. `layout` is a dense one of `pixel`, with one to three axes.
    pub(crate) fn image(
        scheduler: &Scheduler,
        layout: Layout,
        pixel: &ElementType,
    ) -> Result<Self> {
        let (context, size) = (scheduler.context(), layout.buffer_size());
        context.check()?;
        check_shape(context, &layout.shape())?;
        context.check_size(size)?;
        let format = supported_format(context, pixel, layout.shape().len())?;
        if size == 0 {
            return Self::zeroed(scheduler, layout);
        }
        let allocation =
            context.pool().allocate_with(size, || allocate(context, &layout, &format))?;
        Self::in_new_memory(scheduler, layout, allocation, Start::Zeros)
    }
}

fn check_shape(context: &Context, shape: &[usize]) -> Result<()> {
    let device = context.device();
    let Some(largest) = device.max_image_shape(shape.len()) else {
        let reason = format!("{device} has no images; use a tensor");
        return Err(Error::Unsupported { problem: SupportProblem::Images, reason });
    };
    if shape.iter().zip(largest).all(|(extent, limit)| extent <= limit) {
        return Ok(());
    }
    let reason = format!("an image of shape {shape:?} is past the device's limit of {largest:?}");
    Err(Error::Unsupported { problem: SupportProblem::ImageSize, reason })
}

fn supported_format(
    context: &Context,
    pixel: &ElementType,
    rank: usize,
) -> Result<cl_image_format> {
    let formats = cl::get_supported_image_formats(
        context.raw(),
        cl::CL_MEM_READ_WRITE,
        IMAGE_TYPES[rank - 1],
    )
    .called("clGetSupportedImageFormats")?;
    let wanted = channel_order(pixel.channels).zip(channel_type(pixel.data_type));
    let is_wanted = |format: &cl_image_format| {
        Some((format.image_channel_order, format.image_channel_data_type)) == wanted
    };
    formats.into_iter().find(is_wanted).ok_or_else(|| Error::Unsupported {
        problem: SupportProblem::ImageFormat,
        reason: format!(
            "{} has no image of `{}` at rank {rank}; OpenCL promises only those of four channels",
            context.device(),
            ShortName(pixel.name())
        ),
    })
}

fn channel_order(channels: usize) -> Option<u32> {
    match channels {
        1 => Some(cl::CL_R),
        2 => Some(cl::CL_RG),
        4 => Some(cl::CL_RGBA),
        _ => None,
    }
}

fn channel_type(data_type: DataType) -> Option<u32> {
    Some(match data_type {
        DataType::U8 => cl::CL_UNSIGNED_INT8,
        DataType::U16 => cl::CL_UNSIGNED_INT16,
        DataType::U32 => cl::CL_UNSIGNED_INT32,
        DataType::I8 => cl::CL_SIGNED_INT8,
        DataType::I16 => cl::CL_SIGNED_INT16,
        DataType::I32 => cl::CL_SIGNED_INT32,
        DataType::F16 => cl::CL_HALF_FLOAT,
        DataType::F32 => cl::CL_FLOAT,
        DataType::Unorm8 => cl::CL_UNORM_INT8,
        DataType::Unorm16 => cl::CL_UNORM_INT16,
        _ => return None,
    })
}

fn allocate(context: &Context, layout: &Layout, format: &cl_image_format) -> Result<Allocation> {
    let geometry = Geometry::of(layout);
    let [image_width, image_height, image_depth] = geometry.extent;
    let description = cl_image_desc {
        image_type: IMAGE_TYPES[layout.shape().len() - 1],
        image_width,
        image_height,
        image_depth,
        image_array_size: 1,
        image_row_pitch: 0,
        image_slice_pitch: 0,
        num_mip_levels: 0,
        num_samples: 0,
        buffer: null_mut(),
    };
    // SAFETY: there is no host pointer, the structs outlive the call, and a new image comes with
    // one reference.
    let mem = unsafe {
        let flags = cl::CL_MEM_READ_WRITE;
        let raw = cl::create_image(context.raw(), flags, format, &description, null_mut());
        MemHandle::new(raw.called("clCreateImage")?)
    };
    Ok(Allocation::of_image(mem, geometry, layout.buffer_size()))
}
