//! `compute` as users meet it. Random expressions and plans are tested inside the library.

mod builds;
mod edges;
mod elements;
mod frozen;
mod halves;
mod kinds;
mod objects;
mod overflow;
pub mod parallel;
pub mod patterns;
mod reductions;
mod refusals;
mod tuning;
mod waiting;
