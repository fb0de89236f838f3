//! The plan for running totals along an axis.
//!
//! Where there are too few rows to keep the device busy, each is cut into parts. A first launch
//! then finds each part's total, so that the second can start each part from those before it. No
//! work-group ever waits for another.

use super::blocks::Blocks;
use super::cut::{Cut, merge, plain_cuts_of};
use super::hardware::{MAX_GROUP, WARP, power_of_two_below};
use super::planner::{Planner, count_of, varying};
use super::schedule::{Plan, Scan, Schedule, Sequence, Strategy, Team};
use super::sizes::Sizes;
use super::usage::Usage;
use crate::compute::ir::job;
use crate::compute::ir::operand::Operand;
use crate::compute::ir::operation::NodeId;
use crate::layout::Axes;

/// The most runs of consecutive terms that a work-item scans in one iteration. The runs' totals are
/// scanned together, and so share barriers.
const MAX_RUNS: usize = 4;

/// How many consecutive terms a GPU's work-item scans at a time, if the scan goes down columns.
const RUN_ACROSS_ROWS: usize = 8;

/// The most totals of earlier parts that one work-item adds up, where a scanned row is split into
/// parts.
const MAX_PARTS_PER_MEMBER: usize = 16;
/// The fewest loop iterations in each part, where a scanned row is split to fill the device.
const MIN_STEPS_OF_PARTS: usize = 2;

/// The most graph nodes over all the terms that a work-item unrolls in one iteration of a scan.
const MAX_NODES: usize = 2048;

/// The cache lines that a CPU's work-item reads from each row, as it scans down columns.
const CPU_LINES: usize = 4;

/// How the terms of one row of a prefix scan are divided among work-items and launches. It depends
/// only on shapes.
#[derive(Clone, Copy)]
struct Sharing {
    group: usize,
    members: usize,
    run: usize,
    runs: usize,
    parts: usize,
    steps_each: usize,
}

impl Planner<'_> {
    pub(super) fn scan(&self, scan: job::Scan) -> Sequence {
        let (shape, usage, hardware) = (&self.job.shape, Usage::of_effect(self), self.hardware);
        let (size, others) =
            (self.graph[scan.value].scalar.size(), varying(shape) & !(1 << scan.axis));
        let is_along_rows = others >> scan.axis == 0;
        let lines = if hardware.is_gpu { 1 } else { CPU_LINES };
        let columns = if is_along_rows || self.is_small {
            1
        } else {
            (lines * hardware.block_bytes / size).min(64)
        };
        let rows = count_of(shape, others) as usize;
        let sharing = self.sharing(scan, rows.div_ceil(columns), is_along_rows);

        let mut sizes = Sizes::default();
        let walks = self.serial_walks(&[], &mut sizes);
        let plan = |cuts: &[Cut], finds_totals: bool| {
            let (mut sizes, Sharing { group, members, parts, .. }) = (sizes.clone(), sharing);
            let blocks: usize = cuts.iter().map(|cut| cut.blocks).product();
            let strategy = Strategy::Scan(Scan {
                axes: cuts.iter().map(|cut| cut.axis(&mut sizes, false)).collect(),
                blocks: sizes.count(blocks),
                team: (members > 1).then(|| Team {
                    members: sizes.limited(members, MAX_GROUP),
                    teams: sizes.limited(group / members, MAX_GROUP),
                    are_neighbours: is_along_rows,
                }),
                length: sizes.count(shape[scan.axis]),
                run: sharing.run,
                runs: sharing.runs,
                is_exact: shape[scan.axis].is_multiple_of(sharing.run),
                steps_each: sizes.count(sharing.steps_each),
                parts: (parts > 1).then(|| {
                    (
                        sizes.limited(parts, MAX_GROUP * MAX_PARTS_PER_MEMBER),
                        self.job.operands.len(),
                    )
                }),
                finds_totals,
            });
            let schedule = Schedule {
                group,
                style: self.style(!is_along_rows),
                walks: walks.clone(),
                strategy,
            };
            Plan {
                schedule,
                sizes,
                work_groups: (blocks * parts).div_ceil(group / members),
                interior: None,
            }
        };
        let mut cuts = merge(&usage, plain_cuts_of(others, shape));
        if !is_along_rows {
            // The totals' operand does not exist yet, so the cost is that of the launch without it.
            let without_parts = |cuts: &[Cut]| {
                let mut plan = plan(cuts, false);
                if let Strategy::Scan(scan) = &mut plan.schedule.strategy {
                    scan.parts = None;
                }
                plan
            };
            let mut blocks = Blocks::new((self, &usage), cuts, &walks, &without_parts);
            blocks.max_lanes = blocks
                .max_lanes
                .min(MAX_NODES / (sharing.run * self.work(NodeId(0)..self.graph.end(), &[]).nodes));
            if sharing.members > 1 {
                blocks.max_lanes = blocks.max_lanes.min(
                    hardware.local_bytes / (sharing.group * bytes_of_member(size, sharing.runs)),
                );
            }
            blocks
                .lengthen(blocks.cuts.len() - 1, columns, |cut, block| cut.covered_by(block, true));
            cuts = blocks.cuts;
        }
        if sharing.parts == 1 {
            return plan(&cuts, false).into();
        }
        let lanes: usize = cuts.iter().map(|cut| cut.blocks * cut.block).product();
        Sequence {
            temporaries: vec![Operand::dense(Axes::new([sharing.parts, lanes]), size, true)],
            launches: [true, false].map(|finds_totals| (plan(&cuts, finds_totals), vec![0])).into(),
        }
    }

    fn sharing(&self, scan: job::Scan, blocks: usize, is_along_rows: bool) -> Sharing {
        let (hardware, length) = (self.hardware, self.job.shape[scan.axis]);
        let (size, work) =
            (self.graph[scan.value].scalar.size(), self.work(NodeId(0)..self.graph.end(), &[]));
        let room = power_of_two_below(MAX_NODES / work.nodes);
        let run = match (is_along_rows, hardware.is_gpu) {
            (true, true) => hardware.block_bytes / size,
            (false, true) => RUN_ACROSS_ROWS,
            (true, false) => 4,
            (false, false) => 1,
        };
        let run = self.choices.pick(run, &[1, 2, 4, 8]).min(room).min(length.next_power_of_two());
        let runs =
            if is_along_rows && hardware.is_gpu && length > run * WARP { MAX_RUNS } else { 1 };
        let runs = self.choices.pick(runs, &[1, 2, 4]).min(room / run);
        let group = hardware
            .group
            .min(power_of_two_below(hardware.local_bytes / bytes_of_member(size, runs)));

        let side_by_side = if is_along_rows { 1 } else { blocks.next_power_of_two().min(WARP / 4) };
        let wanted = if is_along_rows {
            group
        } else {
            hardware.enough_items.div_ceil(blocks).next_power_of_two()
        };
        let members =
            wanted.min(group / side_by_side).min(length.div_ceil(run * runs).next_power_of_two());
        let members = self.choices.pick(members, &[1, 2, 8, 64]).clamp(1, group);

        let (steps, items) =
            (length.div_ceil(members * run * runs), blocks.saturating_mul(members));
        // Parts read the terms twice, so they are for a device that would otherwise be mostly idle.
        let busy = if items < hardware.min_items / 2 && !self.is_small {
            hardware.busy_items / items
        } else {
            1
        };
        let bounded =
            if hardware.loop_limit.is_some() { steps.div_ceil(self.max_steps(work)) } else { 1 };
        let parts =
            self.choices.pick(busy.min(steps / MIN_STEPS_OF_PARTS).max(bounded), &[1, 2, 3, 7]);
        let most = if hardware.is_gpu { members } else { MAX_GROUP } * MAX_PARTS_PER_MEMBER;
        let steps_each = steps.div_ceil(parts.clamp(1, most));
        Sharing { group, members, run, runs, parts: steps.div_ceil(steps_each), steps_each }
    }
}

/// The bytes of local memory that a work-item needs to scan one row with others, for `runs` totals
/// of `size` bytes. They are double-buffered: the levels of the scan use the two halves in turn.
pub(super) fn bytes_of_member(size: usize, runs: usize) -> usize {
    2 * runs * size.max(4)
}
