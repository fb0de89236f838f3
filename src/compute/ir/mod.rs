//! What a closure recorded, as plain data. Every later stage reads only this.

pub(super) mod graph;
pub(super) mod job;
pub(super) mod scalar;
