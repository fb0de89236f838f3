//! A kernel as typed statements, the builder that makes them, and the passes over them.
//!
//! The builder simplifies each expression and shares equal ones as it goes. `prune` then drops what
//! nothing uses, `widen` joins neighbouring accesses, and `validate` checks the result.

pub(super) mod builder;
pub(super) mod cost;
pub(super) mod expression;
pub(super) mod number;
pub(super) mod prune;
pub(super) mod statement;
pub(super) mod validate;
pub(super) mod widen;
