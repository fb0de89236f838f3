//! Loops and branches, which the lanes of a block run together.

use super::block::{Dimensions, PerLane};
use super::lowering::Lowering;
use crate::compute::bounds::range::Range;
use crate::compute::ir::graph::between;
use crate::compute::ir::operation::{Binary, NodeId};
use crate::compute::ir::region::RegionKind;
use crate::compute::ir::scalar::Scalar;
use crate::compute::kernel::builder::value::Value;
use crate::compute::kernel::builder::vector::Variables;
use crate::compute::kernel::statement::Statement;

/// The most expression nodes that a loop's body may have once it is unrolled.
const UNROLLED_NODES: usize = 2048;
/// The most steps of a loop that are unrolled into one.
const MAX_UNROLLED_STEPS: usize = 16;

impl Lowering<'_> {
    /// Emits the loop, branch or reduction `node`, and returns its results. The code of the outer
    /// values that it uses must have been emitted.
    pub(super) fn region(&mut self, node: NodeId) -> Vec<PerLane> {
        let dimensions = self.dimensions_of_region(node);
        let controlling = self.block.dimensions_of(self.flow.controlling(self.graph, node));
        if controlling != 0 {
            return self.lane_by_lane(node, dimensions, controlling.ilog2() as usize);
        }
        let results = match self.graph.region(node).kind {
            RegionKind::Loop { .. } => self.run_loop(node, dimensions),
            RegionKind::Branch { condition, .. } => self.run_branch(node, dimensions, condition),
            RegionKind::Parallel(_) => self.parallel_value(node, dimensions),
        };
        results.into_iter().map(|values| self.block.per_lane(dimensions, values)).collect()
    }

    /// The unrolled dimensions along which the results of the loop, branch or reduction `node` may
    /// differ.
    pub(super) fn dimensions_of_region(&self, node: NodeId) -> Dimensions {
        let captured = self
            .flow
            .captures(self.graph, node)
            .iter()
            .map(|&each| self.block.slots(each)[0].dimensions());
        captured.fold(self.block.dimensions_of(self.flow.depends(node)), |all, own| all | own)
    }

    /// Emits the loop, branch or reduction `node` separately for each position along the unrolled
    /// dimension `apart`, because its control flow differs along that dimension.
    fn lane_by_lane(&mut self, node: NodeId, dimensions: Dimensions, apart: usize) -> Vec<PerLane> {
        let positions = 0..self.block.length(apart);
        let one_position = |position| {
            let all = self.block.activate(apart, position..position + 1);
            let results = self.scoped(|this| this.region(node));
            self.block.activate(apart, all);
            results
        };
        let results: Vec<Vec<PerLane>> = positions.map(one_position).collect();
        let lanes = self.block.lanes(dimensions);
        let slot = |slot: usize| {
            lanes.iter().map(|lane| results[usize::from(lane[apart])][slot].at(lane)).collect()
        };
        (0..results[0].len()).map(|each| self.block.per_lane(dimensions, slot(each))).collect()
    }

    fn run_loop(&mut self, node: NodeId, dimensions: Dimensions) -> Vec<Vec<Value>> {
        let region = self.graph.region(node);
        let RegionKind::Loop { start, end, ref initial, go_on } = region.kind else {
            unreachable!("it is a loop")
        };
        let lanes = self.block.lanes(dimensions);
        let first = |&first| self.code.variables("state", &self.block.values(first, &lanes));
        let state: Vec<Variables> = initial.iter().map(first).collect();
        let bounds = [start, end].map(|bound| self.block.value(bound, &lanes[0]));
        let outputs: Vec<NodeId> = region.outputs().collect();
        for ([start, end], steps) in self.stretches_of_loop(node, bounds, lanes.len()) {
            let Some(range) = Range::counting(start.range(), end.range()) else { continue };
            let first = self.code.open_loop([start, end, Value::index(steps)], None);
            let mut values: Vec<Vec<Value>> =
                state.iter().map(|state| self.code.get(state)).collect();
            let mut goes_on = Value::truth(true);
            for counter in
                first.within(Range { high: range.high - (steps as i128 - 1), ..range }).run(steps)
            {
                values = self.scoped(|this| {
                    this.block.bind_along(region.level, 0, vec![counter]);
                    let carried =
                        values.iter().map(|values| this.block.per_lane(dimensions, values.clone()));
                    this.block.define(node, carried.collect());
                    this.evaluate(&outputs);
                    goes_on = go_on.map_or(goes_on, |go_on| this.block.value(go_on, &lanes[0]));
                    region.yields.iter().map(|&next| this.block.values(next, &lanes)).collect()
                });
            }
            self.code.set_all(state.iter().zip(&values));
            let goes_on = self.agreed(node, goes_on);
            self.code.unless(goes_on, Statement::Break);
            self.code.close();
        }
        state.iter().map(|state| self.code.get(state)).collect()
    }

    /// Splits a loop into an unrolled loop and one for the leftover steps, or leaves it whole.
    /// Returns the bounds of each, with how many steps it takes at a time.
    ///
    /// A GPU gets several steps of a short loop at once, so that their reads are wide and are under
    /// way together. Its compiler does worse when it is asked to unroll.
    fn stretches_of_loop(
        &mut self,
        node: NodeId,
        [start, end]: [Value; 2],
        lanes: usize,
    ) -> Vec<([Value; 2], usize)> {
        let body = between(self.graph.body(node));
        let room = (UNROLLED_NODES / (body.len() * lanes).max(1)).min(MAX_UNROLLED_STEPS);
        let is_plain = matches!(self.graph.region(node).kind, RegionKind::Loop { go_on: None, .. })
            && between(self.graph.body(node)).all(|inner| self.graph.as_region(inner).is_none());
        let is_uniform = self.flow.controlling(self.graph, node) == 0;
        let trips = end.range().before_wrapping(Binary::Sub, start.range(), start.scalar);
        let may_be_long = trips.high >= MAX_UNROLLED_STEPS as i128 && trips.fits(start.scalar);
        if !(self.variant.schedule.style.unrolls_loops
            && is_plain
            && is_uniform
            && may_be_long
            && room > 1)
        {
            return vec![([start, end], 1)];
        }
        let steps = 1 << room.ilog2();
        let count = self.code.sub(end, start);
        let count = self.code.max(count, Value::index(0));
        let left = self.code.binary(Binary::And, count, Value::index(steps - 1));
        let middle = self.code.sub(end, left);
        let mut stretches = vec![([start, middle], steps)];
        if left.as_constant() != Some(0) {
            stretches.push(([middle, end], 1));
        }
        stretches
    }

    /// Emits code that sets a flag in the buffer `alarm` if the driver has reached its limit on
    /// loop steps. Every loop then ends after one step, which a loop of two steps detects.
    pub(super) fn check_loops(&mut self, alarm: usize) {
        let (two, last) =
            (self.extent(alarm, 0), self.code.variables("last_step", &[Value::index(0)]));
        self.counting(two, 1, |this, step| this.code.set(&last, &[step]));
        let last = self.code.get(&last)[0];
        let was_cut = self.code.equal(last, Value::index(0));
        self.when(was_cut, |this| {
            let address = this.address(alarm, Value::index(0));
            this.code.atomic(Binary::Max, address, Value::constant(Scalar::U32, 1));
        });
    }

    fn run_branch(
        &mut self,
        node: NodeId,
        dimensions: Dimensions,
        condition: NodeId,
    ) -> Vec<Vec<Value>> {
        let (sides, lanes) = (self.graph.region(node).sides(), self.block.lanes(dimensions));
        let zeros = |&word: &NodeId| vec![Value::constant(self.graph[word].scalar, 0); lanes.len()];
        let zeros: Vec<Vec<Value>> = sides[0].iter().map(zeros).collect();
        let results: Vec<Variables> =
            zeros.iter().map(|zeros| self.code.variables("chosen", zeros)).collect();
        self.code.open_if(self.block.value(condition, &lanes[0]));
        for (position, side) in sides.into_iter().enumerate() {
            if position > 0 {
                self.code.open_else();
            }
            self.scoped(|this| {
                this.evaluate(side);
                let values: Vec<_> =
                    side.iter().map(|&word| this.block.values(word, &lanes)).collect();
                this.code.set_all(results.iter().zip(&values));
            });
        }
        self.code.close();
        results.iter().map(|result| self.code.get(result)).collect()
    }
}
