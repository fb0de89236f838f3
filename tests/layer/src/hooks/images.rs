//! Making images and samplers. To the layer an image is a buffer, or another name for the one that
//! it is over.

use std::ptr;

use opencl_sys::{
    CL_IMAGE_FORMAT_NOT_SUPPORTED, CL_INVALID_VALUE, CL_MEM_COPY_HOST_PTR,
    CL_MEM_KERNEL_READ_AND_WRITE, CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_MEM_OBJECT_IMAGE3D,
    CL_MEM_READ_ONLY, CL_RGBA, CL_SUCCESS, cl_bool, cl_image_desc, cl_image_format, cl_int,
    cl_mem_flags, cl_uint,
};

use super::memory::MOST_JUNK;
use super::{Raw, code, counted_on, create, pointer, release, store};
use crate::JUNK;
use crate::buffers::Buffer;
use crate::ledger::Kind;
use crate::state::state;
use crate::switches::SWITCHES;

install!(clCreateImage, clGetSupportedImageFormats, clCreateSampler, clReleaseSampler);

/// Four channels of 32 bits.
const LARGEST_PIXEL: usize = 16;

/// More than every channel order with every channel type.
const MOST_FORMATS: usize = 1024;

unsafe extern "C" fn clCreateImage(
    context: Raw,
    flags: cl_mem_flags,
    format: *const cl_image_format,
    description: *const cl_image_desc,
    host: Raw,
    code_out: *mut cl_int,
) -> Raw {
    let cl_image_desc { image_width, image_height, image_depth, image_type, buffer, .. } =
        *description;
    let size = [image_width, image_height, image_depth]
        .into_iter()
        .fold(LARGEST_PIXEL, |size, extent| size.saturating_mul(extent.max(1)));
    let image = create("clCreateImage", Kind::Buffer, Some((Kind::Context, context)), |code| {
        if is_withheld(flags, image_type, &*format) {
            code.write(CL_IMAGE_FORMAT_NOT_SUPPORTED);
            return ptr::null_mut();
        }
        if !host.is_null() || !buffer.is_null() || size > MOST_JUNK {
            return driver!(clCreateImage(context, flags, format, description, host, code));
        }
        let (flags, mut junk) = (flags | CL_MEM_COPY_HOST_PTR, vec![JUNK; size]);
        driver!(clCreateImage(context, flags, format, description, junk.as_mut_ptr().cast(), code))
    });
    if let Ok(image) = image {
        let mut state = state();
        state.last_image_width = image_width;
        if buffer.is_null() {
            state.buffers.insert(image.into(), Buffer::default());
        } else {
            state.ledger.check("clCreateImage", Kind::Buffer, buffer.into());
            let placement = state.placement(buffer.into());
            state.sub_buffers.insert(image.into(), placement);
        }
    }
    pointer(image, code_out)
}

unsafe extern "C" fn clGetSupportedImageFormats(
    context: Raw,
    flags: cl_mem_flags,
    kind: cl_uint,
    room: cl_uint,
    formats: *mut cl_image_format,
    count_out: *mut cl_uint,
) -> cl_int {
    code(counted_on("clGetSupportedImageFormats", Kind::Context, context, || {
        if room == 0 && !formats.is_null() {
            return CL_INVALID_VALUE;
        }
        let (mut all, mut count) = ([const { std::mem::zeroed() }; MOST_FORMATS], 0);
        let (all_room, all_at) = (MOST_FORMATS as cl_uint, all.as_mut_ptr());
        let code = driver!(clGetSupportedImageFormats(
            context,
            flags,
            kind,
            all_room,
            all_at,
            &raw mut count
        ));
        if code == CL_SUCCESS {
            let listed = all.into_iter().take(count as usize);
            let listed: Vec<_> =
                listed.filter(|format| !is_withheld(flags, kind, format)).collect();
            store(count_out, listed.len() as cl_uint);
            if !formats.is_null() {
                formats.copy_from(listed.as_ptr(), listed.len().min(room as usize));
            }
        }
        code
    }))
}

/// Whether the switch `few-images` takes this format away from images with these flags.
fn is_withheld(flags: cl_mem_flags, kind: cl_uint, format: &cl_image_format) -> bool {
    let is_written_volume = kind == CL_MEM_OBJECT_IMAGE3D && flags & CL_MEM_READ_ONLY == 0;
    let needs_four_channels =
        kind == CL_MEM_OBJECT_IMAGE1D_BUFFER || flags & CL_MEM_KERNEL_READ_AND_WRITE != 0;
    SWITCHES.few_images
        && (is_written_volume || (needs_four_channels && format.image_channel_order != CL_RGBA))
}

unsafe extern "C" fn clCreateSampler(
    context: Raw,
    normalized: cl_bool,
    addressing: cl_uint,
    filter: cl_uint,
    code_out: *mut cl_int,
) -> Raw {
    let run = |code| driver!(clCreateSampler(context, normalized, addressing, filter, code));
    pointer(create("clCreateSampler", Kind::Sampler, Some((Kind::Context, context)), run), code_out)
}

unsafe extern "C" fn clReleaseSampler(sampler: Raw) -> cl_int {
    let run = || driver!(clReleaseSampler(sampler));
    release("clReleaseSampler", Kind::Sampler, sampler, |_| {}, run)
}
