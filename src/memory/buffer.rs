//! A device buffer: its memory, its queue, and the state that it keeps between operations.

use std::ptr;

use opencl3::types::cl_mem;
use parking_lot::Mutex;

use super::allocation::{Allocation, HostPointer};
use super::image::Geometry;
use super::record::Record;
use crate::scheduler::{Context, MemHandle, Scheduler};

pub(crate) struct Buffer {
    pub(super) record: Mutex<Record>,
    /// The buffer's memory. `None` for a buffer of no bytes, which OpenCL cannot create.
    pub(super) allocation: Option<Allocation>,
    size: usize,
    /// The queue that the buffer's work goes to. Declared last so that it drops last: the context
    /// must outlive what was made in it.
    pub(super) scheduler: Scheduler,
}

impl Buffer {
    pub(super) fn new(scheduler: &Scheduler, allocation: Option<Allocation>, size: usize) -> Self {
        Self { record: Mutex::default(), allocation, size, scheduler: scheduler.clone() }
    }

    pub(crate) fn scheduler(&self) -> &Scheduler {
        &self.scheduler
    }

    pub(super) fn context(&self) -> &Context {
        self.scheduler.context()
    }

    pub(super) fn size(&self) -> usize {
        self.size
    }

    /// The handle of the buffer's `cl_mem`. Panics for a buffer of no bytes, which has none.
    pub(super) fn mem(&self) -> &MemHandle {
        self.allocation.as_ref().expect("a buffer with bytes has memory").mem()
    }

    /// The raw `cl_mem`, or null for a buffer of no bytes. OpenCL accepts null as a kernel
    /// argument.
    pub(crate) fn raw(&self) -> cl_mem {
        self.allocation.as_ref().map_or(ptr::null_mut(), |allocation| allocation.mem().get())
    }

    pub(super) fn svm(&self) -> Option<HostPointer> {
        self.allocation.as_ref()?.svm()
    }

    /// The image's dimensions, or `None` for a plain buffer or an image with no pixels.
    #[inline]
    pub(super) fn geometry(&self) -> Option<&Geometry> {
        self.allocation.as_ref()?.geometry()
    }

    /// Whether the first byte's address on the device is a multiple of `alignment`.
    pub(crate) fn is_aligned_to(&self, alignment: usize) -> bool {
        self.allocation.as_ref().is_none_or(|allocation| allocation.alignment() >= alignment)
    }
}
