//! The pool of one context's staging blocks. Pinning memory costs some 40 times as much as a
//! transfer through it, so pinned blocks are reused.

use std::convert::Infallible;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use super::block::Block;
use super::quota::Quota;
use super::shelf::Shelf;
use crate::error::Result;
use crate::scheduler::{Context, QueueHandle, Scheduler};

const DEFAULT_LIMIT: usize = 1 << 30;
const SMALLEST_BLOCK: usize = 4096;

/// With this many suitable staging buffers still in use by commands, the pool hands out the oldest
/// instead of pinning another: the host is ahead of the device, and gains by waiting.
const MAX_BUSY: usize = 4;

/// The most staging buffers that one search examines, so that its cost does not grow with the pool.
const MAX_CANDIDATES: usize = 32;

pub(super) struct StagingPool {
    /// The pinned staging buffers that are not lent out. Commands may still be using them.
    spare_pinned: SpareBlocks,
    /// The unpinned staging buffers that are not lent out. They are cheap to make, so they are kept
    /// only until their commands have ended.
    spare_on_heap: SpareBlocks,
    /// Bytes in all pinned staging buffers, lent or spare.
    pinned: Quota,
    limit: AtomicUsize,
    /// The queue on which new staging buffers are mapped, to pin them. It is separate so that
    /// pinning waits for no other work.
    queue: Mutex<Option<Arc<QueueHandle>>>,
}

impl Context {
    pub(super) fn staging_pool(&self) -> &StagingPool {
        let Ok(pool) = self.attachment(|| {
            let (spare_pinned, spare_on_heap, pinned, queue) = Default::default();
            let limit = AtomicUsize::new(DEFAULT_LIMIT);
            Ok::<_, Infallible>(StagingPool { spare_pinned, spare_on_heap, pinned, limit, queue })
        });
        pool
    }
}

/// The capacity of a new pinned staging buffer for `len` bytes. It rounds up by at most an eighth,
/// or to a multiple of `SMALLEST_BLOCK`, so that nearly equal requests share buffers.
fn capacity_for(len: usize) -> usize {
    let step = (len.next_power_of_two() / 16).max(SMALLEST_BLOCK);
    len.next_multiple_of(step)
}

#[derive(Default)]
struct SpareBlocks(Mutex<Shelf<Block>>);

impl SpareBlocks {
    /// Takes a staging buffer with a capacity in `sizes` that passes `is_free`. If none does, takes
    /// the oldest of the busy ones, provided that there are at least `enough_busy`.
    fn take(
        &self,
        sizes: RangeInclusive<usize>,
        is_free: impl Fn(&Block) -> bool,
        enough_busy: usize,
    ) -> Option<Block> {
        let mut shelf = self.0.lock();
        let (slot, _) = {
            let candidates = shelf.of_sizes(sizes).take(MAX_CANDIDATES);
            candidates.clone().find(|(_, block)| is_free(block)).or_else(|| {
                let oldest = candidates.clone().max_by_key(|(slot, _)| slot.age);
                oldest.filter(|_| candidates.count() >= enough_busy)
            })?
        };
        Some(shelf.take(slot))
    }

    /// Frees the oldest staging buffers that no command is using, until `bytes` have been freed or
    /// none is found.
    fn free_idle(&self, mut bytes: usize) {
        while bytes > 0 {
            let mut shelf = self.0.lock();
            let idle = shelf.oldest_first().take(MAX_CANDIDATES).find(|(_, block)| block.is_idle());
            let Some((slot, _)) = idle else { return };
            let block = shelf.take(slot);
            // Unpinning is slow, and must not hold the lock.
            drop(shelf);
            bytes = bytes.saturating_sub(block.capacity());
        }
    }
}

impl StagingPool {
    /// Lends host staging memory of at least `len` bytes. The last command that used it may not
    /// have ended.
    ///
    /// For a download, `queue` is where it will be queued. It follows that queue's commands anyway,
    /// so the blocks that they use count as idle.
    pub(super) fn take(
        &self,
        context: &Context,
        len: usize,
        queue: Option<&Scheduler>,
    ) -> Result<Block> {
        let capacity = capacity_for(len);
        let sizes = || len..=capacity.saturating_mul(2);
        let is_free = |block: &Block| {
            block.last_use.as_ref().zip(queue).is_some_and(|(last, queue)| queue.has_queued(last))
                || block.is_idle()
        };
        if let Some(block) = self.spare_pinned.take(sizes(), is_free, MAX_BUSY) {
            return Ok(block);
        }
        self.trim(capacity);
        self.pin(context, capacity)
            .or_else(|| self.spare_pinned.take(sizes(), is_free, 1))
            .or_else(|| self.spare_on_heap.take(sizes(), is_free, 1))
            .map_or_else(|| Block::on_heap(len), Ok)
    }

    pub(super) fn give_back(&self, block: Block) {
        let spare = if block.is_pinned() { &self.spare_pinned } else { &self.spare_on_heap };
        spare.0.lock().put(block.capacity(), block);
        self.trim(0);
    }

    fn pin(&self, context: &Context, bytes: usize) -> Option<Block> {
        let share = self.pinned.reserve(bytes, self.limit.load(Ordering::Relaxed))?;
        let mut slot = self.queue.lock();
        let queue = match &*slot {
            Some(queue) => queue.clone(),
            None => slot.insert(Arc::new(context.create_queue().ok()?)).clone(),
        };
        drop(slot);
        Block::pinned(context, queue, share)
    }

    /// Frees staging buffers that no command is using: all on the heap, and pinned ones until
    /// `room` more bytes would fit.
    fn trim(&self, room: usize) {
        let limit = self.limit.load(Ordering::Relaxed);
        // A request that could never fit is no reason to empty the pool.
        let target = limit.checked_sub(room).unwrap_or(limit);
        self.spare_pinned.free_idle(self.pinned.used().saturating_sub(target));
        self.spare_on_heap.free_idle(usize::MAX);
    }
}

impl Scheduler {
    /// Limits the pinned host memory that this context keeps for staged transfers. The default is
    /// 1 GiB.
    ///
    /// Maps that do not fit, or that the driver cannot pin, use ordinary memory and are slower.
    /// Pinned memory past a lowered limit is freed as it falls idle.
    ///
    /// ```
    /// use cltensor::{Device, Scheduler, Tensor};
    ///
    /// let scheduler = Scheduler::new(&Device::preferred()?)?;
    /// scheduler.set_pinned_limit(0);
    /// Tensor::<u8, 1>::new_on(&scheduler, [100])?.map::<u8>()?.fill(1);
    /// assert_eq!(scheduler.pinned_bytes(), 0);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn set_pinned_limit(&self, bytes: usize) {
        let pool = self.context().staging_pool();
        pool.limit.store(bytes, Ordering::Relaxed);
        pool.trim(0);
    }

    /// The pinned host memory that this context holds now, in use or spare.
    pub fn pinned_bytes(&self) -> usize {
        self.context().staging_pool().pinned.used()
    }
}
