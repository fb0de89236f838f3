//! Choosing how many indices of each axis one work-item does at once.
//!
//! A block pays because its lanes share whatever does not depend on the axis: the reads of a
//! stencil or of a matrix product, and finding the work-item's place. How much they share is found
//! by lowering the kernel and counting its statements.

use super::cut::{Cut, lanes};
use super::hardware::halvings;
use super::planner::Planner;
use super::schedule::{Plan, Walk, lanes_of};
use super::usage::Usage;
use crate::compute::ir::operation::NodeId;
use crate::compute::kernel::builder::scopes::NOMINAL_INDICES;
use crate::compute::kernel::cost::Cost;

/// Roughly the most instructions in a kernel that unrolls several indices for each work-item, for a
/// CPU and for a GPU. Past that, builds are slow.
const MAX_SIZE: [f64; 2] = [1536.0, 12288.0];

/// The most graph nodes, counting every unrolled copy, for which code is generated to estimate a
/// kernel's size.
const MAX_LOWERED_NODES: usize = 1 << 15;

const MAX_LANES: usize = 256;

/// The most indices that one work-item unrolls if the expression has loops, for a CPU and for a
/// GPU. Each index keeps its loop state in registers, and a CPU's registers hold whole vectors.
const MAX_LANES_OF_LOOPS: [usize; 2] = [64, 32];

/// The most indices of an axis that are unrolled only so that they share reads and arithmetic: for
/// an expression without loops, and for one with them.
const MAX_SHARING_BLOCK: [usize; 2] = [4, 8];

/// More indices are unrolled only if that cuts the estimated time to less than this fraction.
const REQUIRED_GAIN: f64 = 0.9;

/// The search for a kernel's block sizes: how many indices of each axis one work-item computes in
/// unrolled code.
pub(super) struct Blocks<'a> {
    pub planner: &'a Planner<'a>,
    pub usage: &'a Usage<'a>,
    pub cuts: Vec<Cut>,
    /// Makes the kernel's plan from a choice of unrolling for each axis.
    pub plan: &'a dyn Fn(&[Cut]) -> Plan,
    /// The most indices, over all axes, that one work-item may compute in unrolled code.
    pub max_lanes: usize,
    /// Whether each index reads a row of its own on a CPU, as in a matrix times a vector. A block's
    /// rows must then be far apart, as a prefetcher follows long streams far better than short ones.
    pub streams_rows: bool,
}

impl<'a> Blocks<'a> {
    /// Starts the search for how far to unroll each axis, from `cuts`. `walks` are the kernel's
    /// reduction loops, whose size limits the unrolling.
    pub fn new(
        (planner, usage): (&'a Planner<'a>, &'a Usage<'a>),
        cuts: Vec<Cut>,
        walks: &[(NodeId, Walk)],
        plan: &'a dyn Fn(&[Cut]) -> Plan,
    ) -> Self {
        let nodes_of = |nodes| planner.work(nodes, &[]).nodes;
        let in_walks = walks.iter().map(|(value, walk)| {
            nodes_of(planner.graph.body(*value)) * lanes_of(&walk.stretches[0].digits)
        });
        let nodes = nodes_of(NodeId(0)..planner.graph.end()) + in_walks.sum::<usize>();
        let in_registers = match usage.has_regions {
            true => MAX_LANES_OF_LOOPS[usize::from(planner.hardware.is_gpu)],
            false => MAX_LANES,
        };
        let streams =
            |(value, walk): &(NodeId, Walk)| walk.accumulators > 1 && planner.reads_once(*value);
        let (streams_rows, max_lanes) =
            (walks.iter().any(streams), in_registers.min(MAX_LOWERED_NODES / nodes));
        Self { planner, usage, cuts, plan, max_lanes, streams_rows }
    }

    /// The kernel's cost if the axis at `position` is unrolled as `cut` says, and all the axes
    /// after that change. `None` if that unrolling is not allowed or makes the kernel too large.
    pub fn cost_with(&self, position: usize, cut: Cut) -> Option<(Cost, Vec<Cut>)> {
        let mut cuts = self.cuts.clone();
        cuts[position] = cut;
        // Lanes that disagree on how often a region runs would each run it alone.
        let is_controlling = cut.block > 1 && self.usage.controlling >> cut.level & 1 == 1;
        let has_short_streams = self.streams_rows && cut.block > 1 && !cut.is_spread;
        if is_controlling || has_short_streams || lanes(&cuts) > self.max_lanes.max(1) {
            return None;
        }
        let cost = (self.planner.measure)(&(self.plan)(&cuts));
        let max_size = MAX_SIZE[usize::from(self.planner.hardware.is_gpu)];
        (lanes(&cuts) == 1 || cost.size <= max_size).then_some((cost, cuts))
    }

    /// Unrolls the axis at `position` as `cut` says if the kernel allows, and returns whether it
    /// did.
    pub fn try_replace(&mut self, position: usize, cut: Cut) -> bool {
        self.cost_with(position, cut).map(|(_, cuts)| self.cuts = cuts).is_some()
    }

    /// Unrolls the axis at `position` by the greatest power of two, up to `wanted`, that the kernel
    /// allows. `cut` gives the axis unrolled by a factor, if it can be.
    pub fn lengthen(
        &mut self,
        position: usize,
        wanted: usize,
        cut: impl Fn(Cut, usize) -> Option<Cut>,
    ) {
        let wanted = self.planner.choices.pick(wanted, &[1, 2, 4, 8, 16]);
        let plain = self.cuts[position];
        let mut longer =
            halvings(wanted).filter(|&block| block > 1).filter_map(|block| cut(plain, block));
        longer.any(|longer| self.try_replace(position, longer));
    }

    /// Fully unrolls the short innermost axes, and any short axis that picks a pixel's channel.
    /// Returns the position of the innermost axis that is left, which runs along rows.
    pub fn unroll_short_axes(&mut self) -> usize {
        let mut row = self.cuts.len() - 1;
        while row > 0 && self.cuts[row].is_short() && self.try_replace(row, self.cuts[row].whole())
        {
            row -= 1;
        }
        for position in 0..row {
            let cut = self.cuts[position];
            if cut.is_short() && self.usage.chooses_channels(cut.level) {
                self.try_replace(position, cut.whole());
            }
        }
        row
    }

    /// Unrolls the axes at `positions` further for as long as the estimated time falls. `cut` gives
    /// an axis unrolled by a factor, if it can be. `workers` work-items share each unrolled block
    /// of indices, and no index takes less time than `floor`.
    pub fn grow(
        &mut self,
        positions: &[usize],
        (workers, floor): (usize, f64),
        cut: impl Fn(Cut, usize) -> Option<Cut>,
    ) {
        let mut open = Vec::new();
        for &position in
            positions.iter().filter(|&&position| !self.cuts[position].is_whole).collect::<Vec<_>>()
        {
            match self.planner.choices.departure(&[1, 2, 3, 4, 8]) {
                Some(block) => {
                    _ = cut(self.cuts[position], block).map(|cut| self.try_replace(position, cut))
                }
                None => open.push(position),
            }
        }
        let longest = MAX_SHARING_BLOCK[usize::from(self.usage.has_regions)];
        while !open.is_empty() {
            let now =
                self.time_per_index((self.planner.measure)(&(self.plan)(&self.cuts)), &self.cuts);
            let candidates =
                open.iter().filter(|_| REQUIRED_GAIN * now > floor).filter_map(|&position| {
                    let longer = match self.cuts[position] {
                        own if own.is_whole || own.block >= longest => return None,
                        own if own.is_short() => own.whole(),
                        own => cut(own, own.extent.min(2 * own.block))?,
                    };
                    let others = self.cuts.iter().filter(|other| other.level != longer.level);
                    let items = others
                        .chain([&longer])
                        .fold(workers, |items, cut| items.saturating_mul(cut.items()));
                    let (cost, cuts) = (items >= self.planner.hardware.min_items)
                        .then(|| self.cost_with(position, longer))??;
                    Some((self.time_per_index(cost, &cuts).max(floor), cuts))
                });
            // Among equal times the innermost axis wins, as its lanes are nearest in memory.
            match candidates.rev().min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((time, cuts)) if time < REQUIRED_GAIN * now => self.cuts = cuts,
                _ => return,
            }
        }
    }

    /// Roughly the instructions for one index, given the `cost` of the kernel whose axes are
    /// unrolled as `cuts` says.
    pub fn time_per_index(&self, cost: Cost, cuts: &[Cut]) -> f64 {
        let blocks = if cuts.iter().any(|cut| cut.run.is_some()) { NOMINAL_INDICES } else { 1.0 };
        let in_blocks = cost.time / blocks / lanes(cuts) as f64;
        let repeats: f64 =
            cuts.iter().map(|cut| 1.0 + cut.overlap() as f64 / cut.extent as f64).product();
        let share: f64 = cuts.iter().map(|cut| 1.0 - cut.remainder_share()).product();
        // Indices of the remainder share no work, and hold up the work-items beside them.
        let alone = 2.0 * self.planner.work(NodeId(0)..self.planner.graph.end(), &[]).time;
        share * repeats * in_blocks + (1.0 - share) * alone.min(cost.time / blocks)
    }
}
