//! General plans, whose schedules follow from a formula alone.
//!
//! One general kernel serves every job of its formula, whatever its shapes, strides and integers.
//! So a context whose kernels are frozen never has to build. The sizes of a plan still follow the
//! job, as they are a kernel's arguments.

use super::cut::{digits, plain_cuts, plain_cuts_of};
use super::hardware::{MAX_GROUP, WARP, power_of_two_below};
use super::planner::Planner;
use super::scan::bytes_of_member;
use super::schedule::{
    Dealing, Map, Plan, Repeat, Row, Scan, Scatter, Schedule, Strategy, Stretch, Team, Walk,
};
use super::sizes::Sizes;
use super::strategy::Decision;
use super::usage::Usage;
use super::walk::MAX_PARTS;
use crate::compute::ir::flow::levels_below;
use crate::compute::ir::job::{self, Effect, indices_of};
use crate::compute::ir::operation::{Level, NodeId};
use crate::compute::kernel::statement::Hint;
use crate::layout::MAX_RANK;

/// The fewest loop steps for which another work-item is worth its overhead.
const MIN_STEPS: usize = 4;

/// The most rows that one GPU work-item loops over. Several rows share the cost of turning the
/// work-item's id into coordinates.
const MAX_ROWS: usize = 8;

/// Where a CPU reads an input transposed, work-items in a row do short runs of this many neighbouring
/// rows of the target, and so share the input's cache lines.
const TRANSPOSED_ROWS: usize = 16;
const TRANSPOSED_RUN: usize = 16;

/// The part that a kernel plays in a call whose reductions may be split off into earlier launches.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::compute) enum Role {
    /// The kernel writes the call's own outputs.
    Whole,
    /// The kernel writes the call's own outputs, and its first reduction combines an earlier
    /// launch's partial results.
    Combiner,
    /// The kernel writes the results of one reduction to temporary buffers.
    Producer,
}

impl Planner<'_> {
    /// Chooses a plan whose kernel suits any shapes, or else a reduction to split off into launches
    /// of its own. Nothing is split off if `may_split` is false.
    pub fn decide_generally(&self, role: Role, may_split: bool) -> Decision {
        let (candidates, effect) = (self.candidates(), &self.job.formula.effect);
        let own = match candidates[..] {
            [.., ref last] if role == Role::Producer => Some(last),
            [ref only] if only.uses == levels_below(self.job.shape.len()) => Some(only),
            _ => None,
        };
        if let (Some(own), Effect::Store(_)) = (own, effect) {
            return Decision::Launch(self.general_row(own.value).into());
        }
        // A value inside another gains from launches of its own only if several terms share a result.
        let first = candidates.iter().find(|each| {
            each.uses.count_ones() as usize <= MAX_RANK
                && each.around.is_none_or(|around| around & !each.uses != 0)
        });
        if let Some(first) = first.filter(|_| may_split) {
            if let Some((_, split)) = self.factor_using(first.value, &candidates)
                && self.values_of_both(&split, &candidates).next().is_none()
            {
                return Decision::Split(split);
            }
            // A value that uses no coordinate would have one team, so its terms are divided into
            // parts.
            let has_parts = first.uses == 0 && role != Role::Combiner;
            return Decision::Split(first.split(if has_parts {
                self.general_parts(first.value)
            } else {
                1
            }));
        }
        Decision::Launch(match *effect {
            Effect::Store(_) => self.general_map().into(),
            Effect::Scatter(_) | Effect::Append(_) => self.general_scatter().into(),
            Effect::Scan(scan) => self.general_scan(scan).into(),
            Effect::Sort(sort) => self.sort(sort),
        })
    }

    /// How many partial reductions the reduction `value` is split into, for kernels that suit any
    /// shapes. There are always at least two, because a split into one would need other kernels.
    fn general_parts(&self, value: NodeId) -> usize {
        let steps = indices_of(&self.job.over(value)).div_ceil(self.hardware.group);
        let busy = (self.hardware.busy_items / self.hardware.group).min(steps / MIN_STEPS);
        busy.max(steps.div_ceil(self.hardware.max_steps)).clamp(2, MAX_PARTS)
    }

    fn general_plan(
        &self,
        strategy: Strategy,
        mut sizes: Sizes,
        [work_groups, group]: [usize; 2],
    ) -> Plan {
        let walks = self.serial_walks(&[], &mut sizes);
        let schedule = Schedule { group, style: self.style(false), walks, strategy };
        Plan { schedule, sizes, work_groups, interior: None }
    }

    fn general_map(&self) -> Plan {
        let (mut cuts, mut sizes) = (plain_cuts(0, &self.job.shape), Sizes::new(true));
        match (self.hardware.is_gpu, cuts.len()) {
            (true, 1) => {}
            (true, rank) => {
                let mut rows = indices_of(&self.job.shape) / self.hardware.busy_items;
                // A loop along a transposed read uses more of each cache line that it fetches.
                if let Some(across) =
                    self.level_along_transposed_read().filter(|&level| level < rank - 2)
                {
                    let length = rows.min(cuts[across].extent).clamp(1, MAX_ROWS);
                    (cuts[across].run, rows) = (Some((length, None)), rows / length);
                }
                cuts[rank - 2].run = Some((rows.clamp(1, MAX_ROWS), Some(Hint::Unroll(4))));
            }
            (false, rank) => {
                let mut length = self.run_length(&cuts);
                if let Some(across) = self.level_along_transposed_read() {
                    cuts[across].tile = TRANSPOSED_ROWS;
                    // With fewer rows than a tile, as of a pixel's channels, the read is nearly
                    // contiguous along a run, however long that is.
                    if cuts[across].extent >= TRANSPOSED_ROWS {
                        length = length.min(TRANSPOSED_RUN);
                    }
                } else if rank > 1 {
                    cuts[rank - 2].run = Some(((length / cuts[rank - 1].extent).max(1), None));
                }
                cuts[rank - 1].run = Some((length, None));
            }
        }
        let items: usize = cuts.iter().map(|cut| cut.items().next_multiple_of(cut.tile)).product();
        let axes = cuts.iter().map(|cut| cut.axis(&mut sizes, false)).collect();
        let map = Map { axes, items: sizes.count(items), has_remainder: false };
        let group = self.hardware.group;
        self.general_plan(Strategy::Map(map), sizes, [items.div_ceil(group), group])
    }

    /// The axis along which a transposed read is contiguous, if there is such a read: one that
    /// moves to another row of its input at each step along a row of the output.
    fn level_along_transposed_read(&self) -> Option<Level> {
        let (usage, row) = (Usage::of_effect(self), self.job.shape.len() - 1);
        usage.places.iter().filter(|&&place| usage.depends(place, row)).find_map(|&place| {
            let last = *self.graph.place(place).indices.last()?;
            (0..row).rev().find(|&level| usage.depends(last, level) && !usage.depends(last, row))
        })
    }

    /// The plan, suiting any shapes, in which several work-items share the reduction `value` for
    /// each output index.
    fn general_row(&self, value: NodeId) -> Plan {
        let (usage, mut sizes) = (Usage::inside(self, value), Sizes::new(true));
        let (level, over) = (self.graph.region(value).level, self.job.over(value));
        let room = self.hardware.local_bytes / self.result_bytes(&[value]);
        let group = self.hardware.group.min(power_of_two_below(room));
        let is_along_terms = usage.places.iter().any(|&place| {
            self.graph
                .place(place)
                .indices
                .last()
                .is_some_and(|&last| self.flow.depends(last) >> level != 0)
        });
        let (blocks, parts) = (indices_of(&self.job.shape), self.parts_of(value));
        let wanted = self.hardware.busy_items.div_ceil(blocks).next_power_of_two();
        let members = if is_along_terms { wanted.max(WARP) } else { wanted }
            .min(power_of_two_below(indices_of(&over) / parts / MIN_STEPS))
            .min(group);

        let walk = self.general_walk(
            (level, &over),
            Some(members * parts),
            self.is_pairwise_sum(value),
            &mut sizes,
        );
        let mut walks = self.serial_walks(&[value], &mut sizes);
        walks.push((value, walk));
        let cuts = plain_cuts(0, &self.job.shape);
        let strategy = Strategy::Row(Row {
            values: vec![value],
            loops: Vec::new(),
            axes: cuts.iter().map(|cut| cut.axis(&mut sizes, false)).collect(),
            blocks: sizes.count(blocks),
            team: team(members, group, is_along_terms, &mut sizes),
            rest: None,
            reads_target: Usage::of_effect(self).reads_target,
        });
        let schedule = Schedule { group, style: self.style(false), walks, strategy };
        Plan { schedule, sizes, work_groups: blocks.div_ceil(group / members), interior: None }
    }

    fn general_scatter(&self) -> Plan {
        let (group, mut sizes) = (self.hardware.group, Sizes::new(true));
        let steps = indices_of(&self.job.shape).div_ceil(group);
        let busy = (self.hardware.busy_items / group).min(steps / MIN_STEPS);
        let bounded = steps.div_ceil(self.max_steps(self.work(NodeId(0)..self.graph.end(), &[])));
        let work_groups = busy.max(bounded).min(MAX_PARTS);
        let walk =
            self.general_walk((0, &self.job.shape), Some(work_groups * group), false, &mut sizes);
        self.general_plan(
            Strategy::Scatter(Scatter { walk, bins: None }),
            sizes,
            [work_groups, group],
        )
    }

    /// The plan for a prefix scan that suits any shapes: work-items of one work-group scan each
    /// whole row, however long it is.
    fn general_scan(&self, scan: job::Scan) -> Plan {
        let (shape, mut sizes) = (&self.job.shape, Sizes::new(true));
        let room =
            self.hardware.local_bytes / bytes_of_member(self.graph[scan.value].scalar.size(), 1);
        let group = self.hardware.group.min(power_of_two_below(room));
        let (length, is_along_rows) = (shape[scan.axis], scan.axis + 1 == shape.len());
        let blocks = indices_of(shape) / length;
        let wanted =
            if is_along_rows { group } else { self.hardware.enough_items.div_ceil(blocks) };
        let members = wanted.min(length).next_power_of_two().min(group);
        let cuts = plain_cuts_of(levels_below(shape.len()) & !(1 << scan.axis), shape);
        let strategy = Strategy::Scan(Scan {
            axes: cuts.iter().map(|cut| cut.axis(&mut sizes, false)).collect(),
            blocks: sizes.count(blocks),
            team: team(members, group, is_along_rows, &mut sizes),
            length: sizes.count(length),
            run: 1,
            runs: 1,
            is_exact: true,
            steps_each: sizes.count(length.div_ceil(members)),
            parts: None,
            finds_totals: false,
        });
        self.general_plan(strategy, sizes, [blocks.div_ceil(group / members), group])
    }

    /// A loop that suits any extents, even 0, over the indices of a shape whose index variables
    /// start at `level`. `workers` work-items share the indices, and `None` means that there is
    /// always one.
    pub(super) fn general_walk(
        &self,
        (level, extents): (Level, &[usize]),
        workers: Option<usize>,
        is_compensated: bool,
        sizes: &mut Sizes,
    ) -> Walk {
        let steps = indices_of(extents);
        let radices: Vec<usize> =
            extents.iter().map(|&extent| if steps == 0 { 1 } else { extent }).collect();
        let stretch = Stretch {
            digits: digits(&plain_cuts(level, &radices), sizes),
            steps: sizes.offset(steps, 1),
            steps_each: sizes.count(steps.div_ceil(workers.unwrap_or(1)).max(1)),
            repeat: if is_compensated { Repeat::Compensated(None) } else { Repeat::Loop(None) },
        };
        Walk {
            stretches: vec![stretch],
            workers: sizes.limited(workers.unwrap_or(1), MAX_GROUP * MAX_PARTS),
            dealing: match workers {
                None => Dealing::Alone,
                Some(_) if self.hardware.is_gpu => Dealing::Interleaved,
                Some(_) => Dealing::Runs,
            },
            accumulators: 1,
            shared_factor: None,
        }
    }
}

/// Divides a work-group of `group` work-items into teams of `members`, which may be 1. Each team
/// shares one reduction or scan. `None` if the work-group has only one work-item.
fn team(members: usize, group: usize, are_neighbours: bool, sizes: &mut Sizes) -> Option<Team> {
    (group > 1).then(|| Team {
        members: sizes.limited(members, MAX_GROUP),
        teams: sizes.limited(group / members, MAX_GROUP),
        are_neighbours,
    })
}
