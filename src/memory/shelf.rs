//! A collection of spare buffers or staging blocks, indexed both by size and by age.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// The key of one item on a `Shelf`. Slots sort smallest first, and then newest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Slot {
    size: usize,
    /// The item's insertion number, reversed so that an older item compares greater.
    pub(super) age: Reverse<u64>,
}

pub(super) struct Shelf<T> {
    items: BTreeMap<Slot, T>,
    by_age: BTreeMap<Reverse<u64>, Slot>,
    ever_put: u64,
    total_size: usize,
}

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self { items: BTreeMap::new(), by_age: BTreeMap::new(), ever_put: 0, total_size: 0 }
    }
}

impl<T> Shelf<T> {
    pub(super) fn len(&self) -> usize {
        self.items.len()
    }

    pub(super) fn total_size(&self) -> usize {
        self.total_size
    }

    pub(super) fn put(&mut self, size: usize, item: T) {
        let slot = Slot { size, age: Reverse(self.ever_put) };
        self.ever_put += 1;
        self.total_size += size;
        self.items.insert(slot, item);
        self.by_age.insert(slot.age, slot);
    }

    /// Removes the item at `slot`. The slot must have come from this shelf since its last change.
    pub(super) fn take(&mut self, slot: Slot) -> T {
        self.total_size -= slot.size;
        self.by_age.remove(&slot.age);
        self.items.remove(&slot).expect("the slot is on the shelf")
    }

    /// The items with a size in `sizes`, smallest first and then newest first. The range must not
    /// be empty.
    pub(super) fn of_sizes(
        &self,
        sizes: RangeInclusive<usize>,
    ) -> impl Iterator<Item = (Slot, &T)> + Clone {
        let first = Slot { size: *sizes.start(), age: Reverse(u64::MAX) };
        let last = Slot { size: *sizes.end(), age: Reverse(0) };
        self.items.range(first..=last).map(|(slot, item)| (*slot, item))
    }

    pub(super) fn oldest_first(&self) -> impl Iterator<Item = (Slot, &T)> {
        self.by_age.values().rev().map(|slot| (*slot, &self.items[slot]))
    }
}
