//! The plan for an effect at places that the data decides.

use super::cut::plain_cuts;
use super::hardware::power_of_two_below;
use super::planner::Planner;
use super::schedule::{LocalBins, Plan, Repeat, Scatter, Schedule, Strategy};
use super::sizes::Sizes;
use super::usage::Usage;
use super::walk::MAX_PARTS;
use crate::compute::ir::job::Effect;
use crate::compute::ir::operation::NodeId;

/// The fewest loop steps for which another work-item is worth its overhead.
const MIN_STEPS: usize = 4;

/// The capacities, in bins, that a work-group's private copy of the target may have.
const CAPACITIES: [usize; 4] = [256, 1024, 4096, 8192];

/// The most copies of each bin's counter in local memory, for a CPU and for a GPU.
const MAX_COPIES: [usize; 2] = [8, 32];
/// The most bytes of local memory for all of a work-group's copies of the bins.
const MAX_COUNTER_BYTES: usize = 32 << 10;

/// The fewest indices for a work-group that has private bins. With fewer, clearing and merging the
/// bins takes most of its time.
const MIN_INDICES_OF_GROUP: usize = 16 << 10;
const GROUPS_PER_COMPUTE_UNIT: usize = 4;

impl Planner<'_> {
    pub(super) fn scatter(&self) -> Plan {
        let (hardware, usage, mut sizes) =
            (self.hardware, Usage::of_effect(self), Sizes::default());
        let work = self.work(NodeId(0)..self.graph.end(), &[]);
        let has_blocks = !self.is_small && !usage.has_regions;
        let route = self.route(&usage, plain_cuts(0, &self.job.shape), work, (has_blocks, false));
        let (steps, indices) = (route.steps(), self.job.shape.iter().product::<usize>());
        let with_bins = (GROUPS_PER_COMPUTE_UNIT * hardware.compute_units)
            .min(indices.div_ceil(MIN_INDICES_OF_GROUP));
        let bins = self.local_bins(indices / with_bins, &mut sizes);
        let busy = match bins {
            Some(_) => with_bins,
            None => {
                (hardware.busy_items / hardware.group).min(steps / (hardware.group * MIN_STEPS))
            }
        };
        let bounded = steps.div_ceil(hardware.group * self.max_steps(work));
        let work_groups = self.choices.pick(busy.max(bounded), &[1, 2, 5]).min(MAX_PARTS);

        let mut walk = self.walk(&route, work_groups * hardware.group, &mut sizes);
        walk.stretches.iter_mut().for_each(|stretch| stretch.repeat = Repeat::Loop(None));
        let walks = self.serial_walks(&[], &mut sizes);
        let strategy = Strategy::Scatter(Scatter { walk, bins });
        let schedule =
            Schedule { group: hardware.group, style: self.style(false), walks, strategy };
        Plan { schedule, sizes, work_groups, interior: None }
    }

    /// Plans a private copy of the target's bins for each work-group. `None` if the bins do not
    /// fit, or a work-group has too few `indices` to repay clearing and merging them.
    fn local_bins(&self, indices: usize, sizes: &mut Sizes) -> Option<LocalBins> {
        let Effect::Scatter(scatter) = self.job.formula.effect else { return None };
        let target = self.job.operand_at(scatter.place);
        let (count, room) = (
            target.num_elements(),
            self.hardware.local_bytes.min(MAX_COUNTER_BYTES) / target.element_size(),
        );
        let capacity =
            CAPACITIES.into_iter().find(|&capacity| (count..=room).contains(&capacity))?;
        let copies =
            (room.min(indices) / capacity).min(MAX_COPIES[usize::from(self.hardware.is_gpu)]);
        self.choices.flag(!self.is_small && count <= indices).then(|| LocalBins {
            count: sizes.limited(count, capacity),
            capacity,
            copies: power_of_two_below(copies),
        })
    }
}
