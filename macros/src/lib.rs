//! The procedural macros of `cltensor`. Use them through that crate, which documents them.
