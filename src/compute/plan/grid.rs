//! The plan for writing every element of a shape.

use std::ops::Range;

use super::axis::{Axis, merge, plain_axes, without_units};
use super::blocks::{grow, try_replace, unroll_short_axes};
use super::tuning::{Tuning, power_of_two_below};
use super::usage::Usage;
use crate::compute::ir::job::{Job, WIDEST_ACCESS};

/// Roughly the instructions in the run of one of a CPU's work-items.
const RUN_TIME: f64 = 131072.0;

/// Interleaving suits a step of at most this many instructions. In a shorter run, what it leaves
/// over for single steps costs more than it saves.
const LIGHT_COST: f64 = 32.0;
const LONG_RUN: usize = 2048;

/// The work-items along a row and across rows that share the cache lines of a transposed read.
const GPU_TILE: [usize; 2] = [4, 64];
const CPU_TILE: [usize; 2] = [1, 4];

pub(super) fn for_store(job: &Job, usage: &Usage, tuning: &Tuning, is_small: bool) -> Vec<Axis> {
    let mut axes = plain_axes(0, &job.shape);
    let mut row = axes.len() - 1;
    let mut is_transposed = false;
    if is_small && !tuning.is_gpu {
        // One work-item is then often enough, and wakes only one thread.
        axes = merge(job, usage, axes);
        row = axes.len() - 1;
    } else if !is_small {
        axes = merge(job, usage, without_units(axes));
        row = unroll_short_axes(usage, &mut axes);
        let planner = Planner { job, usage, tuning, row: axes[row].coordinate };
        for axis in axes.iter_mut().filter(|axis| !axis.is_whole) {
            *axis = planner.in_blocks(*axis, 1, Some).unwrap_or(*axis);
        }
        let across = planner.transposed_axis(&axes, row);
        is_transposed = across.is_some();
        // A CPU's compiler vectorises a plain run by itself.
        if tuning.is_gpu || usage.has_loops || is_transposed {
            planner.widen_row(&mut axes, row);
            if let Some(across) = across {
                planner.tile(&mut axes, row, across);
            }
            let lengthen = |axis, block| planner.in_blocks(axis, block, Some);
            let row_items = axes[row].items();
            grow((usage, tuning), &mut axes, (row, row_items), lengthen);
        }
    }
    if !tuning.is_gpu {
        let lanes: usize = axes.iter().map(|axis| axis.block).product();
        let run =
            if is_transposed { 4 } else { (RUN_TIME / (usage.cost() * lanes as f64)) as usize };
        let (run, axis) = (run.clamp(1, tuning.max_steps), &mut axes[row]);
        axis.run = Some(run);
        axis.is_interleaved = !is_small
            && axis.block == 1
            && usage.cost() <= LIGHT_COST
            && run.min(axis.blocks) >= LONG_RUN;
    }
    axes
}

struct Planner<'a> {
    job: &'a Job,
    usage: &'a Usage,
    tuning: &'a Tuning,
    /// The coordinate that runs along the target's rows.
    row: usize,
}

impl Planner<'_> {
    /// The axis in blocks that need no test of a border, or failing that in any. `align` moves the
    /// first block's start to where it may be.
    fn in_blocks(
        &self,
        axis: Axis,
        block: usize,
        align: impl Fn(usize) -> Option<usize>,
    ) -> Option<Axis> {
        // A work-item of the fringe would run a block's loops one after another, and hold up the
        // whole launch. But a CPU's compiler makes vectors only of a row that has no tests.
        if self.usage.has_loops && (self.tuning.is_gpu || axis.coordinate != self.row) {
            // Lanes that are repeated would read elements that others are writing.
            let may_overlap = !self.usage.reads_target;
            let covered = axis.covered_by(block).filter(|_| align(0) == Some(0))?;
            return (may_overlap || covered.overlap() == 0).then_some(covered);
        }
        [self.interior(&axis), 0..axis.extent].into_iter().find_map(|within| {
            let blocked = axis.in_blocks(block, align(within.start)?..within.end)?;
            (blocked.fringe_share() <= self.tuning.max_fringe).then_some(blocked)
        })
    }

    /// The indices at which no read that follows this axis is past its input's edge.
    fn interior(&self, axis: &Axis) -> Range<usize> {
        if self.usage.computed & axis.bit() == 0 {
            return 0..axis.extent;
        }
        let (mut first, mut last) = (0, axis.extent as i128 - 1);
        for &node in &self.usage.places {
            let (place, shape) = (self.job.graph.place(node), self.job.operand_at(node).shape);
            for (&index, &extent) in
                place.indices.iter().zip(&*shape).filter(|_| place.edge.is_some())
            {
                let Some(line) = self.usage.line(index) else { continue };
                if line.coordinate != axis.coordinate || line.step == 0 {
                    continue;
                }
                // The least and the most that `|step| * coordinate` may be.
                let (low, high) = (-line.rest.low, extent as i128 - 1 - line.rest.high);
                let (low, high) = if line.step > 0 { (low, high) } else { (-high, -low) };
                first = first.max(-(-low).div_euclid(line.step.abs()));
                last = last.min(high.div_euclid(line.step.abs()));
            }
        }
        if first <= last { first as usize..last as usize + 1 } else { 0..0 }
    }

    /// Gives rows the longest blocks that suit the widest element and the target's alignment.
    fn widen_row(&self, axes: &mut [Axis], row: usize) {
        let axis = axes[row];
        let Some(step) = self.usage.widest_step(self.job, axis.coordinate) else { return };
        let mut block = power_of_two_below(self.tuning.block_bytes / step);
        let indices: usize =
            axes.iter().filter(|axis| !axis.is_whole).map(|axis| axis.extent).product();
        while block > 1 {
            let wide =
                self.in_blocks(axis, block, |first| self.aligned_start(axes, row, block, first));
            if indices / block >= self.tuning.min_items
                && wide.is_some_and(|wide| try_replace(self.usage, axes, row, wide))
            {
                return;
            }
            block /= 2;
        }
    }

    /// The first index from `first` on at which a block of every row of the target is aligned. A
    /// GPU writes blocks that are not aligned more slowly than single elements.
    fn aligned_start(
        &self,
        axes: &[Axis],
        row: usize,
        block: usize,
        first: usize,
    ) -> Option<usize> {
        if !self.tuning.is_gpu {
            return Some(first);
        }
        let place = self.job.effect.target();
        let (target, pixel) = (
            self.job.operand_at(place),
            self.usage.step_along_row(self.job, place, axes[row].coordinate)?,
        );
        let alignment = 1 << ((block * pixel) | WIDEST_ACCESS).trailing_zeros();
        let rows_agree = target.strides[axes[row].coordinate] == pixel
            && axes[..row]
                .iter()
                .all(|outer| target.strides[outer.coordinate].is_multiple_of(alignment));
        (first..first + block).find(|start| {
            rows_agree && (target.misalignment + start * pixel).is_multiple_of(alignment)
        })
    }

    /// The axis along which some read is contiguous, though a step along the target's rows moves it
    /// to another row of its own. With it, the bytes of a step.
    fn transposed_axis(&self, axes: &[Axis], row: usize) -> Option<(usize, usize)> {
        let step = |place, axis: &Axis| self.usage.step_along_row(self.job, place, axis.coordinate);
        let mut scattered = self.usage.places.iter().copied().filter(|&place| {
            self.usage.depends(place) & axes[row].bit() != 0 && step(place, &axes[row]).is_none()
        });
        scattered.find_map(|place| {
            let mut open = (0..row).filter(|&position| !axes[position].is_whole);
            open.find_map(|position| Some((position, step(place, &axes[position])?)))
        })
    }

    /// Makes blocks and work-groups two-dimensional, so that both sides use whole cache lines.
    fn tile(&self, axes: &mut [Axis], row: usize, (across, step): (usize, usize)) {
        let mut block = power_of_two_below(self.tuning.block_bytes / step);
        while block > 1
            && !self
                .in_blocks(axes[across], block, Some)
                .is_some_and(|tall| try_replace(self.usage, axes, across, tall))
        {
            block /= 2;
        }
        let tiles = if self.tuning.is_gpu { GPU_TILE } else { CPU_TILE };
        for (position, tile) in [row, across].into_iter().zip(tiles) {
            axes[position].tile = tile.min(power_of_two_below(axes[position].items()));
        }
    }
}
