//! Deciding how a job is done: in which launches, and by which work-items.
//!
//! A plan decides speed, and the order in which a parallel value's terms are combined. With any
//! plan that the planner can make, each index is done exactly once, and nothing is read that the
//! closure would not read.

mod blocks;
pub(super) mod choices;
mod cut;
mod factors;
pub(super) mod general;
pub(super) mod hardware;
mod map;
pub(super) mod pace;
pub(super) mod planner;
mod product;
mod row;
mod scan;
mod scatter;
pub(super) mod schedule;
pub(super) mod sizes;
mod sort;
pub(super) mod split;
mod staging;
mod steps;
pub(super) mod strategy;
pub(super) mod tiling;
mod usage;
mod walk;
mod work;
