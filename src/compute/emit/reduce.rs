//! The kernel that combines values along `over`.

use super::access::Write;
use super::block::{Origin, zero_origin};
use super::emitter::Emitter;
use super::value::{Value, c_type};
use super::walk::Stretch;
use crate::compute::bounds::range::Range;
use crate::compute::ir::graph::Binary;
use crate::compute::ir::job::Reduce;
use crate::compute::ir::scalar::Scalar;
use crate::compute::plan::axis::Axis;

/// The most steps that a float sum takes in order. Sums of that many are then added with their
/// rounding errors carried along (Kahan's method), so the error does not grow with the length.
const PLAIN_STEPS: usize = 16;

/// The most results that a CPU keeps apart for one element, for its compiler to make a vector of.
const CPU_SPREAD: usize = 16;

/// Roughly the most instructions in a step that is worth unrolling.
const LIGHT_STEP: f64 = 128.0;

/// Where a work-item is.
struct Seat {
    local: Value,
    /// Its block of the grid, which may be past the last.
    block: Value,
    lane: Value,
    part: Value,
    /// The distance in its work-group from one lane to the next.
    lane_distance: Value,
}

impl Emitter<'_> {
    /// Gives the number of work-groups.
    pub(super) fn reduce(&mut self, reduce: &Reduce) -> usize {
        let plan = self.subject.plan;
        let blocks: usize = plan.grid.iter().map(|axis| axis.blocks).product();
        let groups_per_part = blocks.div_ceil(plan.group / plan.walk.lanes);
        let seat = self.seat(groups_per_part);

        // Those past the last block repeat it, as they must reach the same barriers.
        let last = self.code.size("last_block", blocks - 1);
        let block = self.code.min(seat.block, last);
        let mut origin = zero_origin();
        for (axis, digit) in
            plan.grid.iter().zip(self.digits(block, &plan.grid, |axis| ("blocks", axis.blocks)))
        {
            origin[axis.coordinate] = self.code.mul(digit, Value::index(axis.block));
        }
        let worker = self.worker(seat.part, seat.lane);
        let mut results = self.own_results(reduce, origin, worker);
        if plan.walk.lanes > 1 {
            results = self.group_results(reduce, &seat, &results);
        }

        let is_first = self.code.binary(Binary::Equal, seat.lane, Value::index(0));
        let is_real = self.code.binary(Binary::LessOrEqual, seat.block, last);
        let writes = self.code.all(vec![is_first, is_real]);
        self.code.open_if(writes);
        self.write_results(reduce, &origin, seat.part, &results);
        self.code.close();
        groups_per_part * plan.walk.parts
    }

    fn seat(&mut self, groups_per_part: usize) -> Seat {
        let (group, walk) = (self.subject.plan.group, &self.subject.plan.walk);
        let local = self.local_id();
        let number = self.code.define(
            Scalar::I64,
            Range::below(groups_per_part * walk.parts),
            "get_group_id(0)".into(),
        );
        let (mut part, mut in_part) = (Value::index(0), number);
        if walk.parts > 1 {
            let groups_per_part = self.code.size("groups_per_part", groups_per_part);
            (part, in_part) = self.code.div_rem(number, groups_per_part);
        }
        let (lanes, columns) =
            (self.code.size("lanes", walk.lanes), self.code.size("columns", group / walk.lanes));
        let (column, lane, lane_distance) = if walk.lanes == 1 {
            (local, Value::index(0), Value::index(0))
        } else if walk.is_along_rows {
            let (column, lane) = self.code.div_rem(local, lanes);
            (column, lane, Value::index(1))
        } else {
            let (lane, column) = self.code.div_rem(local, columns);
            (column, lane, columns)
        };
        Seat {
            local,
            block: self.code.mul_plus(in_part, columns, column),
            lane,
            part,
            lane_distance,
        }
    }

    /// What one worker's steps come to, for each element of its block.
    fn own_results(&mut self, reduce: &Reduce, origin: Origin, worker: Value) -> Vec<Value> {
        let is_float_sum =
            reduce.combine == Binary::Add && self.subject.job.graph[reduce.value].scalar.is_float();
        let by_stretch =
            self.stretches(worker).into_iter().map(|stretch| match stretch.max_steps {
                steps if is_float_sum && steps > 2 * PLAIN_STEPS => {
                    self.compensated_sums(reduce, origin, &stretch)
                }
                _ => self.combine_steps(reduce, origin, &stretch, stretch.steps),
            });
        let by_stretch: Vec<_> = by_stretch.collect();
        let element = |element| {
            self.pairwise(reduce, by_stretch.iter().map(|results| results[element]).collect())
        };
        (0..by_stretch[0].len()).map(element).collect()
    }

    fn compensated_sums(
        &mut self,
        reduce: &Reduce,
        origin: Origin,
        stretch: &Stretch,
    ) -> Vec<Value> {
        let (zero, elements) = (self.identity(reduce), self.elements_in_block());
        let states: Vec<_> =
            (0..elements).map(|_| (self.code.state(zero), self.code.state(zero))).collect();
        let [first, end, step] = stretch.steps;
        let stride = self.code.mul(step, Value::index(PLAIN_STEPS));
        let first = self.code.open_loop([first, end, stride], None);
        let next = self.code.add(first, stride);
        let steps = [first, self.code.min(next, end), step];
        for (&(sum_state, excess_state), term) in
            states.iter().zip(self.combine_steps(reduce, origin, stretch, steps))
        {
            let (sum, excess) = (self.code.get(sum_state), self.code.get(excess_state));
            let term = self.code.sub(term, excess);
            let new_sum = self.code.add(sum, term);
            let added = self.code.sub(new_sum, sum);
            let excess = self.code.sub(added, term);
            // An infinite sum must not make the excess, and then the sum, NaN.
            let text = self.code.text(excess, excess.scalar);
            let excess = self.code.sample(excess.scalar, &format!("isfinite({text}) ? {text} : 0"));
            self.code.set(excess_state, excess);
            self.code.set(sum_state, new_sum);
        }
        self.code.close();
        states.into_iter().map(|(sum, _)| self.code.get(sum)).collect()
    }

    /// What some steps of a stretch come to, for each element of the block.
    fn combine_steps(
        &mut self,
        reduce: &Reduce,
        mut origin: Origin,
        stretch: &Stretch,
        steps: [Value; 3],
    ) -> Vec<Value> {
        let (plan, is_gpu) = (self.subject.plan, self.subject.tuning.is_gpu);
        let terms: usize = stretch.axes.iter().map(|axis| axis.block).product();
        let spread = if is_gpu { 1 } else { terms.min(CPU_SPREAD) };
        let identity = self.identity(reduce);
        let states: Vec<_> =
            (0..self.elements_in_block() * spread).map(|_| self.code.state(identity)).collect();

        // A GPU then has several steps' reads under way at once.
        let pragma = if stretch.max_steps > 2 * PLAIN_STEPS { "unroll 16" } else { "unroll 8" };
        let is_light =
            is_gpu && self.subject.usage.cost() * (states.len() * terms) as f64 <= LIGHT_STEP;
        let step = self.code.open_loop(steps, is_light.then_some(pragma));
        self.move_to(&mut origin, stretch, step);
        let axes: Vec<Axis> = [&plan.grid[..], &stretch.axes].concat();
        let block = self.evaluate(&origin, &axes);
        for (position, &state) in states.iter().enumerate() {
            let (element, first) = (position / spread, position % spread);
            let own = (first..terms)
                .step_by(spread)
                .map(|term| block.value(reduce.value, element * terms + term));
            let (new, old) = (self.pairwise(reduce, own.collect()), self.code.get(state));
            let combined = self.code.binary(reduce.combine, old, new);
            self.code.set(state, combined);
        }
        self.code.close();
        let results: Vec<_> = states.into_iter().map(|state| self.code.get(state)).collect();
        results.chunks(spread).map(|apart| self.pairwise(reduce, apart.to_vec())).collect()
    }

    /// Combines the results of a block's lanes in local memory. Only the first lane gets them.
    fn group_results(&mut self, reduce: &Reduce, seat: &Seat, own: &[Value]) -> Vec<Value> {
        let (scalar, group) = (own[0].scalar, self.subject.plan.group);
        self.code.statement(format!("__local {} results[{}][{group}];", c_type(scalar), own.len()));
        let lanes = self.code.size("lanes", self.subject.plan.walk.lanes);
        let [local, lane, lanes, distance] = [seat.local, seat.lane, lanes, seat.lane_distance]
            .map(|value| self.code.text(value, Scalar::I32));
        let mine = |element: usize| format!("results[{element}][{local}]");
        for (element, &value) in own.iter().enumerate() {
            let value = self.code.text(value, scalar);
            self.code.statement(format!("{} = {value};", mine(element)));
        }
        self.code.open(format_args!("for (int left = {lanes} >> 1; left > 0; left >>= 1)"));
        self.code.statement("barrier(CLK_LOCAL_MEM_FENCE);");
        self.code.open(format_args!("if ({lane} < left)"));
        for element in 0..own.len() {
            let other = format!("results[{element}][{local} + left * {distance}]");
            let (a, b) =
                (self.code.sample(scalar, &mine(element)), self.code.sample(scalar, &other));
            let combined = self.code.binary(reduce.combine, a, b);
            let combined = self.code.text(combined, scalar);
            self.code.statement(format!("{} = {combined};", mine(element)));
        }
        self.code.close();
        self.code.close();
        (0..own.len()).map(|element| self.code.sample(scalar, &mine(element))).collect()
    }

    /// Parts go to the last operand, which is like the target repeated along its first axis.
    fn write_results(&mut self, reduce: &Reduce, origin: &Origin, part: Value, results: &[Value]) {
        let (job, plan) = (self.subject.job, self.subject.plan);
        let target = job.graph.place(reduce.place).operand as usize;
        let operand = if plan.walk.parts > 1 { job.operands.len() - 1 } else { target };
        let (mut first, rows) = (origin[..job.shape.len()].to_vec(), self.extent(target, 0));
        first[0] = self.code.mul_plus(part, rows, first[0]);
        let writes = results.iter().enumerate().map(|(mut element, &value)| {
            let mut indices = first.clone();
            for axis in plan.grid.iter().rev() {
                indices[axis.coordinate] =
                    indices[axis.coordinate].plus((element % axis.block) as i128);
                element /= axis.block;
            }
            Write { operand, address: self.address(operand, &indices), offset: 0, value }
        });
        let writes: Vec<_> = writes.collect();
        self.write(writes);
    }

    fn pairwise(&mut self, reduce: &Reduce, mut values: Vec<Value>) -> Value {
        while values.len() > 1 {
            // The halves of a CPU's vector meet lane by lane.
            let upper = values.split_off(values.len().div_ceil(2));
            for (lower, upper) in values.iter_mut().zip(upper) {
                *lower = self.code.binary(reduce.combine, *lower, upper);
            }
        }
        values[0]
    }

    fn identity(&mut self, reduce: &Reduce) -> Value {
        self.code.literal(self.subject.job.graph[reduce.value].scalar, reduce.identity)
    }

    fn elements_in_block(&self) -> usize {
        self.subject.plan.grid.iter().map(|axis| axis.block).product()
    }
}
