//! A count with a limit, whose shares are given back when they drop.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

#[derive(Default)]
pub(super) struct Quota(Arc<AtomicUsize>);

pub(super) struct Share {
    amount: usize,
    total: Arc<AtomicUsize>,
}

impl Quota {
    /// The total amount that is reserved now.
    pub(super) fn used(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }

    /// Reserves `amount` until the returned `Share` is dropped. Returns `None` if the total would
    /// pass `limit`.
    pub(super) fn reserve(&self, amount: usize, limit: usize) -> Option<Share> {
        let grow = |used: usize| used.checked_add(amount).filter(|total| *total <= limit);
        self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, grow).ok()?;
        Some(Share { amount, total: self.0.clone() })
    }
}

impl Share {
    pub(super) fn amount(&self) -> usize {
        self.amount
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.total.fetch_sub(self.amount, Ordering::Relaxed);
    }
}
