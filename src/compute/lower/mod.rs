//! From a formula and its schedule to a kernel, with a file for each strategy.
//!
//! Lowering sees a [`Variant`](variant::Variant), and none of a job's sizes or numbers. So the
//! kernel that it makes is right for every job that has the same variant.

mod access;
mod block;
mod evaluate;
pub(super) mod finish;
mod grid;
mod lowering;
mod map;
mod overflow;
mod product;
mod regions;
mod row;
mod scan;
mod scatter;
mod sort;
mod team;
mod terms;
pub(super) mod variant;
mod walk;
