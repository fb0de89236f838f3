//! The plan in which a team of work-items shares the parallel values of some rows.

use super::blocks::Blocks;
use super::cut::{Cut, merge, plain_cuts_of};
use super::hardware::{MAX_GROUP, WARP, power_of_two_below};
use super::planner::{Planner, count_of, varying};
use super::schedule::{Digit, Plan, Repeat, Row, Schedule, Strategy, Team, Walk};
use super::sizes::Sizes;
use super::usage::Usage;
use super::walk::{MAX_PARTS, Route};
use crate::compute::ir::flow::Coordinates;
use crate::compute::ir::operation::NodeId;

/// The fewest loop iterations for each work-item that outweigh the cost of combining its result
/// with those of the others that share the reduction.
const MIN_STEPS: usize = 2;

/// The fewest loop iterations that each work-item must keep when a reduction is split among more
/// work-groups to fill the device.
const MIN_STEPS_OF_PARTS: usize = 16;
/// A reduction is split to fill the device only if it is long enough for this many parts.
const MIN_PARTS: usize = 4;

/// The fewest work-items side by side that still read whole cache lines, in a reduction down
/// columns.
const MIN_COLUMNS: usize = 4;

/// The most loop iterations whose values a work-item keeps in registers from one pass over a row to
/// the next.
const MAX_KEPT_STEPS: usize = 8;
/// The most graph nodes over all the iterations that are unrolled to keep a row in registers.
const MAX_KEPT_NODES: usize = 4096;

/// Reductions that the same work-items compute, and how their terms are shared among
/// work-items.
pub(super) struct Rows {
    pub values: Vec<NodeId>,
    /// The loops that have some of the reductions in their bodies. Each depends on every output
    /// index.
    loops: Vec<NodeId>,
    /// The output axes that the reductions depend on.
    pub own: Coordinates,
    /// The output axes that the reductions do not depend on, along which their results are reused.
    pub rest: Coordinates,
    routes: Vec<Route>,
    /// The positions in `values` of the reductions that decide a team's shape. Each of the others
    /// depends on fewer axes, and is repeated by several teams.
    leading: Vec<usize>,
    /// Whether the reads are contiguous along the reduced axes. If not, they are contiguous along
    /// the last output axis that the reductions depend on.
    is_along_terms: bool,
    /// How many neighbouring results one work-item should compute at once, so that its reads are
    /// wide.
    columns: usize,
    /// The work-items in a work-group.
    group: usize,
    /// The work-items that share one reduction.
    pub members: usize,
}

impl Planner<'_> {
    /// Decides how teams share `values`. There is a team for each result of `main`, which is one of
    /// the values or of the `loops`.
    pub(super) fn rows(&self, main: NodeId, values: Vec<NodeId>, loops: Vec<NodeId>) -> Rows {
        let shape = &self.job.shape;
        let own = self.flow.depends(main) & varying(shape);
        let routes = self.routes_of(&values);
        let is_leading = |&position: &usize| {
            !loops.is_empty() || self.flow.depends(values[position]) & own == own
        };
        let leading: Vec<usize> = (0..values.len()).filter(is_leading).collect();
        let across =
            own.checked_ilog2().filter(|_| !leading.iter().any(|&each| routes[each].is_along_rows));
        let step = across.and_then(|last| Usage::of(self, &values, &[]).widest_step(last as usize));
        let columns = step
            .filter(|_| !self.is_small)
            .map_or(1.0, |step| self.hardware.block_bytes as f64 / step);
        let group = self
            .hardware
            .group
            .min(power_of_two_below(self.hardware.local_bytes / self.result_bytes(&values)));
        let mut rows = Rows {
            values,
            loops,
            own,
            rest: varying(shape) & !own,
            routes,
            leading,
            is_along_terms: step.is_none(),
            columns: power_of_two_below(columns as usize),
            group,
            members: 1,
        };
        rows.members = self.members(&rows);
        if !rows.loops.is_empty() {
            // Teams may leave a loop at different steps, and could then not meet at the same barriers.
            rows.group = rows.members;
        }
        rows
    }

    /// The bytes of local memory that a work-item needs for one partial result of any one of the
    /// reductions in `values`.
    pub(super) fn result_bytes(&self, values: &[NodeId]) -> usize {
        let bytes = |&value: &NodeId| {
            self.graph.result_types(value).iter().map(|scalar| scalar.size().max(4)).sum()
        };
        values.iter().map(bytes).max().expect("there is a value")
    }

    /// How many separate sets of work-items the reductions need, if each set computes
    /// `rows.columns` neighbouring results.
    fn blocks_of(&self, rows: &Rows) -> usize {
        (count_of(&self.job.shape, rows.own) as usize).div_ceil(rows.columns)
    }

    /// How many work-items should share each reduction to keep the device busy.
    fn members(&self, rows: &Rows) -> usize {
        let (blocks, group) = (self.blocks_of(rows), rows.group);
        let wanted = self.hardware.busy_items.div_ceil(blocks).next_power_of_two();
        let steps_of =
            |&each: &usize| rows.routes[each].steps().div_ceil(self.parts_of(rows.values[each]));
        let of_values = rows.leading.iter().map(steps_of);
        let steps = of_values.max().unwrap_or(1).max(
            count_of(&self.job.shape, rows.rest) as usize
                / rows.routes[0].cuts[rows.routes[0].row].block,
        );
        let most = match rows.is_along_terms {
            // A row that is traversed more than once should stay in the registers of its team.
            true if rows.rest != 0 || rows.leading.len() > 1 => group,
            true => wanted.max(WARP),
            false => {
                let side_by_side =
                    |columns: usize| (group / blocks.next_power_of_two().min(columns)).max(1);
                let enough = self.hardware.enough_items.div_ceil(blocks).next_power_of_two();
                let members = side_by_side(WARP).min(wanted);
                if enough <= side_by_side(MIN_COLUMNS) { members.max(enough) } else { members }
            }
        };
        self.choices
            .pick(most.min(power_of_two_below(steps / MIN_STEPS)), &[1, 2, 8, 32, 256])
            .min(group)
    }

    /// Into how many parts the terms of the reduction `rows.values[position]` should be split, each
    /// for a work-group of its own.
    pub(super) fn parts_wanted(&self, rows: &Rows, position: usize) -> usize {
        let (route, items) =
            (&rows.routes[position], self.blocks_of(rows).saturating_mul(rows.members));
        let steps = route.steps() / rows.members;
        let busy = (self.hardware.busy_items / items).min(steps / MIN_STEPS_OF_PARTS);
        let busy = if items < self.hardware.enough_items && steps >= MIN_PARTS * MIN_STEPS_OF_PARTS
        {
            busy
        } else {
            1
        };
        let parts = busy.max(steps.div_ceil(self.max_steps(route.work)));
        self.choices.pick(parts, &[1, 2, 3, 7]).min(route.steps() / 2).clamp(1, MAX_PARTS)
    }

    /// Whether the work-items that share a reduction would then have so many outputs to write that
    /// the reductions should get a launch of their own.
    pub(super) fn has_long_rest(&self, rows: &Rows) -> bool {
        let steps = count_of(&self.job.shape, rows.rest) as usize / rows.group;
        let is_idle = self.blocks_of(rows).saturating_mul(rows.group) < self.hardware.min_items;
        let work = self.work(NodeId(0)..self.graph.end(), &rows.values);
        let is_too_long = self.hardware.loop_limit.is_some() && steps > self.max_steps(work);
        is_too_long || is_idle && !self.is_small && steps > 4 * MIN_PARTS * MIN_STEPS_OF_PARTS
    }

    pub(super) fn row(&self, rows: &Rows) -> Plan {
        let (usage, mut sizes) = (Usage::of_effect(self), Sizes::default());
        let (mut walks, rest) = self.team_walks(rows, &mut sizes);
        walks.extend(self.serial_walks(&rows.values, &mut sizes));
        let plan = |cuts: &[Cut]| {
            let (mut sizes, teams) = (sizes.clone(), rows.group / rows.members);
            let blocks: usize = cuts.iter().map(|cut| cut.blocks).product();
            let team = (rows.members > 1).then(|| Team {
                members: sizes.limited(rows.members, MAX_GROUP),
                teams: sizes.limited(teams, MAX_GROUP),
                are_neighbours: rows.is_along_terms,
            });
            let row = Row {
                values: rows.values.clone(),
                loops: rows.loops.clone(),
                axes: cuts.iter().map(|cut| cut.axis(&mut sizes, false)).collect(),
                blocks: sizes.count(blocks),
                team,
                rest: rest.clone(),
                reads_target: usage.reads_target,
            };
            let schedule = Schedule {
                group: rows.group,
                style: self.style(true),
                walks: walks.clone(),
                strategy: Strategy::Row(row),
            };
            Plan { schedule, sizes, work_groups: blocks.div_ceil(teams), interior: None }
        };
        let cuts = plain_cuts_of(rows.own, &self.job.shape);
        if self.is_small || cuts.is_empty() {
            return plan(&cuts);
        }

        let mut blocks = Blocks::new((self, &usage), merge(&usage, cuts), &walks, &plan);
        if rows.members > 1 {
            blocks.max_lanes = blocks
                .max_lanes
                .min(self.hardware.local_bytes / (self.result_bytes(&rows.values) * rows.group));
        }
        // A team's work-items meet at barriers, so there is no remainder.
        let covered = |cut: Cut, block| cut.covered_by(block, !usage.reads_target);
        blocks.lengthen(blocks.cuts.len() - 1, rows.columns, |cut, block| {
            cut.covered_by(block, false)
        });
        let of_terms = Usage::of(self, &rows.values, &[]);
        let is_shared = |&position: &usize| {
            rows.rest == 0
                && of_terms
                    .places
                    .iter()
                    .any(|&place| !usage.depends(place, blocks.cuts[position].level))
        };
        let sharing: Vec<usize> = (0..blocks.cuts.len()).filter(is_shared).collect();
        blocks.grow(&sharing, (rows.members, 0.0), covered);
        plan(&blocks.cuts)
    }

    /// The loops in which work-items share each reduction of `rows`, and their loop over the output
    /// axes that the reductions do not depend on, if there are any.
    fn team_walks(&self, rows: &Rows, sizes: &mut Sizes) -> (Vec<(NodeId, Walk)>, Option<Walk>) {
        let mut routes: Vec<(Route, usize)> = rows
            .values
            .iter()
            .zip(&rows.routes)
            .map(|(&value, route)| (route.clone(), rows.members * self.parts_of(value)))
            .collect();
        if rows.rest != 0 {
            routes.push((self.route_of_rest(rows), rows.members));
        }
        let nodes = self.work(NodeId(0)..self.graph.end(), &[]).nodes;
        let keeps = self.choices.flag(self.hardware.is_gpu && !self.is_small && routes.len() > 1);
        let mut walks: Vec<Walk> = Vec::new();
        for (route, workers) in &routes {
            let mut walk = self.walk(route, *workers, sizes);
            let steps: usize = route.cuts.iter().map(|cut| cut.blocks).product();
            let kept = steps.div_ceil(*workers).next_power_of_two();
            let lanes: usize = route.cuts.iter().map(|cut| cut.block).product();
            if keeps
                && self.hardware.is_gpu
                && kept <= MAX_KEPT_STEPS
                && kept * lanes * nodes <= MAX_KEPT_NODES
            {
                walk.stretches[0].repeat =
                    Repeat::Unrolled { steps: kept, is_exact: kept * workers == steps };
            }
            // Equal walks use the same sizes, so that the builder sees that their indices are
            // equal.
            let twin = routes
                .iter()
                .position(|other| other.1 == *workers && are_alike(&other.0.cuts, &route.cuts));
            if let Some(twin) = walks.get(twin.expect("a route is like itself")) {
                let (own, first) = (&mut walk.stretches[0], &twin.stretches[0]);
                own.digits = own
                    .digits
                    .iter()
                    .zip(&first.digits)
                    .map(|(own, first)| Digit { level: own.level, ..*first })
                    .collect();
                (own.steps, walk.workers) = (first.steps, twin.workers);
            }
            walks.push(walk);
        }
        let rest = walks.split_off(rows.values.len()).pop();
        (rows.values.iter().copied().zip(walks).collect(), rest)
    }

    /// How to loop over the output axes that the reductions of `rows` do not depend on.
    fn route_of_rest(&self, rows: &Rows) -> Route {
        let usage = Usage::of(self, &self.job.formula.effect.roots(), &rows.values);
        let work = self.work(NodeId(0)..self.graph.end(), &rows.values);
        let plain = plain_cuts_of(rows.rest, &self.job.shape);
        let mut route = self.route(&usage, plain.clone(), work, (!usage.has_regions, false));
        // The same blocks as a value's let a work-item use again what it has read for that value.
        let has_same_axes = |other: &&Route| {
            other.cuts.len() == plain.len()
                && other.cuts.iter().zip(&plain).all(|(a, b)| a.extent == b.extent)
        };
        if let Some(other) =
            rows.routes.iter().rev().find(has_same_axes).filter(|_| !usage.has_regions)
        {
            route.cuts = other
                .cuts
                .iter()
                .zip(&plain)
                .map(|(cut, own)| Cut { level: own.level, ..*cut })
                .collect();
            route.row = other.row;
        }
        route
    }
}

/// Whether two lists of axes have equal sizes and unrolling, whatever their index variables.
fn are_alike(a: &[Cut], b: &[Cut]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| Cut { level: b.level, ..*a } == *b)
}
