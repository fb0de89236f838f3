//! Union-find over indices. The crates that offer it abort when memory runs out, where this returns
//! an error.

use crate::error::Result;
use crate::vision::refusals::try_collect;

/// A union-find forest. Each index points at a lower one of its set, and the lowest at itself.
pub(super) struct Sets(Vec<usize>);

impl Sets {
    /// A set of its own for each index below `len`.
    pub(super) fn new(len: usize) -> Result<Self> {
        try_collect(len, 0..len).map(Self)
    }

    /// The lowest index in the set of `index`.
    pub(super) fn label(&mut self, mut index: usize) -> usize {
        while self.0[index] != index {
            // Halves the path for the next search.
            self.0[index] = self.0[self.0[index]];
            index = self.0[index];
        }
        index
    }

    pub(super) fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.label(a), self.label(b));
        self.0[a.max(b)] = a.min(b);
    }
}
