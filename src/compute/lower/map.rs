//! The kernel in which each work-item writes some elements by itself.

use super::grid::Entered;
use super::lowering::{Lowering, below};
use crate::compute::bounds::range::Range;
use crate::compute::kernel::builder::value::Value;
use crate::compute::kernel::expression::WorkItem;
use crate::compute::kernel::statement::{Hint, Statement};
use crate::compute::plan::schedule::{Axis, Ends, Map};

impl Lowering<'_> {
    pub(super) fn map(&mut self, map: &Map) {
        let items = self.size("items", map.items);
        let item =
            self.code.work_item(WorkItem::Global, Range { low: 0, high: self.greatest_index() });
        let item = self.return_unless_below(item, items);
        let mut positions = self.positions(&map.axes, item);
        for (axis, position) in
            map.axes.iter().zip(&mut positions).filter(|(axis, _)| axis.tile > 1)
        {
            let items = self.size("items", axis.items);
            *position = self.return_unless_below(*position, items);
        }
        if !map.has_remainder {
            return self.store_blocks(map, &positions);
        }

        let with_remainders = map
            .axes
            .iter()
            .zip(&positions)
            .filter(|(axis, _)| matches!(axis.ends, Ends::Remainder { .. }));
        let tests: Vec<Value> =
            with_remainders.map(|(axis, &position)| self.is_at_blocks(axis, position)).collect();
        let is_at_blocks = self.code.all(tests);
        self.code.open_if(is_at_blocks);
        self.facts = self.variant.interior.as_ref().unwrap_or(&self.variant.facts);
        self.scoped(|this| this.store_blocks(map, &positions));
        self.facts = &self.variant.facts;
        self.code.open_else();
        self.store_remainder(map, &positions);
        self.code.close();
    }

    fn return_unless_below(&mut self, value: Value, limit: Value) -> Value {
        let is_below = self.code.less(value, limit);
        self.code.unless(is_below, Statement::Return);
        value.within(below(limit))
    }

    fn is_at_blocks(&mut self, axis: &Axis, position: Value) -> Value {
        let block_items = self.size("block_items", axis.block_items);
        self.code.less(position, block_items)
    }

    fn store_blocks(&mut self, map: &Map, positions: &[Value]) {
        let mut entered = Entered::default();
        for (axis, &position) in map.axes.iter().zip(positions) {
            self.enter_blocks(&mut entered, axis, position);
        }
        self.store_entered(entered);
    }

    /// Emits the stores of a work-item that, along some axis, has indices left over from the whole
    /// unrolled groups. Along the other axes it may still have whole groups.
    fn store_remainder(&mut self, map: &Map, positions: &[Value]) {
        let mut entered = Entered::default();
        for (axis, &position) in map.axes.iter().zip(positions) {
            match axis.ends {
                Ends::Remainder { .. } => self.enter_one_by_one(&mut entered, axis, position),
                _ => self.enter_blocks(&mut entered, axis, position),
            }
        }
        self.store_entered(entered);
    }

    fn store_entered(&mut self, entered: Entered) {
        self.store_block(|code, lane| entered.is_new(code, lane));
        (0..entered.open_loops).for_each(|_| self.code.close());
    }

    /// Sets the index variable of `axis` to each index of the work-item at `position` in turn, with
    /// no unrolling. The work-item may have whole groups of indices, or leftover ones.
    fn enter_one_by_one(&mut self, entered: &mut Entered, axis: &Axis, position: Value) {
        let Ends::Remainder { lead, covered, extent } = axis.ends else {
            unreachable!("it has a remainder")
        };
        let [block_items, lead, covered, extent] = [
            ("block_items", axis.block_items),
            ("lead", lead),
            ("covered", covered),
            ("extent", extent),
        ]
        .map(|(name, size)| self.size(name, size));
        // The indices before the blocks and after them are numbered together. A position past the
        // blocks stands for one of those numbers, or on an axis with runs for a block's worth.
        let is_grouped = axis.run.is_some() && axis.block > 1;
        let number = self.code.sub(position, block_items);
        let in_remainder = if is_grouped {
            let (first, count) =
                (self.code.mul(number, Value::index(axis.block)), self.code.sub(extent, covered));
            [first, self.code.min(first.plus(axis.block as i128), count)]
        } else {
            let alone = self.past_blocks(number, [lead, covered]);
            [alone, alone.plus(1)]
        };

        let is_at_blocks = self.is_at_blocks(axis, position);
        let among_blocks = self.code.min(position, block_items.plus(-1));
        let [first, end] = self.blocks_at(axis, among_blocks);
        let [mut index, end] =
            [(first, in_remainder[0]), (end, in_remainder[1])].map(|(block, in_remainder)| {
                let start = self.start_of(axis, block);
                self.code
                    .select(is_at_blocks, start, in_remainder)
                    .within(Range { low: 0, ..extent.range() })
            });
        if axis.block > 1 || axis.run.is_some() {
            // Unrolled, the loop would take as many of a GPU's registers as a block does.
            let hint = (axis.run.is_none() && self.variant.schedule.style.widens)
                .then_some(Hint::Unroll(1));
            index = self.code.open_loop([index, end, Value::index(1)], hint);
            entered.open_loops += 1;
        }
        if is_grouped {
            let in_remainder = self.past_blocks(index, [lead, covered]);
            index = self.code.select(is_at_blocks, index, in_remainder);
        }
        self.block.bind(axis.level, index.within(below(extent)).run(1));
    }

    /// The `number`th leftover index of an axis: one that is outside the `covered` indices from
    /// `lead` on, which unrolled code computes.
    fn past_blocks(&mut self, number: Value, [lead, covered]: [Value; 2]) -> Value {
        let (is_before, after) = (self.code.less(number, lead), self.code.add(number, covered));
        self.code.select(is_before, number, after)
    }
}
