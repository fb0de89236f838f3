//! A cache with a limit on its size.

use std::borrow::Borrow;
use std::hash::Hash;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

/// A cache that drops all its entries when their total weight would pass a limit. Few programs come
/// near the limit, and the builds are still on disk.
pub(super) struct Bounded<K, V> {
    entries_and_weight: Mutex<(FxHashMap<K, V>, usize)>,
    max_weight: usize,
}

impl<K: Hash + Eq, V: Clone> Bounded<K, V> {
    pub fn new(max_weight: usize) -> Self {
        Self { entries_and_weight: Mutex::default(), max_weight }
    }

    #[inline]
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.entries_and_weight.lock().0.get(key).cloned()
    }

    pub fn entries(&self) -> Vec<(K, V)>
    where
        K: Clone,
    {
        let entries = &self.entries_and_weight.lock().0;
        entries.iter().map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    pub fn clear(&self) {
        *self.entries_and_weight.lock() = Default::default();
    }

    /// Adds an entry, and returns its value. Callers make the value outside the lock, as that may
    /// take long, so two threads may both make it, which only wastes work.
    pub fn insert(&self, key: K, weight: usize, value: V) -> V {
        let (entries, total) = &mut *self.entries_and_weight.lock();
        if *total + weight > self.max_weight {
            entries.clear();
            *total = 0;
        }
        *total += weight;
        entries.insert(key, value.clone());
        value
    }
}
