//! The plan for going through the terms of a parallel value, or the indices of a scatter.
//!
//! Whatever fixes the order of a float sum is decided from shapes alone, never from strides,
//! alignment or earlier calls.

use super::cut::{Cut, digits, lanes, merge, plain_cuts, without_units};
use super::hardware::{MAX_GROUP, halvings};
use super::planner::{MAX_VECTOR_LANES, Planner, varying};
use super::schedule::{Dealing, PLAIN_STEPS, Repeat, SharedFactor, Stretch, Walk};
use super::sizes::Sizes;
use super::usage::Usage;
use super::work::Work;
use crate::compute::ir::flow::needed_by;
use crate::compute::ir::operation::{Binary, Level, NodeId, Operation};
use crate::compute::ir::region::Combine;
use crate::compute::kernel::statement::Hint;

/// The most work-groups that share the loop of one reduction or scatter.
pub(super) const MAX_PARTS: usize = 1 << 14;

/// The most terms of a reduction, or indices of a scatter, that one loop iteration unrolls.
const MAX_LANES: usize = 64;
/// The most graph nodes over all the terms that one loop iteration unrolls.
const MAX_NODES: usize = 1024;

/// How many times `Hardware::block_bytes` the unrolled terms may span in any array. With more, a
/// GPU's neighbouring work-items share few cache lines of, say, the floats that multiply 4-bit weights.
const MAX_SPAN: f64 = 4.0;

/// Roughly the most instructions in a step that is worth unrolling. A GPU then has several steps'
/// reads under way at once.
const LIGHT_STEP: f64 = 128.0;

/// The fewest terms for which a reduction's loop does several in each iteration, in unrolled code.
const MIN_BLOCKED_TERMS: usize = 32;

/// The index space of a reduction or scatter, cut into unrolled blocks but not yet divided among
/// work-items. Only the axis at `row` can have leftover indices.
#[derive(Clone, Debug)]
pub(super) struct Route {
    pub cuts: Vec<Cut>,
    pub row: usize,
    /// The estimated cost of the loop's body at one index.
    pub work: Work,
    /// Whether some read is contiguous along the loop's innermost axes.
    pub is_along_rows: bool,
    /// Whether some read goes down a column of its array, as in a vector times a matrix.
    is_down_columns: bool,
    /// Whether the terms make a float sum that is to be as accurate as a pairwise one.
    is_compensated: bool,
    shared_factor: Option<SharedFactor>,
}

impl Route {
    pub fn steps(&self) -> usize {
        self.cuts.iter().map(Cut::items).product()
    }
}

impl Planner<'_> {
    /// Plans the loop of each reduction that one work-item computes alone: all but the `shared`
    /// ones.
    pub(super) fn serial_walks(&self, shared: &[NodeId], sizes: &mut Sizes) -> Vec<(NodeId, Walk)> {
        let serial =
            self.graph.all().filter(|&node| self.is_value(node) && !shared.contains(&node));
        let walk = |value| match self.is_general {
            true => {
                let shape = (self.graph.region(value).level, &self.job.over(value)[..]);
                (value, self.general_walk(shape, None, self.is_pairwise_sum(value), sizes))
            }
            false => (value, self.walk(&self.route_of(value), self.parts_of(value), sizes)),
        };
        serial.map(walk).collect()
    }

    /// How many partial reductions the reduction `value` is split into: the extent of the kernel's
    /// first axis if it is split, and else 1.
    pub(super) fn parts_of(&self, value: NodeId) -> usize {
        if self.graph.parallel(value).is_partial { self.job.shape[0] } else { 1 }
    }

    /// Whether the reduction `value` has a read that no two output indices share, like the read of
    /// the matrix in a matrix-vector product.
    pub(super) fn reads_once(&self, value: NodeId) -> bool {
        let all = varying(&self.job.shape);
        Usage::inside(self, value).places.iter().any(|&place| self.flow.depends(place) & all == all)
    }

    /// How to loop over the terms of the reduction `value`. This depends on nothing outside the
    /// reduction, so two launches that both compute it get the same result.
    pub(super) fn route_of(&self, value: NodeId) -> Route {
        self.route_of_value(value, self.is_pairwise_sum(value))
    }

    /// How to loop over the terms of each of `values`, reductions that the same work-items share.
    /// They decide the number of work-items together, so if one is a float sum, whose order must
    /// not depend on layout, all of them ignore layout.
    pub(super) fn routes_of(&self, values: &[NodeId]) -> Vec<Route> {
        let is_ordered = values.iter().any(|&value| self.is_pairwise_sum(value));
        values.iter().map(|&value| self.route_of_value(value, is_ordered)).collect()
    }

    /// Whether the reduction `value` is a sum of floats that is to be as accurate as a pairwise
    /// one.
    pub(super) fn is_pairwise_sum(&self, value: NodeId) -> bool {
        self.graph.result_types(value)[0].is_float()
            && self.graph.parallel(value).combine == Combine::Numbers(Binary::Add)
    }

    fn route_of_value(&self, value: NodeId, is_ordered: bool) -> Route {
        let (region, over) = (self.graph.region(value), self.job.over(value));
        let (combine, sum) =
            (self.graph.parallel(value).combine, self.graph.result_types(value)[0]);
        let usage = Usage::inside(self, value);
        let work = self.work(self.graph.body(value), &[]);

        let has_blocks = over.iter().product::<usize>() >= MIN_BLOCKED_TERMS && !usage.has_regions;
        let cuts = plain_cuts(region.level, &over);
        let mut route = self.route(&usage, cuts, work, (has_blocks, is_ordered));
        route.is_compensated = self.is_pairwise_sum(value);
        if matches!(combine, Combine::Dot(_)) && sum.is_float() {
            route.shared_factor = self.shared_factor(&region.yields, &route);
        }
        route
    }

    /// Decides how to loop over the axes `cuts`, unrolling them if `has_blocks`. If `is_ordered`,
    /// the order of the indices does not depend on the arrays' layouts.
    pub(super) fn route(
        &self,
        usage: &Usage<'_>,
        mut cuts: Vec<Cut>,
        work: Work,
        (has_blocks, is_ordered): (bool, bool),
    ) -> Route {
        let mut row = cuts.len() - 1;
        if has_blocks {
            cuts = without_units(cuts);
            if !is_ordered {
                cuts = merge(usage, cuts);
            }
            let max_lanes = MAX_LANES.min(MAX_NODES / work.nodes.max(1));
            row = cuts.len() - 1;
            while row > 0 && cuts[row].is_short() && lanes(&cuts) * cuts[row].extent <= max_lanes {
                cuts[row] = cuts[row].whole();
                row -= 1;
            }
            let (plain, room) = (cuts[row], max_lanes / lanes(&cuts));
            let block_bytes = self.hardware.block_bytes as f64;
            let steps = usage.streamed_step(plain.level).zip(usage.widest_step(plain.level));
            let wanted = steps
                .map_or(1.0, |(streamed, widest)| block_bytes / streamed.max(widest / MAX_SPAN));
            let wanted = self.choices.pick(wanted as usize, &[1, 2, 4, 8, 16]);
            let mut blocked = halvings(wanted.min(room))
                .filter_map(|block| plain.in_blocks(block, 0..plain.extent));
            cuts[row] = blocked
                .find(|cut| cut.remainder_share() <= self.hardware.max_remainder)
                .unwrap_or(plain);
            cuts = merge(usage, cuts);
            row = cuts
                .iter()
                .position(|cut| cut.level == plain.level)
                .expect("the row takes in others");
        }
        let is_along_rows = cuts[row..].iter().any(|cut| usage.widest_step(cut.level).is_some());
        let is_down_columns = usage.goes_down_columns(cuts[row].level);
        let (is_compensated, shared_factor) = (false, None);
        Route { cuts, row, work, is_along_rows, is_down_columns, is_compensated, shared_factor }
    }

    /// Makes the loops in which `workers` work-items share the iterations of `route`.
    pub(super) fn walk(&self, route: &Route, workers: usize, sizes: &mut Sizes) -> Walk {
        let (row, is_gpu) = (route.cuts[route.row], self.hardware.is_gpu);
        let mut stretches = vec![route.cuts.clone()];
        if row.remainder() > 0 {
            let mut remainder = route.cuts.clone();
            remainder[route.row] = Cut {
                lead: row.extent - row.remainder(),
                ..Cut::plain(row.level, row.remainder())
            };
            stretches.push(remainder);
        }
        let stretch = |cuts: &Vec<Cut>| {
            let steps: usize = cuts.iter().map(|cut| cut.blocks).product();
            let steps_each = steps.div_ceil(workers);
            let is_light = is_gpu && route.work.time * lanes(cuts) as f64 <= LIGHT_STEP;
            let repeat = match route.is_compensated && steps_each > PLAIN_STEPS {
                true => Repeat::Compensated(is_light.then_some(Hint::Unroll(4))),
                false => Repeat::Loop(is_light.then_some(Hint::Unroll(8))),
            };
            Stretch {
                digits: digits(cuts, sizes),
                steps: sizes.count(steps),
                steps_each: sizes.count(steps_each),
                repeat,
            }
        };
        Walk {
            stretches: stretches.iter().map(stretch).collect(),
            workers: sizes.limited(workers, MAX_GROUP * MAX_PARTS),
            dealing: match workers {
                1 => Dealing::Alone,
                _ if is_gpu => Dealing::Interleaved,
                _ => Dealing::Runs,
            },
            accumulators: self.accumulators(route),
            shared_factor: route.shared_factor,
        }
    }

    /// How many partial results a work-item keeps. On a CPU they are the lanes of a vector, unless
    /// its lanes are better spent on the results of neighbouring columns.
    fn accumulators(&self, route: &Route) -> usize {
        match self.hardware.is_gpu || route.is_down_columns {
            true => 1,
            false => lanes(&route.cuts).min(MAX_VECTOR_LANES),
        }
    }

    /// Finds a scale in one of a dot product's factors that is constant over neighbouring unrolled
    /// terms, and so can be taken out of their sum.
    fn shared_factor(&self, factors: &[NodeId], route: &Route) -> Option<SharedFactor> {
        let row = route.cuts[route.row];
        let splits = [[factors[0], factors[1]], [factors[1], factors[0]]].into_iter().flat_map(
            |[own, other]| {
                let sides = match self.graph[own].operation {
                    Operation::Binary(Binary::Mul, a, b) => vec![(a, b), (b, a)],
                    _ => Vec::new(),
                };
                sides.into_iter().map(move |(scale, rest)| SharedFactor {
                    scale,
                    rest,
                    other,
                    run: self.constant_run(scale, row.level).min(row.block),
                })
            },
        );
        splits
            .filter(|split| lanes(&route.cuts) == row.block && split.run > self.accumulators(route))
            .max_by_key(|split| split.run)
    }

    /// A power of two such that `node` is constant over each aligned run of that many values of the
    /// index variable `level`, because it uses the variable only through quotients.
    fn constant_run(&self, node: NodeId, level: Level) -> usize {
        let (is_needed, mut run) = (needed_by(self.graph, &[node], |_| true), MAX_LANES);
        let is_coordinate =
            |node: NodeId| self.graph[node].operation == Operation::Coordinate(level as u32);
        let constant = |node: NodeId| self.proof.range(node)?.only_value();
        for user in self.graph.all().filter(|user| is_needed[user.index()]) {
            let (operation, mut uses_coordinate) = (self.graph[user].operation, false);
            self.graph.visit_uses(operation, |used| uses_coordinate |= is_coordinate(used));
            let exponent = match operation {
                Operation::Region(_) => Some(0),
                _ if !uses_coordinate => continue,
                Operation::Binary(Binary::Div, a, b) if is_coordinate(a) => {
                    constant(b).filter(|&divisor| divisor > 0).map(i128::trailing_zeros)
                }
                Operation::Binary(Binary::Shr, a, b) if is_coordinate(a) => {
                    constant(b).map(|bits| bits as u32 % 64)
                }
                _ => Some(0),
            };
            run = run.min(1 << exponent.unwrap_or(0).min(16));
        }
        run
    }
}
