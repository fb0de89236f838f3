//! Spare things, found by size or by age without looking at the rest.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// Where one thing is. Slots sort smallest first, and then newest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Slot {
    size: usize,
    /// Greater is older.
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

    /// `slot` came from this shelf, which has not changed since.
    pub(super) fn take(&mut self, slot: Slot) -> T {
        self.total_size -= slot.size;
        self.by_age.remove(&slot.age);
        self.items.remove(&slot).expect("the slot is on the shelf")
    }

    /// Smallest first, and then newest first. `sizes` is not empty.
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
