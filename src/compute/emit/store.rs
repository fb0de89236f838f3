//! The kernel that writes every element of its targets.

use super::access::Write;
use super::block::{Origin, zero_origin};
use super::emitter::Emitter;
use super::value::Value;
use crate::compute::bounds::range::Range;
use crate::compute::ir::graph::Binary;
use crate::compute::ir::job::Store;
use crate::compute::ir::scalar::Scalar;
use crate::compute::plan::axis::Axis;

/// The block that the code has gone to so far.
struct Target {
    origin: Origin,
    unrolled: Vec<Axis>,
    /// For a coordinate whose last block is moved back, how many of this block's first indices are
    /// those of the block before.
    repeated: Vec<(usize, Value)>,
    open_loops: usize,
}

impl Default for Target {
    fn default() -> Self {
        Self { origin: zero_origin(), unrolled: Vec::new(), repeated: Vec::new(), open_loops: 0 }
    }
}

impl Emitter<'_> {
    /// Gives the number of work-groups.
    pub(super) fn store_all(&mut self, stores: &[Store]) -> usize {
        let plan = self.subject.plan;
        let items: usize =
            plan.grid.iter().map(|axis| axis.items().next_multiple_of(axis.tile)).product();
        let groups = items.div_ceil(plan.group);
        let item = self.code.define(
            Scalar::I64,
            Range::below(groups * plan.group),
            "get_global_id(0)".into(),
        );
        let item = self.return_unless_below(item, "items", items);
        let positions = self.positions(item);

        if plan.grid.iter().all(|axis| axis.fringe() == 0) {
            self.store_blocks(stores, &positions);
            return groups;
        }
        let fringed = plan.grid.iter().zip(&positions).filter(|(axis, _)| axis.may_have_fringe);
        let tests = fringed.map(|(axis, &position)| self.is_at_blocks(axis, position)).collect();
        let is_at_blocks = self.code.all(tests);
        self.code.open_if(is_at_blocks);
        self.store_blocks(stores, &positions);
        self.code.close();
        self.code.open("else");
        self.store_fringe(stores, &positions);
        self.code.close();
        groups
    }

    /// One of an axis's sizes, under a name that says what it is.
    pub(super) fn of_axis(&mut self, axis: &Axis, what: &str, size: usize) -> Value {
        self.code.size(format_args!("axis_{}_{what}", axis.coordinate), size)
    }

    /// The digits of `number`, outermost first. `radix` gives the name and the size of each axis's
    /// radix, and the number is below their product.
    pub(super) fn digits(
        &mut self,
        mut number: Value,
        axes: &[Axis],
        radix: impl Fn(&Axis) -> (&'static str, usize),
    ) -> Vec<Value> {
        let mut digits = vec![Value::index(0); axes.len()];
        let outermost = axes.iter().position(|axis| !axis.is_whole);
        for (position, axis) in axes.iter().enumerate().rev().filter(|(_, axis)| !axis.is_whole) {
            let (what, size) = radix(axis);
            if Some(position) == outermost {
                digits[position] = self.code.narrowed(number, Range::below(size));
            } else {
                let size = self.of_axis(axis, what, size);
                (number, digits[position]) = self.code.div_rem(number, size);
            }
        }
        digits
    }

    fn return_unless_below(&mut self, value: Value, name: &str, limit: usize) -> Value {
        let bound = self.code.size(name, limit);
        let is_below = self.code.less(value, bound);
        let is_below = self.code.text(is_below, Scalar::Bool);
        self.code.statement(format!("if (!{is_below}) return;"));
        self.code.narrowed(value, Range::below(limit))
    }

    /// Which of each axis's items this is. Those that do blocks come before those of the fringe.
    fn positions(&mut self, mut item: Value) -> Vec<Value> {
        let grid = &self.subject.plan.grid;
        let mut in_tile = vec![Value::index(0); grid.len()];
        for (position, axis) in grid.iter().enumerate().rev() {
            (item, in_tile[position]) = self.code.div_rem(item, Value::index(axis.tile));
        }
        let tiles = self.digits(item, grid, |axis| ("tiles", axis.items().div_ceil(axis.tile)));
        let positions = grid.iter().zip(tiles).zip(in_tile).map(|((axis, tile), in_tile)| {
            let position = self.code.mul_plus(tile, Value::index(axis.tile), in_tile);
            match axis.tile {
                1 => position,
                _ => self.return_unless_below(
                    position,
                    &format!("axis_{}_items", axis.coordinate),
                    axis.items(),
                ),
            }
        });
        positions.collect()
    }

    fn is_at_blocks(&mut self, axis: &Axis, position: Value) -> Value {
        let block_items = self.of_axis(axis, "block_items", axis.block_items());
        self.code.less(position, block_items)
    }

    /// The first index of a block.
    fn start_of(&mut self, axis: &Axis, block: Value) -> Value {
        let lead = if axis.may_have_fringe {
            self.of_axis(axis, "lead", axis.lead)
        } else {
            Value::index(0)
        };
        self.code.mul_plus(block, Value::index(axis.block), lead)
    }

    /// The first block of the work-item at a position among an axis's blocks, and the end of its run.
    fn blocks_at(&mut self, axis: &Axis, position: Value) -> (Value, Value) {
        let Some(run) = axis.run else {
            return (position, position.plus(1));
        };
        let (run, blocks) =
            (self.of_axis(axis, "run", run), self.of_axis(axis, "blocks", axis.blocks));
        let first = self.code.mul(position, run);
        let end = self.code.add(first, run);
        (first, self.code.min(end, blocks))
    }

    fn store_blocks(&mut self, stores: &[Store], positions: &[Value]) {
        let mut target = Target::default();
        for (axis, &position) in self.subject.plan.grid.iter().zip(positions) {
            self.enter_blocks(&mut target, axis, position);
        }
        self.store_block(stores, target);
    }

    /// A work-item that is at the fringe of one axis may be at blocks of the others.
    fn store_fringe(&mut self, stores: &[Store], positions: &[Value]) {
        let mut target = Target::default();
        for (axis, &position) in self.subject.plan.grid.iter().zip(positions) {
            match axis.may_have_fringe {
                true => self.enter_one_by_one(&mut target, axis, position),
                false => self.enter_blocks(&mut target, axis, position),
            }
        }
        self.store_block(stores, target);
    }

    /// Goes to the blocks of the work-item at a position among an axis's blocks.
    fn enter_blocks(&mut self, target: &mut Target, axis: &Axis, position: Value) {
        target.unrolled.push(*axis);
        if axis.is_whole {
            return;
        }
        let position = self.code.narrowed(position, Range::below(axis.block_items()));
        let (mut block, end) = self.blocks_at(axis, position);
        if axis.run.is_some() {
            // PoCL does this unasked only for its own loops.
            let pragma = axis.is_interleaved.then_some("clang loop interleave_count(4)");
            block = self.code.open_loop([block, end, Value::index(1)], pragma);
            target.open_loops += 1;
        }
        let mut start = self.start_of(axis, block);
        if axis.overlap() > 0 {
            let (unmoved, last) =
                (start, self.of_axis(axis, "last_start", axis.extent - axis.block));
            start = self.code.min(unmoved, last);
            target.repeated.push((axis.coordinate, self.code.sub(unmoved, start)));
        }
        target.origin[axis.coordinate] = start;
    }

    /// Goes through the indices of the work-item at any position of an axis, one at a time.
    fn enter_one_by_one(&mut self, target: &mut Target, axis: &Axis, position: Value) {
        let (is_at_blocks, alone) =
            (self.is_at_blocks(axis, position), self.fringe_index(axis, position));
        let (first, end) = self.blocks_at(axis, position);
        let [mut index, end] = [(first, alone), (end, alone.plus(1))].map(|(block, in_fringe)| {
            let start = self.start_of(axis, block);
            self.code.select(is_at_blocks, start, in_fringe)
        });
        if axis.block > 1 || axis.run.is_some() {
            // Unrolled, it would take as many registers as a block does.
            let pragma = self.subject.tuning.is_gpu.then_some("unroll 1");
            index = self.code.open_loop([index, end, Value::index(1)], pragma);
            target.open_loops += 1;
        }
        target.origin[axis.coordinate] = self.code.narrowed(index, Range::below(axis.extent));
    }

    /// The index of the work-item at a position past an axis's blocks.
    fn fringe_index(&mut self, axis: &Axis, position: Value) -> Value {
        let block_items = self.of_axis(axis, "block_items", axis.block_items());
        let (lead, covered) = (
            self.of_axis(axis, "lead", axis.lead),
            self.of_axis(axis, "covered", axis.blocks * axis.block),
        );
        let before = self.code.sub(position, block_items);
        let (is_before, after) = (self.code.less(before, lead), self.code.add(before, covered));
        self.code.select(is_before, before, after)
    }

    fn store_block(&mut self, stores: &[Store], target: Target) {
        let (graph, block) =
            (&self.subject.job.graph, &self.evaluate(&target.origin, &target.unrolled));
        // Lanes that are new under the same condition are written together.
        let mut groups: Vec<(Value, Vec<Write>)> = Vec::new();
        for lane in 0..block.num_lanes() {
            let tests = target.repeated.iter().map(|&(coordinate, repeated)| {
                self.code.binary(
                    Binary::LessOrEqual,
                    repeated,
                    Value::index(block.step(lane, coordinate)),
                )
            });
            let tests = tests.collect();
            let is_new = self.code.all(tests);
            let writes = stores.iter().map(|&Store { place, offset, value }| Write {
                operand: graph.place(place).operand as usize,
                address: block.value(place, lane),
                offset: offset as usize,
                value: block.value(value, lane),
            });
            match groups.iter_mut().find(|group| group.0 == is_new) {
                Some(group) => group.1.extend(writes),
                None => groups.push((is_new, writes.collect())),
            }
        }
        for (is_new, writes) in groups {
            if is_new.as_constant() == Some(1) {
                self.write(writes);
            } else {
                self.code.open_if(is_new);
                self.write(writes);
                self.code.close();
            }
        }
        (0..target.open_loops).for_each(|_| self.code.close());
    }
}
