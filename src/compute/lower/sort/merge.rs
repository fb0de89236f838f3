//! The kernels that merge sorted runs in pairs. Each pair's result is cut into shares, and whoever
//! has a share finds by a search which items of the two runs it is made of.

use super::items::{Heads, Item, Pair, Store};
use crate::compute::bounds::range::Range;
use crate::compute::ir::operation::Binary;
use crate::compute::ir::scalar::Scalar;
use crate::compute::kernel::builder::value::Value;
use crate::compute::kernel::expression::WorkItem;
use crate::compute::lower::lowering::Lowering;
use crate::compute::lower::terms::{by_result, get_totals};
use crate::compute::plan::schedule::{Merge, Sort};

/// The slice of the output of merging two sorted runs that one work-item or work-group produces.
struct Share {
    pair: Pair,
    /// How many items of the merged output come before this slice of it.
    before: Value,
    /// How many items this slice of the merged output has.
    count: Value,
    /// The index of the row that is being sorted.
    row: Value,
    /// Where this slice of the merged output starts in the row that the launch writes.
    place: Value,
}

impl Lowering<'_> {
    pub(super) fn merge_runs(&mut self, plan: &Sort, merge: Merge) {
        let [rows, pairs, shares] =
            [("rows", plan.rows), ("pairs", merge.pairs), ("shares", merge.shares)]
                .map(|(name, size)| self.size(name, size));
        let (number, most) = match merge.direct {
            Some(most) => {
                let in_row = self.scaled(pairs, shares, Value::index(0));
                let count = self.scaled(rows, in_row, Value::index(0));
                (self.join_team(None, count).number, self.size("share", most))
            }
            None => {
                let number = self
                    .code
                    .work_item(WorkItem::Group, Range { low: 0, high: self.greatest_index() });
                (number, Value::index(self.variant.schedule.group * plan.each))
            }
        };
        let [row, pair, share] = self.digits(number, &[rows, pairs, shares].map(Some))[..] else {
            unreachable!("each radix has a digit")
        };
        self.bind_block(&plan.row_digits, row);

        let [length, total, kept] =
            [("length", merge.length), ("count", plan.count), ("kept", plan.new_length)]
                .map(|(name, size)| self.size(name, size));
        let positions = Range { low: 0, ..total.range() };
        let first = self.code.mul(pair, Value::index(2));
        let [start, middle, end] = [0, 1, 2].map(|run| {
            let unlimited = self.code.mul(first.plus(run), length);
            self.code.min(unlimited, total).within(positions)
        });
        let both = self.code.binary_within(Binary::Sub, end, start, positions);
        let (merged, before) =
            (self.code.min(both, kept), self.scaled(share, most, Value::index(0)));
        let before = self.code.min(before, merged);
        let left = self.code.binary_within(Binary::Sub, merged, before, positions);
        let share = Share {
            pair: Pair {
                store: Store::Row(plan.source.expect("a merge follows a sort"), row),
                runs: [[start, middle], [middle, end]],
            },
            before,
            count: self.code.min(left, most),
            row,
            place: self.scaled(pair, kept, before),
        };
        if merge.direct.is_some() {
            self.merge_directly(plan, &share)
        } else {
            self.merge_in_group(plan, &share)
        }
    }

    /// Emits code in which one work-item produces `share`, a slice of the merge of two sorted runs,
    /// straight from global memory to global memory.
    fn merge_directly(&mut self, plan: &Sort, share: &Share) {
        let first = self.heads_after(share.pair, share.before);
        let range = Range { low: 0, high: self.greatest_index() };
        let positions = first.positions.map(|position| self.code.counter("head", position, range));
        let items = self.item_variables(&first.items);
        self.counting(share.count, 1, |this, step| {
            let [a, b] = &get_totals(&mut this.code, &items)[..] else {
                unreachable!("there are two heads")
            };
            let mut heads = Heads {
                positions: positions.each_ref().map(|each| this.code.get_counter(each)),
                items: [a.clone(), b.clone()],
            };
            let (item, place) = (
                this.take_next(share.pair, &mut heads),
                this.scaled(share.place, Value::index(1), step),
            );
            this.write_result(plan, [share.row, place], &item);
            (0..2).for_each(|run| this.code.set_counter(&positions[run], heads.positions[run]));
            this.code.set_all(items.iter().zip(by_result(&heads.items)));
        });
    }

    /// Emits code in which a work-group produces `share`, a slice of the merge of two sorted runs.
    /// It merges in local memory, so that all its accesses to global memory are coalesced.
    fn merge_in_group(&mut self, plan: &Sort, share: &Share) {
        let (group, local) = (self.variant.schedule.group, self.code.local_id());
        let [[a, b], [a_end, _]] = self.ends_of(share);
        let in_tile = Range::below(group * plan.each + 1);
        let from_a = self.code.binary_within(Binary::Sub, a_end, a, in_tile);
        let offsets: Vec<Value> = local.run(group * plan.each).step_by(group).collect();
        let read = |&offset: &Value| {
            let (is_of_a, in_b) = (self.code.less(offset, from_a), self.code.sub(offset, from_a));
            let [in_a, in_b] =
                [(a, offset), (b, in_b)].map(|(first, offset)| self.code.add(first, offset));
            let (position, is_inside) =
                (self.code.select(is_of_a, in_a, in_b), self.code.less(offset, share.count));
            let position = self.code.select(is_inside, position, Value::index(0));
            self.load_item(share.pair.store, position)
        };
        let items: Vec<Item> = offsets.iter().map(read).collect();
        offsets
            .iter()
            .zip(&items)
            .for_each(|(&offset, item)| self.store_item(Store::Local, offset, item));
        self.code.barrier();

        let pair =
            Pair { store: Store::Local, runs: [[Value::index(0), from_a], [from_a, share.count]] };
        let before = self.code.mul(local, Value::index(plan.each));
        let before = self.code.min(before, share.count);
        let mut heads = self.heads_after(pair, before);
        let merged: Vec<Item> = (0..plan.each).map(|_| self.take_next(pair, &mut heads)).collect();
        self.code.barrier();
        self.show_items(&merged);
        for offset in offsets {
            let is_inside = self.code.less(offset, share.count);
            self.when(is_inside, |this| {
                let (item, place) = (
                    this.load_item(Store::Local, offset),
                    this.scaled(share.place, Value::index(1), offset),
                );
                this.write_result(plan, [share.row, place], &item);
            });
        }
    }

    /// The positions in two sorted runs at which `share`, a work-group's slice of their merge,
    /// starts, and the positions at which it ends. Two work-items search for them side by side.
    fn ends_of(&mut self, share: &Share) -> [[Value; 2]; 2] {
        let (array, positions) =
            (self.code.local_array("ends", 4 * Scalar::U32.size()), share.pair.runs[1][1].range());
        self.share_in_group(Value::index(2), |this, end| {
            let count = this.scaled(end, share.count, share.before);
            for (run, position) in (0..).zip(this.split_at(share.pair, count)) {
                let slot = this.code.multiply_add(end, Value::index(2), Value::index(run));
                let (slot, position) = (
                    this.code.element(array, slot, Scalar::U32),
                    this.code.cast(position, Scalar::U32),
                );
                this.code.store([slot.write(position)]);
            }
        });
        self.code.barrier();
        [[0, 1], [2, 3]].map(|slots| {
            slots.map(|slot| {
                let slot = self.code.element(array, Value::index(slot), Scalar::U32);
                let position = self.code.load(slot, 0, Scalar::U32).within(positions);
                self.code.cast(position, Scalar::I64)
            })
        })
    }
}
