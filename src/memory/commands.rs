//! OpenCL's buffer commands, as methods of a batch. None blocks.
//!
//! The driver checks the device side of each against the buffer's size. The callers pass only
//! buffers that the batch has claimed, or that nothing else can reach.

use std::ptr::{self, null};

use opencl3::command_queue as cl;
use opencl3::memory::{CL_MAP_READ, CL_MAP_WRITE};
use opencl3::types::{CL_NON_BLOCKING, cl_command_queue, cl_event};

use super::allocation::HostPointer;
use super::batch::Batch;
use super::hazards::Mode;
use super::rectangle::Rectangle;
use crate::error::problem::SupportProblem;
use crate::error::{Error, Result};
use crate::scheduler::{Activity, Command, KernelHandle, MemHandle, Work};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    ToHost,
    ToDevice,
}

impl Direction {
    /// What a profile calls a transfer in this direction.
    pub(super) fn activity(self) -> Activity<'static> {
        match self {
            Self::ToHost => Activity::Download,
            Self::ToDevice => Activity::Upload,
        }
    }
}

impl Batch<'_> {
    /// Moves the bytes of `rectangle` to or from packed host memory.
    ///
    /// # Safety
    /// `host` is valid for the rectangle's bytes, and is left to the command until it ends.
    pub(super) unsafe fn transfer(
        &mut self,
        direction: Direction,
        mem: &MemHandle,
        rectangle: &Rectangle,
        host: HostPointer,
    ) -> Result<Command> {
        let Rectangle { origin, extent, row_pitch, slice_pitch } = *rectangle;
        let (mem, host, zero) = (mem.get(), host.get().cast(), [0usize; 3]);
        let (at, size, start) = (origin.as_ptr(), extent.as_ptr(), zero.as_ptr());
        let work = direction.activity().moving(extent.iter().product());
        // SAFETY: the caller's contract covers the host side, where pitches of 0 mean packed
        // (Reading, Writing and Copying Buffer Objects). The arrays outlive the call.
        unsafe {
            match (direction, rectangle.is_one_row()) {
                (Direction::ToHost, true) => self.enqueue("clEnqueueReadBuffer", work, |q| {
                    cl::enqueue_read_buffer(
                        q,
                        mem,
                        CL_NON_BLOCKING,
                        origin[0],
                        extent[0],
                        host,
                        0,
                        null(),
                    )
                }),
                (Direction::ToDevice, true) => self.enqueue("clEnqueueWriteBuffer", work, |q| {
                    cl::enqueue_write_buffer(
                        q,
                        mem,
                        CL_NON_BLOCKING,
                        origin[0],
                        extent[0],
                        host,
                        0,
                        null(),
                    )
                }),
                (Direction::ToHost, false) => self.enqueue("clEnqueueReadBufferRect", work, |q| {
                    cl::enqueue_read_buffer_rect(
                        q,
                        mem,
                        CL_NON_BLOCKING,
                        at,
                        start,
                        size,
                        row_pitch,
                        slice_pitch,
                        0,
                        0,
                        host,
                        0,
                        null(),
                    )
                }),
                (Direction::ToDevice, false) => {
                    self.enqueue("clEnqueueWriteBufferRect", work, |q| {
                        cl::enqueue_write_buffer_rect(
                            q,
                            mem,
                            CL_NON_BLOCKING,
                            at,
                            start,
                            size,
                            row_pitch,
                            slice_pitch,
                            0,
                            0,
                            host,
                            0,
                            null(),
                        )
                    })
                }
            }
        }
    }

    /// Copies between two rectangles of one extent.
    pub(super) fn copy_rectangle(
        &mut self,
        (source, from): (&MemHandle, &Rectangle),
        (target, to): (&MemHandle, &Rectangle),
    ) -> Result<Command> {
        let (source, target) = (source.get(), target.get());
        let work = Activity::Copy.moving(2 * from.extent.iter().product::<usize>());
        // SAFETY: no host memory is involved, and the arrays outlive the call.
        unsafe {
            if from.is_one_row() {
                return self.enqueue("clEnqueueCopyBuffer", work, |q| {
                    cl::enqueue_copy_buffer(
                        q,
                        source,
                        target,
                        from.origin[0],
                        to.origin[0],
                        from.extent[0],
                        0,
                        null(),
                    )
                });
            }
            self.enqueue("clEnqueueCopyBufferRect", work, |q| {
                cl::enqueue_copy_buffer_rect(
                    q,
                    source,
                    target,
                    from.origin.as_ptr(),
                    to.origin.as_ptr(),
                    from.extent.as_ptr(),
                    from.row_pitch,
                    from.slice_pitch,
                    to.row_pitch,
                    to.slice_pitch,
                    0,
                    null(),
                )
            })
        }
    }

    /// Repeats a pattern, whose length is a power of two that divides `offset` and `len`.
    pub(super) fn fill_pattern(
        &mut self,
        mem: &MemHandle,
        pattern: &[u8],
        offset: usize,
        len: usize,
    ) -> Result<Command> {
        let (bytes, width) = (pattern.as_ptr().cast(), pattern.len());
        // SAFETY: the pattern is copied during the call (Filling Buffer Objects).
        unsafe {
            self.enqueue("clEnqueueFillBuffer", Activity::Fill.moving(len), |q| {
                cl::enqueue_fill_buffer(q, mem.get(), bytes, width, offset, len, 0, null())
            })
        }
    }

    /// Maps `len` bytes, keeping their contents. The pointer is usable once the command has ended.
    pub(super) fn map(
        &mut self,
        mem: &MemHandle,
        mode: Mode,
        offset: usize,
        len: usize,
    ) -> Result<(HostPointer, Command)> {
        let mut raw = ptr::null_mut();
        // SAFETY: `map_buffer` returns the new event of the map.
        let command = unsafe {
            self.enqueue("clEnqueueMapBuffer", Activity::Map.moving(0), |q| {
                map_buffer(q, mem, mode, offset, len, &mut raw)
            })
        }?;
        let reason = || Error::Unsupported {
            problem: SupportProblem::Driver,
            reason: "clEnqueueMapBuffer returned null".into(),
        };
        Ok((HostPointer::new(raw).ok_or_else(reason)?, command))
    }

    /// Queues the unmapping of a pointer that [`map`](Self::map) gave.
    ///
    /// # Safety
    /// `pointer` is a mapping of `mem` that has not been unmapped, and is not used again.
    pub(super) unsafe fn unmap(
        &mut self,
        mem: &MemHandle,
        pointer: HostPointer,
    ) -> Result<Command> {
        // SAFETY: the caller's contract.
        unsafe {
            self.enqueue("clEnqueueUnmapMemObject", Activity::Unmap.moving(0), |q| {
                cl::enqueue_unmap_mem_object(q, mem.get(), pointer.get().cast(), 0, null())
            })
        }
    }

    /// Runs a kernel. Sizes are in OpenCL's order, and `local` is as long as `global`.
    ///
    /// # Safety
    /// Every argument is set and alive, no other thread is using `kernel`, and with these sizes
    /// it keeps to memory that the batch may use.
    #[inline]
    pub(crate) unsafe fn launch(
        &mut self,
        work: Work<'_>,
        kernel: &KernelHandle,
        global: &[usize],
        local: Option<&[usize]>,
    ) -> Result<Command> {
        // SAFETY: the caller's contract.
        unsafe { self.launch_from(work, kernel, None, global, local) }
    }

    /// Like [`launch`](Self::launch), with ids that start at `offset`, which is as long as
    /// `global`.
    ///
    /// # Safety
    /// As for `launch`.
    #[inline]
    pub(crate) unsafe fn launch_from(
        &mut self,
        work: Work<'_>,
        kernel: &KernelHandle,
        offset: Option<&[usize]>,
        global: &[usize],
        local: Option<&[usize]>,
    ) -> Result<Command> {
        let rank = global.len() as u32;
        let [offset, local] = [offset, local].map(|sizes| sizes.map_or(null(), <[usize]>::as_ptr));
        // SAFETY: the caller's contract.
        let launch = unsafe {
            self.enqueue("clEnqueueNDRangeKernel", work.launched(), |q| {
                cl::enqueue_nd_range_kernel(
                    q,
                    kernel.get(),
                    rank,
                    offset,
                    global.as_ptr(),
                    local,
                    0,
                    null(),
                )
            })
        }?;
        self.scheduler().wait_at_thread_exit();
        Ok(launch)
    }
}

/// Queues a map of `len` bytes on a raw queue, without blocking, and writes its address to
/// `pointer`.
///
/// # Safety
/// `queue` is a live queue of the buffer's context.
pub(super) unsafe fn map_buffer(
    queue: cl_command_queue,
    mem: &MemHandle,
    mode: Mode,
    offset: usize,
    len: usize,
    pointer: &mut *mut std::ffi::c_void,
) -> Result<cl_event, i32> {
    // Never `WRITE_INVALIDATE_REGION`: it would leave the bytes uninitialised.
    let flags = if mode == Mode::Write { CL_MAP_READ | CL_MAP_WRITE } else { CL_MAP_READ };
    // SAFETY: the handles are live, and the driver checks the range.
    unsafe {
        cl::enqueue_map_buffer(
            queue,
            mem.get(),
            CL_NON_BLOCKING,
            flags,
            offset,
            len,
            pointer,
            0,
            null(),
        )
    }
}
