//! Sharing a job's indices out among work-items.
//!
//! A plan decides speed alone: with any plan, a kernel does each index exactly once.

pub(super) mod axis;
mod blocks;
pub(super) mod flow;
mod grid;
mod lines;
pub(super) mod tuning;
pub(super) mod usage;
pub(super) mod walk;
mod weights;

use super::ir::job::{Effect, Job};
use axis::Axis;
use tuning::Tuning;
use usage::Usage;
use walk::Walk;

pub(super) struct Plan {
    /// The axes of the job's `shape`, outermost first. A coordinate that has none is 0.
    pub grid: Vec<Axis>,
    /// How `over` is gone through. It has no axes if `over` has none.
    pub walk: Walk,
    /// The work-items in a work-group: a power of two.
    pub group: usize,
    /// Whether the work is too little to repay a kernel that is special to its layout.
    pub is_small: bool,
}

impl Plan {
    pub(super) fn of(job: &Job, usage: &Usage, tuning: &Tuning) -> Self {
        let indices: f64 = job.extents().map(|extent| extent as f64).product();
        let is_small = indices * usage.cost() < tuning.small_work;
        let (grid, walk) = match job.effect {
            Effect::Store(_) => (grid::for_store(job, usage, tuning, is_small), Walk::default()),
            Effect::Reduce(_) => walk::for_reduce(job, usage, tuning, is_small),
            Effect::Accumulate { .. } | Effect::Append(_) => {
                (Vec::new(), walk::for_scatter(job, usage, tuning, is_small))
            }
        };
        Self { grid, walk, group: tuning.group, is_small }
    }
}
