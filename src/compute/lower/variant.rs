//! Everything besides its formula that a kernel depends on.

use crate::compute::bounds::facts::{Facts, OperandFacts};
use crate::compute::plan::schedule::Schedule;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Variant {
    pub schedule: Schedule,
    /// Whether every count of indices, in the job's shape and in each parallel value's, and the
    /// count of work-items are at most `SHORT`, so that they fit 32 bits.
    pub is_short: bool,
    pub facts: Facts,
    /// The facts within a map's blocks, if those keep clear of some border.
    pub interior: Option<Facts>,
    pub operands: Vec<OperandFacts>,
    /// The bits of each of the job's integers that is written into the source.
    pub constants: Vec<Option<u64>>,
    /// For each argument, an equal one to take in its place.
    pub first_equal: Vec<usize>,
    pub reports: Reports,
}

/// The operands in which a kernel tells the host that something has gone wrong. They follow the
/// call's own, start as zeros, and make the call wait.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Reports {
    /// Two `u32`s, the first of which the kernel sets if the driver has cut its loops short.
    pub cut_loops: Option<usize>,
    /// The `i64`s that [`report`](crate::compute::ir::check::report) describes.
    pub overflow: Option<usize>,
}
