//! The open mappings of one buffer, and how to tell which of their guards must have been leaked.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::allocation::HostPointer;
use super::block::Block;
use super::hazards::Mode;
use crate::layout::Region;

/// Which portion of a buffer an operation or a mapping uses, and whether it writes. Only views make
/// one, so a Rust borrow backs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Usage {
    /// For a view that comes from a split, the offset of its first byte. `None` for any other view,
    /// which borrows the whole buffer.
    pub(super) part: Option<usize>,
    pub(super) mode: Mode,
}

impl Usage {
    /// The ranges of uses of the buffer that conflict with this one, and that the borrow checker
    /// would therefore have refused beside it.
    fn rivals(self) -> [RangeInclusive<Self>; 2] {
        let usage = |part, mode| Self { part, mode };
        // Parts of a split that start at different bytes may be disjoint, so they are taken not to
        // conflict. They are staged, so a leaked one costs only its staging block until the split
        // ends.
        let least = if self.mode == Mode::Write { Mode::Read } else { Mode::Write };
        let of_same_part = usage(self.part, least)..=usage(self.part, Mode::Write);
        // Splitting borrows the whole buffer exclusively.
        let across_a_split = match self.part {
            Some(_) => usage(None, Mode::Read)..=usage(None, Mode::Write),
            None => usage(Some(0), Mode::Read)..=usage(Some(usize::MAX), Mode::Write),
        };
        [of_same_part, across_a_split]
    }
}

/// The host memory behind an open mapping.
pub(super) enum Backing {
    /// The driver mapped the buffer at this address.
    Driver(HostPointer),
    /// Host staging memory that holds a packed copy of the region.
    Staged(Block, Region),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct MappingId {
    pub(super) usage: Usage,
    serial: u64,
}

/// The open mappings of one buffer. They are sorted by usage, so that an operation looks only at
/// those that conflict with it.
#[derive(Default)]
pub(super) struct OpenMappings {
    backings: BTreeMap<MappingId, Backing>,
    ever_opened: u64,
}

impl OpenMappings {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.backings.is_empty()
    }

    pub(super) fn open(&mut self, usage: Usage, backing: Backing) -> MappingId {
        let id = MappingId { usage, serial: self.ever_opened };
        self.ever_opened += 1;
        self.backings.insert(id, backing);
        id
    }

    pub(super) fn remove(&mut self, id: MappingId) -> Backing {
        self.backings.remove(&id).expect("a mapping is reclaimed only once its guard is gone")
    }

    /// Puts back a mapping that could not be closed.
    pub(super) fn restore(&mut self, id: MappingId, backing: Backing) {
        self.backings.insert(id, backing);
    }

    /// Finds an open mapping that conflicts with `usage`. The borrow checker allowed `usage`, so
    /// that mapping's guard must have been leaked.
    pub(super) fn forgotten(&self, usage: Usage) -> Option<MappingId> {
        usage.rivals().into_iter().find_map(|rivals| {
            let first = MappingId { usage: *rivals.start(), serial: 0 };
            let last = MappingId { usage: *rivals.end(), serial: u64::MAX };
            self.backings.range(first..=last).next().map(|(id, _)| *id)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mapping_is_forgotten_exactly_if_the_borrow_checker_would_refuse_the_pair() {
        let usages = [None, Some(0), Some(8), Some(usize::MAX)]
            .map(|part| [Mode::Read, Mode::Write].map(|mode| Usage { part, mode }));
        for &mapped in usages.as_flattened() {
            let mut mappings = OpenMappings::default();
            let id = mappings.open(mapped, Backing::Driver(HostPointer::DANGLING));
            for &used in usages.as_flattened() {
                let one_writes = mapped.mode == Mode::Write || used.mode == Mode::Write;
                let refused = mapped.part.is_some() != used.part.is_some()
                    || (mapped.part == used.part && one_writes);
                assert_eq!(mappings.forgotten(used), refused.then_some(id), "{mapped:?} {used:?}");
            }
        }
    }
}
