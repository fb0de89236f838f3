//! Queueing an operation's commands in program order, whichever queue they go to.

use std::{ptr, slice};

use smallvec::SmallVec;

use super::batch::Batch;
use super::claim::{Access, Claim};
use crate::error::Result;
use crate::scheduler::Scheduler;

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

impl Claim<'_> {
    /// Queues commands that use this buffer alone, on its own queue.
    pub(super) fn run<R>(
        &mut self,
        operation: impl FnOnce(&mut Batch<'_>) -> Result<R>,
    ) -> Result<R> {
        run(self.buffer.scheduler(), slice::from_mut(self), operation)
    }
}

/// Like [`submit`], for buffers that are already claimed.
#[inline]
fn run<R>(
    scheduler: &Scheduler,
    claims: &mut [Claim<'_>],
    operation: impl FnOnce(&mut Batch<'_>) -> Result<R>,
) -> Result<R> {
    // Where other libraries may be using a buffer, if that is not this queue.
    let mut foreign_queues = Vec::new();
    for claim in &*claims {
        let own_queue = claim.buffer.scheduler();
        if claim.record.exposed && own_queue != scheduler {
            scheduler.order_after([&own_queue.marker()?])?;
            foreign_queues.push(own_queue);
        }
    }
    // Most operations follow only commands of their own queue, and are spared the call.
    let is_in_order =
        |claim: &Claim<'_>| claim.predecessors().all(|each| scheduler.has_queued(each));
    if !claims.iter().all(is_in_order) {
        scheduler.order_after(claims.iter().flat_map(Claim::predecessors))?;
    }

    let mut batch = Batch::new(scheduler);
    let outcome = operation(&mut batch);
    // Even a failed operation may have queued something.
    if let Some(last) = &batch.into_last() {
        claims.iter_mut().for_each(|claim| claim.note(last));
        scheduler.flush()?;
        for foreign in foreign_queues {
            foreign.order_after([last])?;
        }
    }
    outcome
}
