//! The kernel that writes every element of its targets.

use super::access::Write;
use super::block::{Origin, zero_origin};
use super::emitter::Emitter;
use super::value::Value;
use crate::compute::bounds::range::Range;
use crate::compute::ir::job::Store;
use crate::compute::ir::scalar::Scalar;
use crate::compute::plan::axis::Axis;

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
        let Some(run) = axis.run.filter(|_| !axis.is_whole) else {
            return (position, position.plus(1));
        };
        let (run, blocks) =
            (self.of_axis(axis, "run", run), self.of_axis(axis, "blocks", axis.blocks));
        let first = self.code.mul(position, run);
        let end = self.code.add(first, run);
        (first, self.code.min(end, blocks))
    }

    fn store_blocks(&mut self, stores: &[Store], positions: &[Value]) {
        let (grid, mut origin, mut loops) = (&self.subject.plan.grid, zero_origin(), 0);
        for (axis, &position) in grid.iter().zip(positions).filter(|(axis, _)| !axis.is_whole) {
            let position = self.code.narrowed(position, Range::below(axis.block_items()));
            let (mut block, end) = self.blocks_at(axis, position);
            if axis.run.is_some() {
                block = self.code.open_loop([block, end, Value::index(1)], None);
                loops += 1;
            }
            origin[axis.coordinate] = self.start_of(axis, block);
        }
        self.store_block(stores, &origin, grid);
        (0..loops).for_each(|_| self.code.close());
    }

    /// A work-item that is at the fringe of one axis may be at blocks of the others.
    fn store_fringe(&mut self, stores: &[Store], positions: &[Value]) {
        let (grid, mut origin, mut loops) = (&self.subject.plan.grid, zero_origin(), 0);
        for (axis, &position) in grid.iter().zip(positions).filter(|(axis, _)| !axis.is_whole) {
            let (first, end) = self.blocks_at(axis, position);
            let (mut first, mut end) = (self.start_of(axis, first), self.start_of(axis, end));
            if axis.may_have_fringe {
                let (is_at_blocks, alone) =
                    (self.is_at_blocks(axis, position), self.fringe_index(axis, position));
                first = self.code.select(is_at_blocks, first, alone);
                end = self.code.select(is_at_blocks, end, alone.plus(1));
            }
            if axis.block > 1 || axis.run.is_some() {
                // Unrolled, it would take as many registers as a block does.
                let pragma = self.subject.tuning.is_gpu.then_some("unroll 1");
                first = self.code.open_loop([first, end, Value::index(1)], pragma);
                loops += 1;
            }
            origin[axis.coordinate] = self.code.narrowed(first, Range::below(axis.extent));
        }
        let whole: Vec<_> = grid.iter().filter(|axis| axis.is_whole).copied().collect();
        self.store_block(stores, &origin, &whole);
        (0..loops).for_each(|_| self.code.close());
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

    fn store_block(&mut self, stores: &[Store], origin: &Origin, axes: &[Axis]) {
        let (graph, block) = (&self.subject.job.graph, &self.evaluate(origin, axes));
        self.write((0..block.num_lanes()).flat_map(|lane| {
            stores.iter().map(move |&Store { place, offset, value }| Write {
                operand: graph.place(place).operand as usize,
                address: block.value(place, lane),
                offset: offset as usize,
                value: block.value(value, lane),
            })
        }));
    }
}
