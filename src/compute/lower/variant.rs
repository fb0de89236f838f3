//! Everything besides its formula that a kernel depends on.

use crate::compute::bounds::facts::{Facts, OperandFacts};
use crate::compute::plan::schedule::Schedule;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Variant {
    pub schedule: Schedule,
    /// Whether the count of the output's indices, of each reduction's terms, and of work-items are
    /// all at most `SHORT`, so that they fit 32 bits.
    pub is_short: bool,
    pub facts: Facts,
    /// Tighter bounds on indices for an element-wise kernel's unrolled code, if that code stays
    /// away from some input's edge and so needs fewer bounds tests.
    pub interior: Option<Facts>,
    pub operands: Vec<OperandFacts>,
    /// For each plain integer in the user's expression, its bits if it is written into the source
    /// as a literal, or `None` if it is passed at launch.
    pub constants: Vec<Option<u64>>,
    /// For each plain value that is passed at launch, such as a float, the index of an equal one
    /// that the kernel reads instead.
    pub first_equal: Vec<usize>,
    pub reports: Reports,
}

/// The numbers of the extra buffers in which a kernel reports errors to the host. They come after
/// the user's tensors and start as zeros, and the host waits for the kernel to read them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Reports {
    /// The number of a buffer of two `u32`s. The kernel sets the first if the driver has cut its
    /// loops short.
    pub cut_loops: Option<usize>,
    /// The number of a buffer of `i64`s in which the kernel reports its first integer overflow,
    /// laid out as [`report`](crate::compute::ir::check::report) describes.
    pub overflow: Option<usize>,
}
