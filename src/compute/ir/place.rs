//! Where a job reads or writes, and where its program says so.

use std::hash::{Hash, Hasher};
use std::panic::Location;
use std::ptr;

use smallvec::SmallVec;

use super::operation::NodeId;
use crate::layout::MAX_RANK;

/// One element of an input or output array, which a kernel reads or writes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Place {
    pub operand: u32,
    /// The node of the element's index, an `I64`, for each axis of the array.
    pub indices: SmallVec<[NodeId; MAX_RANK]>,
    /// The border mode for indices outside the array. With `None`, the bounds check must show that
    /// the indices are inside.
    pub edge: Option<Edge>,
    pub site: Site,
}

/// A border mode: where an index outside an array is moved to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Edge {
    /// The index moves to any element, and the graph uses `IsInside` to discard what is read there.
    /// This is the only mode that suits an empty array, which is then never touched.
    Ignored,
    Replicate,
    Reflect,
    Wrap,
}

/// A position in the user's source. Every call hashes and compares several, so the file's name is
/// looked at only when it must be.
#[derive(Clone, Copy, Debug, Eq)]
pub(in crate::compute) struct Site(pub &'static Location<'static>);

impl Site {
    #[track_caller]
    #[inline]
    pub fn of_caller() -> Self {
        Self(Location::caller())
    }
}

impl PartialEq for Site {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0) || self.0 == other.0
    }
}

impl Hash for Site {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.0.line(), self.0.column()).hash(hasher);
    }
}
