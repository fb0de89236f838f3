//! The buffers that a context keeps for its next objects, and the count of its memory.

use std::cell::Cell;
use std::convert::Infallible;
use std::{iter, mem};

use parking_lot::{Mutex, MutexGuard};

use super::allocation::Allocation;
use super::hazards::{Hazards, Mode};
use super::quota::Quota;
use super::shelf::Shelf;
use crate::error::{Error, Result};
use crate::scheduler::{Context, Device, Scheduler};

/// By default the pool keeps no more than the device's memory divided by this.
const DEVICE_MEMORY_DIVISOR: usize = 8;

/// By default the pool also keeps no more than this multiple of the peak use, or
/// `ALWAYS_WORTH_KEEPING` bytes if that is more.
const PEAK_MULTIPLE: usize = 4;
/// The bytes of dropped buffers that the pool may keep by default, however low the peak use.
const ALWAYS_WORTH_KEEPING: usize = 64 << 20;

/// A new buffer for an object that seems to be growing gets extra room: its size divided by this.
const HEADROOM_DIVISOR: usize = 4;

/// The most buffers that the pool keeps. A tiny buffer costs a driver far more than its bytes, so a
/// limit on bytes is not enough.
const MAX_SPARE_BUFFERS: usize = 4096;

/// The most spare buffers that one search examines, so that its cost does not grow with the pool.
const MAX_CANDIDATES: usize = 32;

/// The memory of one context's objects, as [`Scheduler::memory`] reports it.
///
/// Bytes are those of whole buffers, and a buffer may be up to twice as large as its
/// object. Other libraries' buffers and [pinned host memory](Scheduler::pinned_bytes) are left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUsage {
    /// The bytes of live objects.
    pub in_use: usize,
    /// The bytes of dropped objects that are kept for new ones.
    pub pooled: usize,
    /// The most that `in_use` has been.
    pub peak: usize,
    /// How many buffers have ever been made. An object that the pool serves adds none.
    pub allocations: usize,
}

/// The memory of a dropped object, kept for reuse, with the commands that may still be using it. It
/// is not mapped.
pub(super) struct Spare {
    /// The pooled memory. `None` once `into_parts` has handed it to a new object.
    allocation: Option<Allocation>,
    hazards: Hazards,
    /// Whether a new buffer has been given headroom because this one was a little too small.
    is_outgrown: Cell<bool>,
}

impl Spare {
    pub(super) fn new(allocation: Allocation, hazards: Hazards) -> Self {
        Self { allocation: Some(allocation), hazards, is_outgrown: Cell::new(false) }
    }

    fn into_parts(mut self) -> (Allocation, Hazards) {
        (self.allocation.take().expect("it has no owner yet"), mem::take(&mut self.hazards))
    }

    fn serial_number(&self) -> Option<u64> {
        self.allocation.as_ref().map(|allocation| allocation.serial_number)
    }

    /// Whether work on `scheduler` could use this memory without waiting for another queue.
    fn is_free_for(&self, scheduler: &Scheduler) -> bool {
        let mut commands = self.hazards.before(Mode::Write);
        commands
            .all(|command| scheduler.has_queued(command) || command.has_ended().unwrap_or(false))
    }
}

impl Drop for Spare {
    fn drop(&mut self) {
        // Queued commands keep the driver's memory alive, but not the host's: `clSVMFree` waits for
        // nothing, and Rusticl 22.3 runs a destructor callback as soon as the buffer is released.
        let must_wait = self.allocation.as_ref().is_some_and(Allocation::frees_host_memory);
        if must_wait && !self.hazards.wait_until_ended() {
            mem::forget(self.allocation.take());
        }
    }
}

pub(super) struct Pool {
    state: Mutex<State>,
    /// Counts the small allocations of shared virtual memory (SVM), in use or spare.
    small_svm: Quota,
    device_memory: usize,
}

#[derive(Default)]
struct State {
    spare: Shelf<Spare>,
    /// What `Scheduler::set_pool_limit` was given, which replaces the default limits.
    chosen_limit: Option<usize>,
    in_use: usize,
    peak: usize,
    allocations: usize,
}

impl State {
    fn count_in_use(&mut self, allocation: &Allocation) {
        self.in_use += allocation.capacity();
        self.peak = self.peak.max(self.in_use);
    }
}

impl Context {
    #[inline]
    pub(super) fn pool(&self) -> &Pool {
        let Ok(pool) = self.attachment(|| {
            Ok::<_, Infallible>(Pool {
                state: Mutex::default(),
                small_svm: Quota::default(),
                device_memory: saturating_usize(self.device().global_memory_size()),
            })
        });
        pool
    }
}

fn saturating_usize(bytes: u64) -> usize {
    usize::try_from(bytes).unwrap_or(usize::MAX)
}

/// The largest buffer that an object of `size` bytes may be given.
fn largest_buffer_for(device: &Device, size: usize) -> usize {
    // A kernel that may take the object as `__constant` must be able to take its buffer.
    let limits = [device.max_constant_buffer_size(), device.max_buffer_size()];
    let met = limits.map(saturating_usize).into_iter().filter(|limit| size <= *limit);
    met.fold(size.saturating_mul(2), usize::min)
}

impl Pool {
    /// Takes a spare buffer for an object of `size` bytes on `scheduler`, with the commands that
    /// may still be using it.
    ///
    /// It prefers the suitable buffer that was made first, not the smallest. Buffers made later then
    /// change no choice, so a loop's second round repeats its first and allocates nothing.
    pub(super) fn recycle(
        &self,
        scheduler: &Scheduler,
        size: usize,
    ) -> Option<(Allocation, Hazards)> {
        let largest = largest_buffer_for(scheduler.device(), size);
        let mut state = self.state.lock();
        let slot = {
            let candidates = state.spare.of_sizes(size..=largest).take(MAX_CANDIDATES);
            let first_made = candidates.clone().min_by_key(|(_, spare)| spare.serial_number())?;
            let mut by_preference = iter::once(first_made).chain(candidates);
            by_preference.find(|(_, spare)| spare.is_free_for(scheduler)).unwrap_or(first_made).0
        };
        let (allocation, hazards) = state.spare.take(slot).into_parts();
        state.count_in_use(&allocation);
        Some((allocation, hazards))
    }

    /// A new buffer of at least `size` bytes, with unspecified contents.
    pub(super) fn allocate(&self, context: &Context, size: usize) -> Result<Allocation> {
        let capacity = if self.mark_outgrown(size) {
            self.with_headroom(context.device(), size)
        } else {
            size
        };
        self.allocate_with(capacity, || Allocation::new(context, capacity, &self.small_svm))
    }

    /// Whether a spare buffer is a little too small for `size` bytes, which is the sign of an object
    /// that grows. Each spare gives that sign once. It stays in the pool, as a loop that uses both
    /// sizes would otherwise allocate it again.
    fn mark_outgrown(&self, size: usize) -> bool {
        let state = self.state.lock();
        let smaller = state.spare.of_sizes(size - size / (HEADROOM_DIVISOR + 1)..=size);
        smaller.take(MAX_CANDIDATES).any(|(_, spare)| !spare.is_outgrown.replace(true))
    }

    /// `size` plus room to grow, so that a growing object needs only a logarithmic number of
    /// allocations.
    fn with_headroom(&self, device: &Device, size: usize) -> usize {
        let free = self.device_memory.saturating_sub(self.state.lock().in_use);
        let wanted = size.saturating_add(size / HEADROOM_DIVISOR);
        wanted.min(largest_buffer_for(device, size)).min(free).max(size)
    }

    /// Calls `allocate` for `size` new bytes, after freeing spare buffers to make room. If the
    /// driver refuses, empties the pool and tries once more.
    pub(super) fn allocate_with(
        &self,
        size: usize,
        allocate: impl Fn() -> Result<Allocation>,
    ) -> Result<Allocation> {
        // Make room first: drivers allocate lazily, and would report a lack of memory only at some
        // later command.
        let state = self.state.lock();
        let room = self.device_memory.saturating_sub(state.in_use).saturating_sub(size);
        Self::shrink(state, room);
        let allocation = match allocate() {
            Err(Error::Driver { .. }) if self.empty() => allocate(),
            outcome => outcome,
        };
        allocation.inspect(|allocation| self.count_new(allocation))
    }

    pub(super) fn count_new(&self, allocation: &Allocation) {
        let mut state = self.state.lock();
        state.allocations += 1;
        state.count_in_use(allocation);
    }

    /// Counts memory as no longer in use, for a dropped object that will free or leak it.
    pub(super) fn count_dropped(&self, allocation: &Allocation) {
        self.state.lock().in_use -= allocation.capacity();
    }

    /// Takes the memory of a dropped object, and keeps it for reuse if the pool's limit allows.
    pub(super) fn keep(&self, allocation: Allocation, hazards: Hazards) {
        let (size, spare) = (allocation.capacity(), Spare::new(allocation, hazards));
        let mut state = self.state.lock();
        state.in_use -= size;
        let limit = state.chosen_limit.unwrap_or_else(|| self.default_limit(state.peak));
        // A buffer larger than the limit is freed alone, rather than emptying the pool first.
        if size > limit {
            drop(state);
            return drop(spare);
        }
        state.spare.put(size, spare);
        Self::shrink(state, limit);
    }

    fn default_limit(&self, peak: usize) -> usize {
        let by_use = peak.saturating_mul(PEAK_MULTIPLE).max(ALWAYS_WORTH_KEEPING);
        by_use.min(self.device_memory / DEVICE_MEMORY_DIVISOR)
    }

    /// Frees every spare buffer, and returns whether there was one.
    pub(super) fn empty(&self) -> bool {
        Self::shrink(self.state.lock(), 0) > 0
    }

    /// Frees the oldest spare buffers until at most `bytes` bytes and `MAX_SPARE_BUFFERS` buffers
    /// are left. Returns how many it freed.
    fn shrink(mut state: MutexGuard<'_, State>, bytes: usize) -> usize {
        let mut unwanted = Vec::new();
        while state.spare.total_size() > bytes || state.spare.len() > MAX_SPARE_BUFFERS {
            let (oldest, _) = state.spare.oldest_first().next().expect("the shelf is not empty");
            unwanted.push(state.spare.take(oldest));
        }
        // Freeing may wait for commands, which must not hold up other threads.
        drop(state);
        unwanted.len()
    }
}

impl Scheduler {
    /// How much memory this context's objects use, and how much it keeps for later ones.
    ///
    /// A dropped object's buffer goes to a pool, and the next object of about that size takes it.
    /// So a loop that makes and drops its intermediate tensors soon stops allocating.
    ///
    /// ```
    /// use cltensor::{Device, Scheduler, Tensor};
    ///
    /// let scheduler = Scheduler::new(&Device::preferred()?)?;
    /// for _ in 0..10 {
    ///     Tensor::<f32, 1>::new_on(&scheduler, [1000])?.fill(1.0)?;
    /// }
    /// let memory = scheduler.memory();
    /// assert_eq!((memory.in_use, memory.pooled, memory.peak), (0, 4000, 4000));
    /// assert_eq!(memory.allocations, 1);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn memory(&self) -> MemoryUsage {
        let pool = self.context().pool();
        let State { ref spare, in_use, peak, allocations, .. } = *pool.state.lock();
        MemoryUsage { in_use, pooled: spare.total_size(), peak, allocations }
    }

    /// Limits the bytes of dropped buffers that this context keeps, and frees the oldest of those
    /// past the limit. 0 turns the pool off.
    ///
    /// The default is four times the peak use, or 64 MiB if that is more, but at most an eighth of
    /// the device's memory.
    ///
    /// ```
    /// use cltensor::{Device, Scheduler, Tensor};
    ///
    /// let scheduler = Scheduler::new(&Device::preferred()?)?;
    /// scheduler.set_pool_limit(0);
    /// drop(Tensor::<u8, 1>::new_on(&scheduler, [100])?);
    /// assert_eq!(scheduler.memory().pooled, 0);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn set_pool_limit(&self, bytes: usize) {
        let pool = self.context().pool();
        let mut state = pool.state.lock();
        state.chosen_limit = Some(bytes);
        Pool::shrink(state, bytes);
    }

    /// Frees the dropped buffers that this context keeps, so that other programs and libraries can
    /// have the memory. It may wait for the commands that last used them.
    ///
    /// ```
    /// use cltensor::{Device, Scheduler, Tensor};
    ///
    /// let scheduler = Scheduler::new(&Device::preferred()?)?;
    /// drop(Tensor::<u8, 1>::new_on(&scheduler, [100])?);
    /// assert_eq!(scheduler.memory().pooled, 100);
    /// scheduler.trim();
    /// assert_eq!(scheduler.memory().pooled, 0);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn trim(&self) {
        self.context().pool().empty();
    }
}
