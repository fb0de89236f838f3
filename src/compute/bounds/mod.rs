//! The proof that every read is inside its input, and what else it shows about a job's integers.

pub(super) mod facts;
pub(super) mod low_bits;
mod narrowing;
pub(super) mod proof;
pub(super) mod range;
mod refusals;
