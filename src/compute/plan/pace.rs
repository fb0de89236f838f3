//! How long a plan would run on a slow device, and so how many launches a watchdog needs it to be.
//!
//! A driver with a watchdog kills a launch that runs too long, and its context with it. Mali's
//! allows half a second.

use super::planner::{Planner, count_of};
use super::schedule::{Plan, Strategy};
use crate::compute::ir::operation::NodeId;

/// The instructions that one compute unit of a slow GPU runs in a second.
const SLOW_INSTRUCTIONS_PER_SECOND: f64 = 2e9;

/// The seconds that a launch is planned to take on a slow GPU whose driver has a watchdog.
const PLANNED_SECONDS: f64 = 0.125;
/// The most seconds that a launch is thought able to run without a watchdog killing it.
const SAFE_SECONDS: f64 = 0.25;

/// Roughly the instructions for one multiply-add of a tiled matrix product.
const PRODUCT_INSTRUCTIONS: f64 = 2.0;
/// Roughly the instructions for one key in one pass of a sort.
const SORT_INSTRUCTIONS: f64 = 256.0;

/// The estimated time of one kernel on a slow device, by which it is cut into launches that a
/// driver's watchdog allows.
#[derive(Clone, Copy, Debug)]
pub(in crate::compute) struct Pace {
    /// The estimated seconds of one work-group. Each compute unit is taken to run one at a time.
    group_seconds: f64,
    /// The estimated seconds of all the kernel's work-groups.
    pub seconds: f64,
    /// Whether data may make some loop longer than the estimate allows for.
    is_underestimated: bool,
    compute_units: usize,
}

impl Pace {
    /// The most work-groups that one launch should have, to end well before a watchdog would kill
    /// it.
    pub fn groups_per_launch(self) -> usize {
        ((PLANNED_SECONDS / self.group_seconds) as usize).max(1).saturating_mul(self.compute_units)
    }

    /// Whether a watchdog might kill even a launch of one work-group for each compute unit.
    pub fn may_be_killed(self) -> bool {
        self.is_underestimated || self.group_seconds > SAFE_SECONDS
    }
}

impl Planner<'_> {
    pub fn pace(&self, plan: &Plan) -> Pace {
        let (all, shape) = (NodeId(0)..self.graph.end(), &self.job.shape);
        let at_every_index =
            |shared: &[NodeId]| self.work(all.clone(), shared).time * count_of(shape, !0);
        let instructions = match &plan.schedule.strategy {
            Strategy::Row(row) if row.loops.is_empty() => {
                let of_value = |&value: &NodeId| {
                    let once = self.work(value..self.graph.region(value).end, &[]).time;
                    once * count_of(shape, self.flow.depends(value))
                };
                row.values.iter().map(of_value).sum::<f64>() + at_every_index(&row.values)
            }
            Strategy::Product(product) => {
                let terms = plan.sizes.get(product.steps_each.position as usize) * product.step;
                at_every_index(&[product.value])
                    + PRODUCT_INSTRUCTIONS * terms as f64 * count_of(shape, !0)
            }
            Strategy::Sort(_) => at_every_index(&[]) + SORT_INSTRUCTIONS * count_of(shape, !0),
            _ => at_every_index(&[]),
        };
        // A work-group that is too small, or a job with too few indices, leaves lanes idle.
        let simultaneous = self.hardware.simultaneous_items as f64;
        let items = match &plan.schedule.strategy {
            Strategy::Map(map) => plan.sizes.get(map.items.position as usize),
            _ => plan.schedule.group,
        };
        let busy_share = (items.min(plan.schedule.group) as f64 / simultaneous).min(1.0);
        let group_seconds =
            instructions / plan.work_groups as f64 / (SLOW_INSTRUCTIONS_PER_SECOND * busy_share);
        let compute_units = self.hardware.compute_units;
        Pace {
            group_seconds,
            seconds: group_seconds * plan.work_groups.div_ceil(compute_units) as f64,
            is_underestimated: self.work(all, &[]).is_underestimated,
            compute_units,
        }
    }
}
