//! A buffer: its memory, its queue and its record.

use std::{mem, ptr};

use opencl3::types::cl_mem;
use parking_lot::Mutex;

use super::allocation::{Allocation, HostPointer};
use super::batch::submit;
use super::image::Geometry;
use super::pool::Spare;
use super::record::{Access, Record};
use crate::error::Result;
use crate::scheduler::{Context, MemHandle, Scheduler};

pub(crate) struct Buffer {
    pub(super) record: Mutex<Record>,
    /// `None` for a buffer of no bytes, which OpenCL does not have.
    allocation: Option<Allocation>,
    size: usize,
    /// Declared last: the context outlives what was made in it.
    scheduler: Scheduler,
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

    /// Only for operations on at least one byte.
    pub(super) fn mem(&self) -> &MemHandle {
        self.allocation.as_ref().expect("a buffer with bytes has memory").mem()
    }

    /// Null for a buffer of no bytes, as a kernel argument may be.
    pub(crate) fn raw(&self) -> cl_mem {
        self.allocation.as_ref().map_or(ptr::null_mut(), |allocation| allocation.mem().get())
    }

    pub(super) fn svm(&self) -> Option<HostPointer> {
        self.allocation.as_ref()?.svm()
    }

    /// `None` unless it is an image with pixels.
    #[inline]
    pub(super) fn geometry(&self) -> Option<&Geometry> {
        self.allocation.as_ref()?.geometry()
    }

    /// Whether the first byte's address on the device is a multiple of `alignment`.
    pub(crate) fn is_aligned_to(&self, alignment: usize) -> bool {
        self.allocation.as_ref().is_none_or(|allocation| allocation.alignment() >= alignment)
    }

    pub(super) fn set_scheduler(&mut self, scheduler: &Scheduler) -> Result<()> {
        self.scheduler.check_context_of("the scheduler", scheduler)?;
        // This closes forgotten maps, so that a map and its unmap are always on one queue. Maps
        // may share an address, and then an unmap on another queue could overtake any of them.
        if Access::whole(self).claim()?.record.exposed {
            // Other code will now use the new queue, and expects it to follow the old.
            submit(scheduler, &mut [Access::whole(self)], |batch| batch.marker())?;
        }
        self.scheduler = scheduler.clone();
        Ok(())
    }

    /// Closes the mappings of forgotten guards. False if the driver keeps one.
    fn close_all_mappings(&self) -> bool {
        let (mut claim, everything) = (self.lock(), Access::whole(self).usage);
        claim.drop_prefetched();
        // There is no later operation to try again, so a failed unmap gets its second try here.
        claim.close_forgotten(everything).or_else(|_| claim.close_forgotten(everything)).is_ok()
    }

    /// Blocks until the work that other libraries put on the buffer's queue has ended. False if the
    /// driver cannot say that it has.
    fn wait_for_other_libraries(&self) -> bool {
        opencl3::command_queue::finish(self.scheduler.cl_queue()).is_ok()
            || self.scheduler.marker().is_ok_and(|marker| marker.wait_until_ended())
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let is_unmapped = self.close_all_mappings();
        let Some(allocation) = self.allocation.take() else { return };
        let record = self.record.get_mut();
        let (hazards, exposed) = (mem::take(&mut record.hazards), record.exposed);
        let pool = self.context().pool();
        if is_unmapped && !exposed && allocation.is_recyclable() && self.context().check().is_ok() {
            return pool.keep(allocation, hazards);
        }
        pool.count_dropped(&allocation);
        let may_be_in_others_use = exposed && allocation.frees_host_memory();
        // A buffer may not be released while it is mapped.
        if is_unmapped && (!may_be_in_others_use || self.wait_for_other_libraries()) {
            drop(Spare::new(allocation, hazards));
        } else {
            mem::forget(allocation);
        }
    }
}
