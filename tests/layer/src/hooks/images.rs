//! Making images and samplers. Once made, an image is a buffer to the layer.

use opencl_sys::{
    CL_MEM_COPY_HOST_PTR, cl_bool, cl_image_desc, cl_image_format, cl_int, cl_mem_flags, cl_uint,
};

use super::memory::MOST_JUNK;
use super::{Raw, code, counted_on, create, pointer, release};
use crate::JUNK;
use crate::buffers::Buffer;
use crate::ledger::Kind;
use crate::state::state;

install!(clCreateImage, clGetSupportedImageFormats, clCreateSampler, clReleaseSampler);

/// Four channels of 32 bits.
const LARGEST_PIXEL: usize = 16;

unsafe extern "C" fn clCreateImage(
    context: Raw,
    flags: cl_mem_flags,
    format: *const cl_image_format,
    description: *const cl_image_desc,
    host: Raw,
    code_out: *mut cl_int,
) -> Raw {
    let cl_image_desc { image_width, image_height, image_depth, .. } = *description;
    let size = [image_width, image_height, image_depth]
        .into_iter()
        .fold(LARGEST_PIXEL, |size, extent| size.saturating_mul(extent.max(1)));
    let image = create("clCreateImage", Kind::Buffer, Some((Kind::Context, context)), |code| {
        if !host.is_null() || size > MOST_JUNK {
            return driver!(clCreateImage(context, flags, format, description, host, code));
        }
        let (flags, mut junk) = (flags | CL_MEM_COPY_HOST_PTR, vec![JUNK; size]);
        driver!(clCreateImage(context, flags, format, description, junk.as_mut_ptr().cast(), code))
    });
    if let Ok(image) = image {
        state().buffers.insert(image.into(), Buffer::default());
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
        driver!(clGetSupportedImageFormats(context, flags, kind, room, formats, count_out))
    }))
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
