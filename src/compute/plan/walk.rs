//! The plan for going through `over`.
//!
//! What fixes the order of a float sum (the blocks of `over`, `lanes` and `parts`) is decided from
//! shapes alone, never from strides or alignment.

use super::axis::{Axis, merge, plain_axes, without_units};
use super::blocks::{grow, try_replace, unroll_short_axes};
use super::tuning::{Tuning, power_of_two_below};
use super::usage::Usage;
use crate::compute::ir::graph::Binary;
use crate::compute::ir::job::{Effect, Job};

/// The work-items of a GPU that make one access to memory together.
const WARP: usize = 32;

/// The fewest steps that repay a work-item's share of combining its group's results, and that
/// repay another work-group.
const MIN_STEPS: usize = 4;
const MIN_STEPS_OF_PARTS: usize = 16;

/// The fewest blocks side by side that still read whole cache lines.
const NARROW_COLUMNS: usize = 4;

/// A device is busy enough with its `busy_items` divided by this.
const BUSY_ENOUGH: usize = 5;

/// The most partial results of one element. The second pass combines them in one work-group.
const MAX_PARTS: usize = 1 << 14;

/// The blocks of `over` are numbered in row-major order, and dealt out to `lanes * parts` workers.
/// Then the same is done with the indices of the fringe, which only the axis at `row` can have.
#[derive(Clone, Debug, Default)]
pub(in crate::compute) struct Walk {
    pub axes: Vec<Axis>,
    pub row: usize,
    /// How many workers of one block of the grid are in one work-group: a power of two.
    pub lanes: usize,
    /// How many work-groups share one block of the grid.
    pub parts: usize,
    /// Whether a block's workers are neighbours in their work-group. If not, the blocks are.
    pub is_along_rows: bool,
}

impl Walk {
    fn steps(&self) -> usize {
        self.axes.iter().map(Axis::items).product()
    }
}

pub(super) fn for_reduce(
    job: &Job,
    usage: &Usage,
    tuning: &Tuning,
    is_small: bool,
) -> (Vec<Axis>, Walk) {
    let mut walk = blocks_of_over(job, usage, tuning, is_small);
    let mut grid = plain_axes(0, &job.shape);
    if !is_small {
        grid = without_units(grid);
    }

    // Reads that run along the target's rows, and not along `over`, are columns.
    let last = grid[grid.len() - 1];
    let is_read_along = |axis: &Axis| {
        let mut reads = usage.places.iter().filter(|&&place| place != job.effect.target());
        reads.any(|&place| usage.step_along_row(job, place, axis.coordinate).is_some())
    };
    walk.is_along_rows =
        last.extent == 1 || is_read_along(&walk.axes[walk.row]) || !is_read_along(&last);
    let step = usage.widest_step(job, last.coordinate).filter(|_| !walk.is_along_rows && !is_small);
    let columns = step.map_or(1, |step| power_of_two_below(tuning.block_bytes / step));
    share_out(&mut walk, job.shape.iter().product::<usize>().div_ceil(columns), tuning);

    if !is_small {
        let mut axes = merge(job, usage, grid);
        let count = axes.len();
        axes.extend(&walk.axes);
        // The work-items of a group meet at barriers, so there is no fringe.
        let exactly = |axis: Axis, block| axis.covered_by(block).filter(|axis| axis.overlap() == 0);
        let mut blocks = std::iter::successors(Some(columns), |block| Some(block / 2))
            .take_while(|&block| block > 1);
        blocks.any(|block| {
            exactly(axes[count - 1], block)
                .is_some_and(|wide| try_replace(usage, &mut axes, count - 1, wide))
        });
        // Each lane has local memory of its own, for a value of up to eight bytes.
        let max_lanes =
            if walk.lanes > 1 { tuning.local_bytes / (8 * tuning.group) } else { usize::MAX };
        let before = axes.clone();
        grow((usage, tuning), &mut axes, (count, walk.lanes * walk.parts), exactly);
        let fits = |axes: &[Axis]| {
            axes[..count].iter().map(|axis| axis.block).product::<usize>() <= max_lanes
        };
        grid = match [axes, before].into_iter().find(|axes| fits(axes)) {
            Some(axes) => axes[..count].to_vec(),
            None => plain_axes(0, &job.shape),
        };
    }
    (grid, walk)
}

/// For an effect that is done at each index of `over` by itself.
pub(super) fn for_scatter(job: &Job, usage: &Usage, tuning: &Tuning, is_small: bool) -> Walk {
    let mut walk = blocks_of_over(job, usage, tuning, is_small);
    let steps = walk.steps();
    let busy = (tuning.busy_items / tuning.group).min(steps / (tuning.group * MIN_STEPS));
    let bounded = steps.div_ceil(tuning.group * tuning.max_steps).min(MAX_PARTS);
    (walk.lanes, walk.parts, walk.is_along_rows) = (tuning.group, busy.max(bounded), true);
    walk
}

fn blocks_of_over(job: &Job, usage: &Usage, tuning: &Tuning, is_small: bool) -> Walk {
    let mut axes = plain_axes(job.shape.len(), &job.over);
    let mut row = axes.len() - 1;
    if !is_small {
        axes = without_units(axes);
        let order_matters = matches!(job.effect, Effect::Reduce(reduce)
            if reduce.combine == Binary::Add && job.graph[reduce.value].scalar.is_float());
        if !order_matters {
            axes = merge(job, usage, axes);
        }
        row = unroll_short_axes(usage, &mut axes);
        let axis = axes[row];
        let step = usage.widest_step(job, axis.coordinate);
        let mut block = step.map_or(1, |step| power_of_two_below(tuning.block_bytes / step));
        while block > 1 {
            let wide = axis
                .in_blocks(block, 0..axis.extent)
                .filter(|wide| wide.fringe_share() <= tuning.max_fringe);
            if wide.is_some_and(|wide| try_replace(usage, &mut axes, row, wide)) {
                break;
            }
            block /= 2;
        }
        axes = merge(job, usage, axes);
        row = axes
            .iter()
            .position(|each| each.coordinate == axis.coordinate)
            .expect("the row takes in others");
    }
    Walk { axes, row, ..Walk::default() }
}

/// Gives each of `blocks` blocks of the grid enough workers to keep the device busy.
fn share_out(walk: &mut Walk, blocks: usize, tuning: &Tuning) {
    let (steps, wanted) = (walk.steps(), tuning.busy_items.div_ceil(blocks));
    // A second pass costs as much as reading some megabytes. So where narrow work-groups alone keep
    // the device busy enough, they take whole columns.
    let lanes_if_narrow = tuning.group / NARROW_COLUMNS;
    if !walk.is_along_rows
        && (tuning.group / WARP + 1..=lanes_if_narrow).contains(&wanted.div_ceil(BUSY_ENOUGH))
        && (lanes_if_narrow * MIN_STEPS..=lanes_if_narrow * tuning.max_steps).contains(&steps)
    {
        (walk.lanes, walk.parts) = (wanted.div_ceil(BUSY_ENOUGH).next_power_of_two(), 1);
        return;
    }
    let most_lanes = match walk.is_along_rows {
        true => tuning.group.min(wanted.next_power_of_two().max(WARP)),
        false => (tuning.group / blocks.next_power_of_two().min(WARP))
            .clamp(1, wanted.next_power_of_two()),
    };
    walk.lanes = most_lanes.min(power_of_two_below(steps / MIN_STEPS));
    let busy = (wanted / walk.lanes).min(steps / (walk.lanes * MIN_STEPS_OF_PARTS));
    let bounded = steps.div_ceil(walk.lanes * tuning.max_steps);
    walk.parts = if tuning.may_split { busy.max(bounded).min(MAX_PARTS) } else { 1 };
}
