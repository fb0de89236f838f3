//! Handing a buffer on: to another queue, or to the pool or the driver when its owner drops it.

use std::mem;

use super::buffer::Buffer;
use super::claim::Access;
use super::pool::Spare;
use super::submit::submit;
use crate::error::Result;
use crate::scheduler::Scheduler;

impl Buffer {
    pub(super) fn set_scheduler(&mut self, scheduler: &Scheduler) -> Result<()> {
        self.scheduler.check_context_of("the scheduler", scheduler)?;
        // Claiming closes the mappings of leaked guards, so that a map and its unmap are always on
        // one queue. Maps may share an address, and then an unmap on another queue could overtake
        // any of them.
        if Access::whole(self).claim()?.record.exposed {
            // Other code will now use the new queue, and expects it to follow the old.
            submit(scheduler, &mut [Access::whole(self)], |batch| batch.marker())?;
        }
        self.scheduler = scheduler.clone();
        Ok(())
    }

    /// Closes the mappings whose `Mapped` or `MappedMut` was leaked. Returns false if the driver
    /// refuses to unmap one.
    fn close_all_mappings(&self) -> bool {
        let (mut claim, everything) = (self.lock(), Access::whole(self).usage);
        claim.drop_prefetched();
        // There is no later operation to try again, so a failed unmap gets its second try here.
        claim.close_forgotten(everything).or_else(|_| claim.close_forgotten(everything)).is_ok()
    }

    /// Blocks until the work that other libraries put on the buffer's queue has ended. False if the
    /// driver cannot say that it has.
    fn wait_for_other_libraries(&self) -> bool {
        self.scheduler.wait_until_idle().is_ok()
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
        // Until its first command, a lazy driver's buffer may be one that it has no memory for.
        let is_backed = allocation.svm().is_some() || hazards.has_been_written();
        let is_worth_keeping = allocation.is_recyclable() && is_backed && !exposed;
        if is_unmapped && is_worth_keeping && self.context().check().is_ok() {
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
