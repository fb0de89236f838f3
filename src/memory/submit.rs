//! Queueing an operation's commands in program order, whichever queue they go to.

use std::{iter, ptr, slice};

use smallvec::SmallVec;

use super::batch::Batch;
use super::claim::{Access, Claim};
use crate::error::Result;
use crate::scheduler::Scheduler;

/// Locks the buffers of `accesses`, and runs `operation` to queue its commands on `scheduler`,
/// ordered after their conflicting commands. The buffers must be of `scheduler`'s context.
pub(crate) fn submit<R>(
    scheduler: &Scheduler,
    accesses: &mut [Access<'_>],
    operation: impl FnOnce(&mut Batch<'_>) -> Result<R>,
) -> Result<R> {
    scheduler.context().check()?;
    // Sort by address, so that every thread locks in the same order and locks each buffer once.
    accesses.sort_unstable_by_key(|access| ptr::from_ref(access.buffer));
    let mut claims = SmallVec::<[Claim<'_>; 8]>::new();
    for of_one_buffer in accesses.chunk_by(|a, b| ptr::eq(a.buffer, b.buffer)) {
        let mut claim = of_one_buffer[0].buffer.lock();
        for access in of_one_buffer {
            claim.admit(*access)?;
        }
        claims.push(claim);
    }
    let claims = &mut claims[..];
    let outcome = run(scheduler, claims, operation);
    if outcome.is_ok() {
        // Each buffer was either zeroed when it was claimed, or has now been overwritten.
        claims.iter_mut().for_each(|claim| claim.record.needs_zeroing = false);
    }
    outcome
}

impl<'a> Claim<'a> {
    /// The queue on which other libraries may be using the buffer, if that is not `scheduler`.
    #[inline]
    fn foreign_queue(&self, scheduler: &Scheduler) -> Option<&'a Scheduler> {
        Some(self.buffer.scheduler()).filter(|own| self.record.exposed && *own != scheduler)
    }

    /// Queues commands that use this buffer alone, on its own queue.
    pub(super) fn run<R>(
        &mut self,
        operation: impl FnOnce(&mut Batch<'_>) -> Result<R>,
    ) -> Result<R> {
        run(self.buffer.scheduler(), slice::from_mut(self), operation)
    }
}

/// Like [`submit`], for buffers that are already locked.
#[inline]
fn run<R>(
    scheduler: &Scheduler,
    claims: &mut [Claim<'_>],
    operation: impl FnOnce(&mut Batch<'_>) -> Result<R>,
) -> Result<R> {
    let follows_own_queue_only = |claim: &Claim<'_>| {
        claim.foreign_queue(scheduler).is_none()
            && claim.record.hazards.are_all_on(scheduler, claim.mode)
    };
    let involves_other_queues = !claims.iter().all(follows_own_queue_only);
    if involves_other_queues {
        follow_other_queues(scheduler, claims)?;
    }

    let mut batch = Batch::new(scheduler);
    let outcome = operation(&mut batch);
    // Even a failed operation may have queued something.
    let Some((last, needs_flush)) = batch.into_last() else { return outcome };
    let for_other_queues = involves_other_queues.then(|| last.clone());
    for (command, claim) in iter::repeat_n(last, claims.len()).zip(&mut *claims) {
        claim.note(command);
    }
    if needs_flush {
        scheduler.flush()?;
    }
    if let Some(last) = for_other_queues {
        for foreign in claims.iter().filter_map(|claim| claim.foreign_queue(scheduler)) {
            foreign.order_after([&last])?;
        }
    }
    outcome
}

/// Makes `scheduler`'s queue wait until other queues are done with the buffers that `claims` have
/// locked.
#[inline(never)]
fn follow_other_queues(scheduler: &Scheduler, claims: &[Claim<'_>]) -> Result<()> {
    for foreign in claims.iter().filter_map(|claim| claim.foreign_queue(scheduler)) {
        scheduler.order_after([&foreign.marker()?])?;
    }
    scheduler.order_after(claims.iter().flat_map(Claim::predecessors))
}
