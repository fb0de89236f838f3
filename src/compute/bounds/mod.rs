//! The proof that every read is inside its input.

pub(super) mod proof;
pub(super) mod range;
