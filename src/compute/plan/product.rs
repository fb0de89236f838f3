//! Finding the products in a job, and the plan that computes one in tiles.

use super::cut::{Cut, digits, merge, plain_cuts, plain_cuts_of, without_units};
use super::hardware::{WARP, halvings};
use super::planner::{MAX_VECTOR_LANES, Planner, count_of, varying};
use super::schedule::{Engine, Plan, Product, Schedule, Side, Strategy, Terms};
use super::sizes::Sizes;
use super::tiling::{self, Problem, Tiling};
use super::usage::Usage;
use crate::compute::ir::flow::{Coordinates, needed_by};
use crate::compute::ir::operand::WIDEST_ACCESS;
use crate::compute::ir::operation::{Binary, NodeId, Operation};
use crate::compute::ir::region::{Combine, RegionKind};
use crate::element::DataType;

/// The fewest rows, and the fewest columns, for which a tiled matrix product is worthwhile.
const MIN_SIDE: usize = 12;
/// The least inner dimension (K) for which a tiled matrix product is worthwhile.
const MIN_DEPTH: usize = 8;

/// The most graph nodes that may compute one factor of a tiled matrix product. A work-item has
/// dozens of copies of them.
const MAX_FACTOR_NODES: usize = 128;
/// The most graph nodes in the epilogue of a tiled matrix product. A work-item has dozens of copies
/// of them.
const MAX_FOLLOWING_NODES: usize = 128;

/// The numbers of parts that a matrix product's inner dimension may be split into (split-K).
const PARTS: [usize; 14] = [1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 24, 32, 48, 64];

/// A sum of products that has the form of a matrix product: each of its two factors uses index
/// variables that the other does not.
pub(super) struct Contraction {
    pub value: NodeId,
    terms: Terms,
    /// The nodes of the left and the right factor.
    factors: [NodeId; 2],
    /// The index variables that only the left factor uses (the rows), and only the right (the
    /// columns).
    sides: [Coordinates; 2],
    depth: Vec<Cut>,
    /// How many parts the inner dimension is split into (split-K), if the kernel's first axis runs
    /// over such parts.
    parts: Option<usize>,
    problem: Problem,
}

impl Planner<'_> {
    /// Recognizes the top-level loop or reduction at `value` as a matrix product. `None` unless it
    /// has one result for each output index, and tiling suits it.
    pub(super) fn contraction(&self, value: NodeId) -> Option<Contraction> {
        let (graph, shape) = (self.graph, &self.job.shape);
        let (terms, mut factors, extents) = self.factors_of(value)?;
        let parts = graph
            .region(value)
            .as_parallel()
            .filter(|parallel| parallel.is_partial)
            .map(|_| shape[0]);
        let uses = factors.map(|factor| self.flow.depends(factor) & varying(shape));
        let mut sides = [uses[0] & !uses[1], uses[1] & !uses[0]];
        // The columns have the coordinate that is nearest to running along the target's rows.
        if sides[0] > sides[1] {
            sides.reverse();
            factors.reverse();
        }
        let sum = match terms {
            Terms::Dot(factor) => Combine::sum_of_products(factor),
            Terms::InOrder(first) => graph[first].scalar,
        };
        let matrix_bytes = match terms {
            Terms::Dot(factor @ (DataType::F16 | DataType::Bf16 | DataType::I8 | DataType::U8)) => {
                factor.c_size()
            }
            _ => None,
        };
        let depth = without_units(plain_cuts(graph.region(value).level, &extents));
        let problem = Problem {
            counts: sides.map(|side| count_of(shape, side) as usize),
            depth: extents.iter().product(),
            batch: count_of(shape, uses[0] & uses[1]) as usize,
            sum_bytes: sum.size(),
            matrix_bytes: matrix_bytes.filter(|_| self.hardware.has_ptx),
            staging: factors.map(|factor| self.nodes_of(factor) as f64),
        };
        let is_worth_tiles = !self.is_small
            && problem.counts.iter().all(|&count| count >= MIN_SIDE)
            && problem.depth >= MIN_DEPTH;
        let is_possible = (uses[0] | uses[1] | Coordinates::from(parts.is_some()))
            == varying(shape)
            && sides[0] != 0
            && sum.size() >= 4
            && problem.staging.iter().all(|&nodes| nodes <= MAX_FACTOR_NODES as f64)
            && self.hardware.loop_limit.is_none()
            && !Usage::of(self, &factors, &[]).reads_target;
        let contraction = Contraction { value, terms, factors, sides, depth, parts, problem };
        (is_possible
            && !self.tilings(&contraction, &[1]).is_empty()
            && self.choices.flag(is_worth_tiles))
        .then_some(contraction)
    }

    /// Whether the code that follows a product (its epilogue) is short enough to be unrolled for
    /// each of a work-item's results.
    pub(super) fn can_follow(&self, product: &Contraction) -> bool {
        let following = self.work(NodeId(0)..self.graph.end(), &[product.value]);
        following.nodes <= MAX_FOLLOWING_NODES && following.loop_steps == 0.0
    }

    /// If the loop or reduction at `value` adds up products, returns whether it must add them in
    /// order, their two factors, and the shape that it sums over.
    fn factors_of(&self, value: NodeId) -> Option<(Terms, [NodeId; 2], Vec<usize>)> {
        let (graph, region) = (self.graph, self.graph.as_region(value)?);
        let binary = |node: NodeId, wanted| match graph[node].operation {
            Operation::Binary(operation, a, b) if operation == wanted => Some([a, b]),
            _ => None,
        };
        match region.kind {
            RegionKind::Parallel(parallel) => {
                let Combine::Dot(factor) = parallel.combine else { return None };
                Some((
                    Terms::Dot(factor),
                    [region.yields[0], region.yields[1]],
                    self.job.over(value).to_vec(),
                ))
            }
            RegionKind::Loop { start, end, ref initial, go_on: None } => {
                let (&[first], state) =
                    (&initial[..], Operation::Carried { region: value, slot: 0 })
                else {
                    return None;
                };
                let [so_far, term] = binary(region.yields[0], Binary::Add)?;
                let factors = binary(term, Binary::Mul)?;
                let is_needed = needed_by(graph, &factors, |_| true);
                let uses_state = graph
                    .all()
                    .any(|node| is_needed[node.index()] && graph[node].operation == state);
                let [start, end] = [start, end]
                    .map(|bound| self.proof.range(bound).and_then(|range| range.only_value()));
                let is_sum = graph[so_far].operation == state
                    && !uses_state
                    && graph.check_of(term).is_none()
                    && graph.check_of(region.yields[0]).is_none()
                    && self.flow.depends(first) == 0;
                let count =
                    usize::try_from(end?).ok().filter(|count| (1..1 << 31).contains(count))?;
                (is_sum && start == Some(0)).then(|| (Terms::InOrder(first), factors, vec![count]))
            }
            _ => None,
        }
    }

    /// How many graph nodes it takes to compute a matrix product's factor, not counting constants
    /// and index variables.
    fn nodes_of(&self, factor: NodeId) -> usize {
        let is_needed = needed_by(self.graph, &[factor], |_| true);
        self.graph
            .all()
            .filter(|&node| {
                is_needed[node.index()]
                    && self.flow.depends(node) != 0
                    && !matches!(self.graph[node].operation, Operation::Coordinate(_))
            })
            .count()
    }

    /// The tilings of a matrix product that the hardware has room for, best first, each with the
    /// best of the split-K counts in `parts`.
    fn tilings(&self, product: &Contraction, parts: &[usize]) -> Vec<(Tiling, usize)> {
        match self.hardware.is_gpu {
            true => tiling::for_gpu(&product.problem, parts, &self.hardware),
            false => Vec::from_iter(
                tiling::for_cpu(&product.problem, &self.hardware).map(|tiling| (tiling, 1)),
            ),
        }
    }

    /// Into how many parts a matrix product's inner dimension should be split (split-K), each for
    /// work-groups of its own.
    pub(super) fn depth_parts(&self, product: &Contraction) -> usize {
        if product.parts.is_some() || matches!(product.terms, Terms::InOrder(_)) {
            return 1;
        }
        self.choices
            .pick(self.tilings(product, &PARTS)[0].1, &PARTS)
            .min(product.problem.depth / 2)
            .max(1)
    }

    pub(super) fn product(&self, product: &Contraction) -> Plan {
        let (problem, parts, mut sizes) =
            (product.problem, product.parts.unwrap_or(1), Sizes::default());
        let tilings = self.tilings(product, &[parts]);
        let (tiling, _) = self.choices.pick(tilings[0], &tilings);
        let Tiling { each, step, .. } = tiling;
        let (used, group) = match self.hardware.is_gpu {
            true => (tiling.tile, tiling.group()),
            false => (tiling::balanced(&problem, &tiling, &self.hardware), 1),
        };
        let engine = match (self.hardware.is_gpu, tiling.uses_matrix_units) {
            (true, true) => Engine::MatrixUnits { each },
            (true, false) => Engine::Registers { each },
            (false, _) => Engine::Vectors {
                each,
                used: [0, 1].map(|side| sizes.multiple(used[side], each[side], tiling.tile[side])),
            },
        };
        let following = Usage::of(self, &self.job.formula.effect.roots(), &[product.value]);
        let sides = [0, 1].map(|side| {
            let (count, tile) = (problem.counts[side], tiling.tile[side]);
            let (cuts, is_depth_fast, fast_items) = self.factor_cuts(product, side, &tiling, group);
            let longest_run = match engine {
                _ if side == 0 => 1,
                Engine::Registers { .. } => each[side].min(4),
                Engine::MatrixUnits { .. } => 2,
                Engine::Vectors { .. } => each[side].min(MAX_VECTOR_LANES),
            };
            let of_results = in_runs(
                merge(&following, plain_cuts_of(product.sides[side], &self.job.shape)),
                longest_run,
            );
            Side {
                factor: product.factors[side],
                count: sizes.count(count),
                tile,
                tiles: sizes.count(count.div_ceil(used[side])),
                is_exact: self.hardware.is_gpu && count.is_multiple_of(tile),
                digits: cuts.map(|cuts| digits(&cuts, &mut sizes)),
                is_depth_fast,
                fast_items,
                result_digits: digits(&of_results, &mut sizes),
            }
        });
        let batch = plain_cuts_of(
            varying(&self.job.shape) & !(product.sides[0] | product.sides[1]),
            &self.job.shape,
        );
        let steps = problem.depth.div_ceil(step);
        let strategy = Strategy::Product(Box::new(Product {
            value: product.value,
            terms: product.terms,
            batch: digits(&batch, &mut sizes),
            sides,
            depth: sizes.count(problem.depth),
            step,
            steps: sizes.count(steps),
            steps_each: sizes.count(steps.div_ceil(parts)),
            is_partial: product.parts.is_some(),
            is_depth_exact: self.hardware.is_gpu && problem.depth.is_multiple_of(step),
            engine,
            reads_target: following.reads_target,
        }));
        let tiles: usize = (0..2).map(|side| problem.counts[side].div_ceil(used[side])).product();
        let walks = self.serial_walks(&[product.value], &mut sizes);
        let schedule = Schedule { group, style: self.style(true), walks, strategy };
        Plan { schedule, sizes, work_groups: tiles * problem.batch * parts, interior: None }
    }

    /// Decides how one factor of a matrix product is loaded. Returns its axes along the rows or
    /// columns and along the inner dimension, whether it is contiguous along the inner dimension,
    /// and how many work-items read side by side.
    fn factor_cuts(
        &self,
        product: &Contraction,
        side: usize,
        tiling: &Tiling,
        group: usize,
    ) -> ([Vec<Cut>; 2], bool, usize) {
        let usage = Usage::of(self, &[product.factors[side]], &[]);
        let cuts = [plain_cuts_of(product.sides[side], &self.job.shape), product.depth.clone()]
            .map(|cuts| merge(&usage, cuts));
        let last = cuts.each_ref().map(|cuts| cuts[cuts.len() - 1]);
        let steps = last.map(|cut| usage.streamed_step(cut.level));
        // A convolution's input follows both, but its depth has rows of only a few terms.
        let is_depth_fast = self.choices.flag(match steps {
            [Some(_), Some(_)] => last[1].extent >= last[0].extent.min(tiling.step),
            [along_side, _] => along_side.is_none(),
        });
        let (fast, lengths) = (usize::from(is_depth_fast), [tiling.tile[side], tiling.step]);
        let bytes = tiling.element_bytes(&product.problem);

        let mut runs = [1, 1];
        // A run whose elements each have a border to test cannot be one load.
        let has_border = |&place: &NodeId| {
            let place = self.graph.place(place);
            place.edge.is_some()
                && place.indices.iter().any(|&index| self.is_moved(index, last[fast]))
        };
        if let Some(step) = steps[fast].filter(|_| !usage.places.iter().any(has_border)) {
            runs[fast] = match self.hardware.is_gpu {
                true => ((WIDEST_ACCESS as f64 / step) as usize).min(WIDEST_ACCESS),
                false => MAX_VECTOR_LANES.min(if is_depth_fast {
                    tiling.step
                } else {
                    tiling.each[side]
                }),
            };
        }
        if bytes == 1 && !is_depth_fast {
            // The matrix units take bytes only with their depth along the rows of local memory.
            runs = [runs[0].min(4), 4];
        }
        for which in [1 - fast, fast] {
            let room =
                lengths[0] * lengths[1] / group / if which == fast { runs[1 - fast] } else { 1 };
            runs[which] = longest_run(last[which], runs[which].min(lengths[which]).min(room));
        }
        let slots = [0, 1].map(|which| lengths[which] / runs[which]);
        // With no runs, fewer work-items side by side leave each fewer positions to work out.
        let preferred = if runs[fast] == 1 { WARP / 2 } else { WARP };
        let fast_items = self
            .choices
            .pick(preferred, &[4, 8, 16, 32])
            .max(group / slots[1 - fast])
            .min(slots[fast])
            .min(group);
        let [along_side, along_depth] = cuts;
        ([in_runs(along_side, runs[0]), in_runs(along_depth, runs[1])], is_depth_fast, fast_items)
    }

    /// Whether `index` is computed from the index variable of the axis `cut`, as `x + 1` is, and is
    /// not just that variable.
    fn is_moved(&self, index: NodeId, cut: Cut) -> bool {
        self.flow.depends(index) >> cut.level & 1 == 1
            && !matches!(self.graph[index].operation, Operation::Coordinate(_))
    }
}

/// The greatest power of two, up to `most`, that divides an axis's extent.
fn longest_run(cut: Cut, most: usize) -> usize {
    halvings(most).find(|&run| cut.extent.is_multiple_of(run)).unwrap_or(1)
}

/// Unrolls the last axis of `cuts` by the greatest power of two, up to `most`, that divides it.
fn in_runs(mut cuts: Vec<Cut>, most: usize) -> Vec<Cut> {
    let last = cuts.last_mut().expect("a side has an axis");
    *last = last.covered_by(longest_run(*last, most), false).expect("the runs fill the axis");
    cuts
}
