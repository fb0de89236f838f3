//! Queueing an operation's commands in program order, whichever queue they go to.

use std::ptr;

use opencl3::error_codes::{CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_RESOURCES};
use opencl3::types::{cl_command_queue, cl_event};
use smallvec::SmallVec;

use super::record::{Access, Claim};
use crate::error::{Error, Result};
use crate::scheduler::{Command, Context, Scheduler};

/// The commands of one operation. While it exists, the buffers that it may use are locked, have
/// no mapping that forbids the use, and its queue is ordered after their earlier commands.
pub(crate) struct Batch<'a> {
    scheduler: &'a Scheduler,
    last: Option<Command>,
}

impl<'a> Batch<'a> {
    pub(super) fn context(&self) -> &'a Context {
        self.scheduler.context()
    }

    pub(super) fn scheduler(&self) -> &'a Scheduler {
        self.scheduler
    }

    /// # Safety
    /// As for [`Scheduler::enqueue`].
    #[inline]
    pub(crate) unsafe fn enqueue(
        &mut self,
        call: &'static str,
        mut enqueue: impl FnMut(cl_command_queue) -> Result<cl_event, i32>,
    ) -> Result<Command> {
        // SAFETY: the caller's contract.
        let mut attempt = || unsafe { self.scheduler.enqueue(call, &mut enqueue) };
        let command = match attempt() {
            // A driver may put off a buffer's allocation until its first command.
            Err(Error::Driver {
                code: CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_RESOURCES,
                ..
            }) if self.context().pool().empty() => attempt(),
            outcome => outcome,
        }?;
        Ok(self.last.insert(command).clone())
    }

    /// A command that does nothing but end after the batch's predecessors.
    pub(super) fn marker(&mut self) -> Result<Command> {
        Ok(self.last.insert(self.scheduler.marker()?).clone())
    }
}

/// Runs `operation` on `scheduler`, which shares a context with the accessed buffers.
pub(crate) fn submit<R>(
    scheduler: &Scheduler,
    accesses: &mut [Access<'_>],
    operation: impl FnOnce(&mut Batch<'_>) -> Result<R>,
) -> Result<R> {
    scheduler.context().check()?;
    // Every thread locks in the same order, and each buffer once.
    accesses.sort_unstable_by_key(|access| ptr::from_ref(access.buffer));
    let mut claims = SmallVec::<[Claim<'_>; 8]>::new();
    for access in &*accesses {
        match claims.last_mut() {
            Some(claim) if ptr::eq(claim.buffer, access.buffer) => claim.admit(*access)?,
            _ => claims.push(access.claim()?),
        }
    }
    let outcome = run(scheduler, &mut claims, operation)?;
    // Each buffer was either zeroed when it was claimed, or has now been overwritten.
    claims.iter_mut().for_each(|claim| claim.record.needs_zeroing = false);
    Ok(outcome)
}

/// Like [`submit`], for buffers that are already claimed.
pub(super) fn run<R>(
    scheduler: &Scheduler,
    claims: &mut [Claim<'_>],
    operation: impl FnOnce(&mut Batch<'_>) -> Result<R>,
) -> Result<R> {
    // Where other libraries may be using a buffer, if that is not this queue.
    let foreign_queues: SmallVec<[&Scheduler; 2]> = claims
        .iter()
        .filter(|claim| claim.record.exposed && claim.buffer.scheduler() != scheduler)
        .map(|claim| claim.buffer.scheduler())
        .collect();
    for foreign in &foreign_queues {
        scheduler.order_after([&foreign.marker()?])?;
    }
    scheduler.order_after(claims.iter().flat_map(Claim::predecessors))?;

    let mut batch = Batch { scheduler, last: None };
    let outcome = operation(&mut batch);
    // Even a failed operation may have queued something.
    if let Some(last) = &batch.last {
        claims.iter_mut().for_each(|claim| claim.note(last));
        scheduler.flush()?;
        for foreign in foreign_queues {
            foreign.order_after([last])?;
        }
    }
    outcome
}
