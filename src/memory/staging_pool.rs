//! The pinned blocks of one context. Pinning costs some 40 times a transfer, so they are kept.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use super::block::{Block, Reservation};
use crate::error::Result;
use crate::scheduler::{Context, QueueHandle, Scheduler};

const DEFAULT_LIMIT: usize = 1 << 30;
const SMALLEST_BLOCK: usize = 4096;

/// With this many blocks of one size busy, the host is ahead of the device and gains by waiting.
const MAX_BUSY: usize = 4;

pub(super) struct Pool {
    /// Blocks that are not lent out, least recently used first. Commands may still be using them.
    spare: Mutex<Vec<Block>>,
    /// Bytes in all pinned blocks, lent or spare.
    pinned: Arc<AtomicUsize>,
    limit: AtomicUsize,
    /// Blocks are mapped on a queue of their own, so that they wait for nobody's work.
    queue: Mutex<Option<Arc<QueueHandle>>>,
}

impl Context {
    pub(super) fn pool(&self) -> Arc<Pool> {
        let Ok(pool) = self.attachment(|| {
            let (spare, pinned, queue) = Default::default();
            Ok::<_, Infallible>(Pool {
                spare,
                pinned,
                queue,
                limit: AtomicUsize::new(DEFAULT_LIMIT),
            })
        });
        pool
    }
}

/// Rounds up by at most an eighth, so that nearly equal requests share blocks.
fn capacity_for(len: usize) -> usize {
    let step = (len.next_power_of_two() / 16).max(SMALLEST_BLOCK);
    len.next_multiple_of(step)
}

impl Pool {
    /// A block of at least `len` bytes. Its last use may be unfinished.
    ///
    /// A download on `queue` follows that queue's commands anyway, so to it their blocks are idle.
    pub(super) fn take(
        &self,
        context: &Context,
        len: usize,
        queue: Option<&Scheduler>,
    ) -> Result<Block> {
        let capacity = capacity_for(len);
        let fits = |block: &Block| (len..=capacity.saturating_mul(2)).contains(&block.capacity());
        let free = |block: &Block| {
            block.last_use.as_ref().zip(queue).is_some_and(|(last, queue)| queue.has_queued(last))
                || block.is_idle()
        };
        let oldest_fit =
            |spare: &mut Vec<Block>| spare.iter().position(fits).map(|at| spare.remove(at));

        let mut spare = self.spare.lock();
        if let Some(position) = spare.iter().rposition(|block| fits(block) && free(block)) {
            return Ok(spare.remove(position));
        }
        if spare.iter().filter(|block| fits(block)).count() >= MAX_BUSY {
            return Ok(oldest_fit(&mut spare).expect("several fit"));
        }
        drop(spare);

        self.trim(capacity);
        let block = self.pin(context, capacity).or_else(|| oldest_fit(&mut self.spare.lock()));
        block.map_or_else(|| Block::on_heap(len), Ok)
    }

    pub(super) fn give_back(&self, block: Block) {
        self.spare.lock().push(block);
        self.trim(0);
    }

    fn pin(&self, context: &Context, bytes: usize) -> Option<Block> {
        let limit = self.limit.load(Ordering::Relaxed);
        let grow = |pinned: usize| pinned.checked_add(bytes).filter(|total| *total <= limit);
        self.pinned.fetch_update(Ordering::Relaxed, Ordering::Relaxed, grow).ok()?;
        let reservation = Reservation { bytes, total: self.pinned.clone() };
        let mut slot = self.queue.lock();
        let queue = match &*slot {
            Some(queue) => queue.clone(),
            None => slot.insert(Arc::new(context.create_queue().ok()?)).clone(),
        };
        drop(slot);
        Block::pinned(context, queue, reservation)
    }

    /// Frees idle blocks: all on the heap, and pinned ones until `room` more bytes would fit.
    fn trim(&self, room: usize) {
        let limit = self.limit.load(Ordering::Relaxed);
        // A request that could never fit is no reason to empty the pool.
        let target = limit.checked_sub(room).unwrap_or(limit);
        let mut excess = self.pinned.load(Ordering::Relaxed).saturating_sub(target);
        let unwanted = |block: &mut Block| {
            let go = (excess > 0 || !block.is_pinned()) && block.is_idle();
            if go && block.is_pinned() {
                excess = excess.saturating_sub(block.capacity());
            }
            go
        };
        // Collected first: unpinning is slow, and must not hold the lock.
        let freed: Vec<Block> = self.spare.lock().extract_if(.., unwanted).collect();
        drop(freed);
    }
}

impl Scheduler {
    /// Limits the pinned host memory that this context keeps for staged transfers. The default is
    /// 1 GiB.
    ///
    /// Maps that do not fit, or that the driver cannot pin, use ordinary memory and are slower.
    /// Blocks past a lowered limit are freed as they fall idle.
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
        let pool = self.context().pool();
        pool.limit.store(bytes, Ordering::Relaxed);
        pool.trim(0);
    }

    /// The pinned host memory that this context holds now, in use or spare.
    pub fn pinned_bytes(&self) -> usize {
        self.context().pool().pinned.load(Ordering::Relaxed)
    }
}
