//! What a closure recorded, as plain data. Every later stage reads only this.

pub(super) mod check;
pub(super) mod flow;
pub(super) mod graph;
pub(super) mod job;
pub(super) mod operand;
pub(super) mod operation;
pub(super) mod place;
pub(super) mod region;
pub(super) mod scalar;
