//! Transfers, fills, launches and barriers.

use std::ffi::c_void;

use opencl_sys::{CL_FALSE, cl_bool, cl_int, cl_uint};

use super::Raw;
use super::enqueue::{Enqueue, Events};
use super::programs::buffers_of;
use crate::buffers::Access::{Read, Write};

/// Declares each command by its arguments between the queue and the wait list, and the buffers
/// that it uses. `[blocking]` marks the flag that follows a transfer's buffer.
macro_rules! commands {
    ($($call:ident($($first:ident $([$blocking:ident])? $(, $name:ident: $type:ty)*)?) uses $buffers:expr;)*) => {
        install!($($call),*);
        $(unsafe extern "C" fn $call(
            queue: Raw,
            $($first: Raw, $($blocking: cl_bool,)? $($name: $type,)*)?
            count: cl_uint, list: *const Raw, out: *mut Raw,
        ) -> cl_int {
            let blocking = CL_FALSE $($(| $blocking)?)?;
            // The layer does the waiting, once it has let the command start.
            $($(let $blocking = CL_FALSE;)?)?
            let events = Events(count, list, out);
            let command = Enqueue { call: stringify!($call), queue, buffers: &$buffers, events };
            command.work(blocking, |Events(count, list, out)| {
                driver!($call(queue, $($first, $($blocking,)? $($name,)*)? count, list, out))
            })
        })*
    };
}

/// Three sizes, or one for each dimension of a launch.
type Sizes = *const usize;

commands! {
    clEnqueueReadBuffer(buffer [blocking], offset: usize, size: usize, host: *mut c_void)
        uses [(buffer, Read)];
    clEnqueueWriteBuffer(buffer [blocking], offset: usize, size: usize, host: *const c_void)
        uses [(buffer, Write)];
    clEnqueueReadBufferRect(
        buffer [blocking], origin: Sizes, host_origin: Sizes, region: Sizes,
        row: usize, slice: usize, host_row: usize, host_slice: usize, host: *mut c_void
    ) uses [(buffer, Read)];
    clEnqueueWriteBufferRect(
        buffer [blocking], origin: Sizes, host_origin: Sizes, region: Sizes,
        row: usize, slice: usize, host_row: usize, host_slice: usize, host: *const c_void
    ) uses [(buffer, Write)];
    clEnqueueCopyBuffer(from, to: Raw, from_offset: usize, to_offset: usize, size: usize)
        uses [(from, Read), (to, Write)];
    clEnqueueCopyBufferRect(
        from, to: Raw, from_origin: Sizes, to_origin: Sizes, region: Sizes,
        from_row: usize, from_slice: usize, to_row: usize, to_slice: usize
    ) uses [(from, Read), (to, Write)];
    clEnqueueFillBuffer(buffer, pattern: *const c_void, width: usize, offset: usize, size: usize)
        uses [(buffer, Write)];
    clEnqueueReadImage(
        image [blocking], origin: Sizes, region: Sizes, row: usize, slice: usize, host: *mut c_void
    ) uses [(image, Read)];
    clEnqueueWriteImage(
        image [blocking], origin: Sizes, region: Sizes, row: usize, slice: usize, host: *const c_void
    ) uses [(image, Write)];
    clEnqueueFillImage(image, colour: *const c_void, origin: Sizes, region: Sizes)
        uses [(image, Write)];
    clEnqueueCopyImageToBuffer(image, buffer: Raw, origin: Sizes, region: Sizes, offset: usize)
        uses [(image, Read), (buffer, Write)];
    clEnqueueCopyBufferToImage(buffer, image: Raw, offset: usize, origin: Sizes, region: Sizes)
        uses [(buffer, Read), (image, Write)];
    clEnqueueNDRangeKernel(kernel, dimensions: cl_uint, offset: Sizes, global: Sizes, local: Sizes)
        uses buffers_of("clEnqueueNDRangeKernel", kernel);
    clEnqueueMarkerWithWaitList() uses [];
    clEnqueueBarrierWithWaitList() uses [];
}
