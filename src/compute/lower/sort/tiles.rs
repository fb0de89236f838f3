//! The kernel in which each team sorts one tile of a row.

use super::items::{Item, Pair, Store, choose, is_less};
use crate::compute::ir::operation::Binary;
use crate::compute::kernel::builder::scopes::Builder;
use crate::compute::kernel::builder::value::Value;
use crate::compute::lower::lowering::Lowering;
use crate::compute::lower::lowering::Membership;
use crate::compute::lower::terms::{by_result, get_totals};
use crate::compute::plan::hardware::halvings;
use crate::compute::plan::schedule::{Sort, Team};
use crate::compute::plan::sizes::Size;

impl Lowering<'_> {
    pub(super) fn sort_tiles(&mut self, plan: &Sort, tiles: Size, team: Option<Team>) {
        let [rows, tiles, count, kept] = [
            ("rows", plan.rows),
            ("tiles", tiles),
            ("count", plan.count),
            ("kept", plan.new_length),
        ]
        .map(|(name, size)| self.size(name, size));
        let teams = self.scaled(rows, tiles, Value::index(0));
        let own = self.join_team(team, teams);
        let ((row, tile), [member, members]) = (self.code.div_rem(own.number, tiles), own.member());
        self.bind_block(&plan.row_digits, row);
        let size = self.code.mul(members, Value::index(plan.each));
        let start = self.scaled(tile, size, Value::index(0));

        // Neighbours read and write neighbouring items.
        let offsets: Vec<Value> = (0..plan.each)
            .map(|step| self.code.multiply_add(Value::index(step), members, member))
            .collect();
        let positions: Vec<Value> =
            offsets.iter().map(|&offset| self.scaled(start, Value::index(1), offset)).collect();
        let read = |&position: &Value| match plan.source {
            Some(source) => self.load_before(Store::Row(source, row), position, count),
            None => self.keyed_item(position, count),
        };
        let mut items: Vec<Item> = positions.iter().map(read).collect();
        sort_network(&mut self.code, &mut items);
        if let Some(team) = own.team {
            self.merge_in_team(team, &items);
            let local = self.code.local_id();
            let leader = self.code.binary_within(Binary::Sub, local, member, local.range());
            let sorted = |&offset: &Value| {
                let position = self.code.multiply_add(leader, Value::index(plan.each), offset);
                self.load_item(Store::Local, position)
            };
            items = offsets.iter().map(sorted).collect();
        }

        for ((&offset, position), item) in offsets.iter().zip(positions).zip(&items) {
            let tests =
                [own.is_real, self.code.less(offset, kept), self.code.less(position, count)];
            let is_kept = self.code.all(tests);
            self.when(is_kept, |this| {
                let place = this.scaled(tile, kept, offset);
                this.write_result(plan, [row, place], item);
            });
        }
    }

    /// Computes the user's sort key at `position` of a row, and pairs it with the position. Gives a
    /// sentinel that sorts last if `position >= count`.
    fn keyed_item(&mut self, position: Value, count: Value) -> Item {
        let (sort, last) = (self.sorting(), self.last_item());
        let (is_inside, inside) =
            (self.code.less(position, count), self.code.min(position, count.plus(-1)));
        let key = self.scoped(|this| {
            this.block
                .bind(this.variant.operands[sort.order as usize].axes.len() - 1, inside.run(1));
            this.evaluate(&[sort.key]);
            this.block.value(sort.key, &this.block.lanes(0)[0])
        });
        let item = self.item_of(key, inside);
        choose(&mut self.code, is_inside, &item, &last)
    }

    /// Merges the sorted items, `own` in each, of the work-items that sort one tile together, and
    /// leaves the sorted tile in local memory.
    fn merge_in_team(&mut self, team: Membership, own: &[Item]) {
        let (local, each, items) =
            (self.code.local_id(), Value::index(own.len()), self.item_variables(own));
        self.for_each_level(team, |this, _, width| {
            let own = get_totals(&mut this.code, &items);
            this.show_items(&own);
            // Twice `width` members merge the two runs that they hold.
            let both = this.code.mul(width, Value::index(2));
            let in_pair = this.code.binary(Binary::And, local, both.plus(-1));
            let leader = this.code.binary_within(Binary::Sub, local, in_pair, local.range());
            let [start, length, before] =
                [leader, width, in_pair].map(|members| this.code.mul(members, each));
            let middle = this.code.add(start, length);
            let pair = Pair {
                store: Store::Local,
                runs: [[start, middle], [middle, this.code.add(middle, length)]],
            };
            let mut heads = this.heads_after(pair, before);
            let merged: Vec<Item> = own.iter().map(|_| this.take_next(pair, &mut heads)).collect();
            this.code.barrier();
            this.code.set_all(items.iter().zip(by_result(&merged)));
        });
        let own = get_totals(&mut self.code, &items);
        self.show_items(&own);
    }

    /// Stores each work-item's `items` in local memory, in the order of local ids, and emits a
    /// barrier.
    pub(super) fn show_items(&mut self, items: &[Item]) {
        let local = self.code.local_id();
        let first = self.code.mul(local, Value::index(items.len()));
        first
            .run(items.len())
            .zip(items)
            .for_each(|(position, item)| self.store_item(Store::Local, position, item));
        self.code.barrier();
    }
}

/// Sorts a few items with a fixed list of comparisons (Batcher's odd-even merge sort).
fn sort_network(code: &mut Builder, items: &mut [Item]) {
    for run in (0..items.len().next_power_of_two().ilog2()).map(|exponent| 1 << exponent) {
        for gap in halvings(run) {
            for low in 0..items.len() - gap {
                // The first comparisons of a merge are across its two runs, and the later ones
                // between neighbouring groups of `gap` items.
                let (high, is_first) = (low + gap, gap == run);
                if low / (2 * run) == high / (2 * run) && (low / gap % 2 == 0) == is_first {
                    let swaps = is_less(code, &items[high], &items[low]);
                    (items[low], items[high]) = (
                        choose(code, swaps, &items[high], &items[low]),
                        choose(code, swaps, &items[low], &items[high]),
                    );
                }
            }
        }
    }
}
