//! OpenCL's C functions, with no events unless asked for. The wrappers check only the status.

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};
use std::rc::Rc;

use anyhow::{Result, ensure};
use cltensor::Scheduler;
use ocl::ffi::*;
use opencl3::command_queue::{CL_QUEUE_CONTEXT, CL_QUEUE_DEVICE, get_command_queue_info};
use opencl3::device::{CL_DEVICE_SVM_FINE_GRAIN_BUFFER, Device};
use opencl3::error_codes::ClError;
use opencl3::memory::{CL_MEM_SVM_FINE_GRAIN_BUFFER, svm_alloc, svm_free};

use crate::job::SOURCE;

pub const READ_WRITE: cl_map_flags = CL_MAP_READ | CL_MAP_WRITE;

pub fn ok(status: cl_int) -> Result<()> {
    ensure!(status == CL_SUCCESS, ClError(status));
    Ok(())
}

/// For the calls that return their status through a pointer.
pub fn made<T>(make: impl FnOnce(&mut cl_int) -> T) -> Result<T> {
    let mut status = CL_SUCCESS;
    let made = make(&mut status);
    ok(status).map(|()| made)
}

/// cltensor's own context, so that no trial pays for a switch of contexts.
pub struct Driver {
    pub context: cl_context,
    pub device: cl_device_id,
    pub has_fine_svm: bool,
    pub queue: Queue,
    pub stamp: Kernel,
    pub add: Kernel,
    pub put: Kernel,
    pub twice: Kernel,
}

impl Driver {
    pub fn beside(scheduler: &Scheduler) -> Result<Rc<Self>> {
        let handle = |name| {
            let info = get_command_queue_info(scheduler.cl_queue(), name).map_err(ClError);
            info.map(|info| isize::from(info) as *mut c_void)
        };
        let (context, device) = (handle(CL_QUEUE_CONTEXT)?, handle(CL_QUEUE_DEVICE)?);
        let (text, len) = (SOURCE.as_ptr().cast(), SOURCE.len());
        // SAFETY: the handles are live, and the source is one string with its length.
        let program = unsafe {
            let program =
                made(|status| clCreateProgramWithSource(context, 1, &text, &len, status))?;
            ok(clBuildProgram(program, 1, &device, null(), None, null_mut()))?;
            program
        };
        let kernel = |name: &CStr| {
            // SAFETY: the program is built, and never released.
            made(|status| unsafe { clCreateKernel(program, name.as_ptr(), status) }).map(Kernel)
        };
        let svm = Device::new(device).svm_mem_capability();
        Ok(Rc::new(Self {
            context,
            device,
            has_fine_svm: svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER != 0,
            queue: Queue::new(context, device)?,
            stamp: kernel(c"stamp")?,
            add: kernel(c"add")?,
            put: kernel(c"put")?,
            twice: kernel(c"twice")?,
        }))
    }
}

pub struct Kernel(cl_kernel);

impl Kernel {
    /// # Safety
    /// `T` is the parameter's type.
    pub unsafe fn set<T>(&self, index: u32, value: T) -> Result<()> {
        // SAFETY: the caller's contract.
        ok(unsafe { clSetKernelArg(self.0, index, size_of::<T>(), (&raw const value).cast()) })
    }
}

/// Where a buffer lives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Memory {
    Device,
    HostAllocated,
    FineSvm,
}

/// `len` floats. Its owner finishes its commands before dropping it.
pub struct Buffer {
    pub mem: cl_mem,
    pub len: usize,
    /// Null unless it is fine-grained SVM.
    pub svm: *mut f32,
    context: cl_context,
}

// SAFETY: only kernels are not thread-safe (Multiple Host Threads).
unsafe impl Sync for Buffer {}

impl Buffer {
    pub fn new(driver: &Driver, memory: Memory, len: usize) -> Result<Self> {
        let (context, size) = (driver.context, len * size_of::<f32>());
        // SAFETY: the context is live, and the only host pointer is SVM of that size.
        unsafe {
            let (flags, svm) = match memory {
                Memory::Device => (0, null_mut()),
                Memory::HostAllocated => (CL_MEM_ALLOC_HOST_PTR, null_mut()),
                Memory::FineSvm => {
                    let flags = CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER;
                    (CL_MEM_USE_HOST_PTR, svm_alloc(context, flags, size, 0).map_err(ClError)?)
                }
            };
            let flags = CL_MEM_READ_WRITE | flags;
            let mem = made(|status| clCreateBuffer(context, flags, size, svm, status))?;
            Ok(Self { mem, len, svm: svm.cast(), context })
        }
    }

    pub fn size(&self) -> usize {
        self.len * size_of::<f32>()
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: both are this buffer's, and no command is using them.
        unsafe {
            clReleaseMemObject(self.mem);
            if !self.svm.is_null() {
                let _ = svm_free(self.context, self.svm.cast());
            }
        }
    }
}

/// Host memory that the driver has pinned.
pub struct Pinned {
    pub elements: *mut f32,
    buffer: Buffer,
    driver: Rc<Driver>,
}

impl Pinned {
    pub fn new(driver: &Rc<Driver>, len: usize) -> Result<Self> {
        let buffer = Buffer::new(driver, Memory::HostAllocated, len)?;
        let elements = driver.queue.map(&buffer, READ_WRITE, 0, len)?;
        // SAFETY: they have just been mapped.
        unsafe { elements.write_bytes(0, len) };
        Ok(Self { elements, buffer, driver: driver.clone() })
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        let queue = &self.driver.queue;
        // SAFETY: this is the one mapping.
        let _ = unsafe { queue.unmap(&self.buffer, self.elements) }.and_then(|()| queue.finish());
    }
}

pub struct Event(cl_event);

// SAFETY: as for `Buffer`.
unsafe impl Send for Event {}

impl Event {
    pub fn succeeded(&self) -> Result<()> {
        let (name, mut status) = (CL_EVENT_COMMAND_EXECUTION_STATUS, CL_QUEUED);
        // SAFETY: the event is live, and its status is a `cl_int`.
        ok(unsafe { clGetEventInfo(self.0, name, 4, (&raw mut status).cast(), null_mut()) })?;
        ok(status)
    }

    pub fn wait(&self) -> Result<()> {
        // SAFETY: the event is live.
        ok(unsafe { clWaitForEvents(1, &self.0) })
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: this holds one reference.
        unsafe { clReleaseEvent(self.0) };
    }
}

pub enum Direction {
    ToHost,
    ToDevice,
}

/// In order, and without profiling.
pub struct Queue(pub cl_command_queue);

// SAFETY: as for `Buffer`.
unsafe impl Sync for Queue {}

impl Queue {
    pub fn new(context: cl_context, device: cl_device_id) -> Result<Self> {
        // SAFETY: the handles are the driver's.
        made(|status| unsafe { clCreateCommandQueue(context, device, 0, status) }).map(Self)
    }

    pub fn flush(&self) -> Result<()> {
        // SAFETY: the queue is live.
        ok(unsafe { clFlush(self.0) })
    }

    pub fn finish(&self) -> Result<()> {
        // SAFETY: the queue is live.
        ok(unsafe { clFinish(self.0) })
    }

    /// An event for all that is queued so far, which is flushed.
    pub fn mark(&self) -> Result<Event> {
        let mut event = null_mut();
        // SAFETY: the queue is live.
        ok(unsafe { clEnqueueMarkerWithWaitList(self.0, 0, null(), &mut event) })?;
        self.flush().map(|()| Event(event))
    }

    pub fn follow(&self, event: &Event) -> Result<()> {
        // SAFETY: the handles are live.
        ok(unsafe { clEnqueueBarrierWithWaitList(self.0, 1, &event.0, null_mut()) })
    }

    /// Blocks. `start` and `len` count elements, here and below.
    pub fn map(
        &self,
        buffer: &Buffer,
        flags: cl_map_flags,
        start: usize,
        len: usize,
    ) -> Result<*mut f32> {
        let (mem, start, len) = (buffer.mem, start * 4, len * 4);
        // SAFETY: the driver checks the range.
        made(|status| unsafe {
            clEnqueueMapBuffer(self.0, mem, 1, flags, start, len, 0, null(), null_mut(), status)
                .cast()
        })
    }

    /// # Safety
    /// `elements` is a mapping of `buffer` that is not used again.
    pub unsafe fn unmap(&self, buffer: &Buffer, elements: *mut f32) -> Result<()> {
        let (mem, host) = (buffer.mem, elements.cast());
        // SAFETY: the caller's contract.
        ok(unsafe { clEnqueueUnmapMemObject(self.0, mem, host, 0, null(), null_mut()) })
    }

    /// # Safety
    /// `host` has `len` elements, which are the command's until it ends.
    pub unsafe fn read(
        &self,
        buffer: &Buffer,
        (start, len): (usize, usize),
        host: *mut f32,
        blocking: bool,
    ) -> Result<()> {
        let (mem, wait, start, len) = (buffer.mem, blocking.into(), start * 4, len * 4);
        // SAFETY: the caller's contract.
        ok(unsafe {
            clEnqueueReadBuffer(self.0, mem, wait, start, len, host.cast(), 0, null(), null_mut())
        })
    }

    /// # Safety
    /// As for [`read`](Self::read).
    pub unsafe fn write(
        &self,
        buffer: &Buffer,
        (start, len): (usize, usize),
        host: *const f32,
        blocking: bool,
    ) -> Result<()> {
        let (mem, wait, start, len) = (buffer.mem, blocking.into(), start * 4, len * 4);
        // SAFETY: the caller's contract.
        ok(unsafe {
            clEnqueueWriteBuffer(self.0, mem, wait, start, len, host.cast(), 0, null(), null_mut())
        })
    }

    pub fn read_all(&self, buffer: &Buffer) -> Result<Vec<f32>> {
        let mut all = vec![0.0; buffer.len];
        // SAFETY: the lengths agree, and the call blocks.
        unsafe { self.read(buffer, (0, buffer.len), all.as_mut_ptr(), true) }.map(|()| all)
    }

    /// Starts a read or a write, flushes, and returns the command's own event.
    ///
    /// # Safety
    /// As for [`read`](Self::read).
    pub unsafe fn start(
        &self,
        direction: Direction,
        buffer: &Buffer,
        (start, len): (usize, usize),
        host: *mut f32,
    ) -> Result<Event> {
        let (q, mem, start, len, mut event) = (self.0, buffer.mem, start * 4, len * 4, null_mut());
        // SAFETY: the caller's contract.
        ok(unsafe {
            match direction {
                Direction::ToHost => {
                    clEnqueueReadBuffer(q, mem, 0, start, len, host.cast(), 0, null(), &mut event)
                }
                Direction::ToDevice => {
                    clEnqueueWriteBuffer(q, mem, 0, start, len, host.cast(), 0, null(), &mut event)
                }
            }
        })?;
        self.flush().map(|()| Event(event))
    }

    /// Reads a square on the diagonal into `host`, calls `between`, and starts writing it back.
    ///
    /// # Safety
    /// `host` has the square's elements, which are the queue's until it has finished.
    pub unsafe fn round_trip_square(
        &self,
        (buffer, side): (&Buffer, usize),
        (start, extent): (usize, usize),
        host: *mut f32,
        between: impl FnOnce(),
    ) -> Result<()> {
        let arrays = [[start * 4, start, 0], [0; 3], [extent * 4, extent, 1]];
        let [at, zero, size] = arrays.each_ref().map(|array| array.as_ptr());
        let (q, mem, pitch, host) = (self.0, buffer.mem, side * 4, host.cast());
        let (no, none) = (null(), null_mut());
        // SAFETY: the caller's contract.
        unsafe {
            ok(clEnqueueReadBufferRect(
                q, mem, 1, at, zero, size, pitch, 0, 0, 0, host, 0, no, none,
            ))?;
            between();
            ok(clEnqueueWriteBufferRect(
                q, mem, 0, at, zero, size, pitch, 0, 0, 0, host, 0, no, none,
            ))
        }
    }

    pub fn fill(&self, buffer: &Buffer, pattern: &[u8]) -> Result<()> {
        let (mem, bytes, width) = (buffer.mem, pattern.as_ptr().cast(), pattern.len());
        // SAFETY: the pattern is copied during the call.
        ok(unsafe {
            clEnqueueFillBuffer(self.0, mem, bytes, width, 0, buffer.size(), 0, null(), null_mut())
        })
    }

    pub fn copy(&self, from: &Buffer, to: &Buffer) -> Result<()> {
        // SAFETY: the driver checks the ranges.
        ok(unsafe {
            clEnqueueCopyBuffer(self.0, from.mem, to.mem, 0, 0, to.size(), 0, null(), null_mut())
        })
    }

    /// # Safety
    /// The arguments are set, and the buffers among them are large enough.
    pub unsafe fn launch(&self, kernel: &Kernel, items: usize) -> Result<()> {
        let no = null();
        // SAFETY: the caller's contract.
        ok(unsafe {
            clEnqueueNDRangeKernel(self.0, kernel.0, 1, no, &items, no, 0, null(), null_mut())
        })
    }

    /// Also flushes.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch).
    pub unsafe fn launch_with_event(&self, kernel: &Kernel, items: usize) -> Result<Event> {
        let (no, mut event) = (null(), null_mut());
        // SAFETY: the caller's contract.
        ok(unsafe {
            clEnqueueNDRangeKernel(self.0, kernel.0, 1, no, &items, no, 0, null(), &mut event)
        })?;
        self.flush().map(|()| Event(event))
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // SAFETY: this holds one reference.
        unsafe { clReleaseCommandQueue(self.0) };
    }
}
