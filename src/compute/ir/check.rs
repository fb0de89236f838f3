//! The integer operations that `CLTENSOR_CHECK_OVERFLOW` has a kernel test, and its report of one
//! that overflows.

use smallvec::SmallVec;

use super::operation::{Level, NodeId};
use super::place::Site;
use crate::layout::MAX_RANK;

/// A test that one node's integer operation does not overflow its type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct OverflowCheck {
    pub node: NodeId,
    /// The check's position in the graph as it was recorded. Splitting the graph among several
    /// kernels does not change it.
    pub number: usize,
    /// Where to find the index that an overflow's error names: the index variable for each axis of
    /// the user's call. `None` for an axis that a kernel split off from the call does not run along.
    pub axes: SmallVec<[Option<Level>; MAX_RANK]>,
    /// Where the user wrote the operation. `None` if it is inside the standard library, as in the
    /// sum of an iterator.
    pub site: Option<Site>,
}

/// The positions in a kernel's report of an overflow, which is an array of `i64`. The first
/// work-item to make `CLAIM` other than 0 fills in the rest.
pub(in crate::compute) mod report {
    use crate::layout::MAX_RANK;

    pub const CLAIM: usize = 0;
    pub const CHECK_NUMBER: usize = 1;
    pub const OPERANDS: usize = 2;
    pub const INDEX: usize = OPERANDS + 2;
    pub const LENGTH: usize = INDEX + MAX_RANK;
}
