//! The items of a sort: comparing them, keeping them in memory, and merging two runs of them.

use smallvec::SmallVec;

use crate::compute::bounds::range::Range;
use crate::compute::ir::job::{self, Effect};
use crate::compute::ir::operation::Binary;
use crate::compute::ir::scalar::Scalar;
use crate::compute::kernel::builder::memory::Address;
use crate::compute::kernel::builder::scopes::Builder;
use crate::compute::kernel::builder::value::Value;
use crate::compute::kernel::builder::vector::Variables;
use crate::compute::kernel::statement::Statement;
use crate::compute::lower::lowering::Lowering;
use crate::compute::lower::terms::by_result;
use crate::compute::plan::schedule::{Items, Sort, SortStep, Strategy};

/// A sort key and its original position, packed into one or two integers as [`job::Sort::words`]
/// describes. Items are ordered by their first integer, and then by any second.
pub(super) type Item = SmallVec<[Value; 2]>;

/// A binary search among fewer than 2³² items has at most this many steps.
const SEARCH_STEPS: usize = 33;

/// The memory that holds a sort's items, each at a position from 0 on.
#[derive(Clone, Copy)]
pub(super) enum Store {
    /// Local memory, which holds the work-group's tiles of items one after another.
    Local,
    /// A row of the temporary buffers that hold a sort's items between launches, and its index.
    Row(Items, Value),
}

/// Two sorted runs to merge, each given by its start and its end in `store`.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub store: Store,
    pub runs: [[Value; 2]; 2],
}

/// How far a merge of two sorted runs has come: each run's next item, and its position.
#[derive(Clone)]
pub(super) struct Heads {
    pub positions: [Value; 2],
    pub items: [Item; 2],
}

impl Lowering<'_> {
    pub(in crate::compute::lower) fn sort(&mut self, plan: &Sort) {
        match plan.step {
            SortStep::Tiles { tiles, team } => self.sort_tiles(plan, tiles, team),
            SortStep::Merge(merge) => self.merge_runs(plan, merge),
        }
    }

    pub(super) fn sorting(&self) -> job::Sort {
        let Effect::Sort(sort) = *self.effect else {
            unreachable!("only a sort is planned as one")
        };
        sort
    }

    fn words(&self) -> &'static [Scalar] {
        self.sorting().words(self.graph[self.sorting().key].scalar)
    }

    /// The sentinel item of a sort. It comes after every real key and position, because no position
    /// has all its bits set.
    pub(super) fn last_item(&self) -> Item {
        self.words().iter().map(|&word| Value::constant(word, Range::of(word).high)).collect()
    }

    pub(super) fn item_of(&mut self, key: Value, position: Value) -> Item {
        let position = self.code.cast(position, Scalar::U32);
        if self.words().len() > 1 {
            return Item::from_slice(&[key, position]);
        }
        let [key, position] = [key, position].map(|half| self.code.cast(half, Scalar::U64));
        let high = self.code.binary(Binary::Shl, key, Value::constant(Scalar::U64, 32));
        Item::from_slice(&[self.code.binary(Binary::Or, high, position)])
    }

    fn addresses(&mut self, store: Store, position: Value) -> Vec<Address> {
        let Strategy::Sort(plan) = &self.variant.schedule.strategy else {
            unreachable!("it is a sort")
        };
        let (capacity, words) = (self.variant.schedule.group * plan.each, self.words());
        let address = |(word, &scalar): (usize, &Scalar)| match store {
            Store::Local => {
                let array =
                    self.code.local_array(["items", "positions"][word], capacity * scalar.size());
                self.code.element(array, position.within(Range::below(capacity)), scalar)
            }
            Store::Row(items, row) => self.element(items.first_operand + word, &[row, position]),
        };
        words.iter().enumerate().map(address).collect()
    }

    pub(super) fn load_item(&mut self, store: Store, position: Value) -> Item {
        let addresses = self.addresses(store, position);
        addresses
            .into_iter()
            .zip(self.words())
            .map(|(address, &word)| self.code.load(address, 0, word))
            .collect()
    }

    /// Loads a sort's item at `position`, or gives a sentinel that sorts last if `position >= end`.
    pub(super) fn load_before(&mut self, store: Store, position: Value, end: Value) -> Item {
        let is_inside = self.code.less(position, end);
        let inside = self.code.select(is_inside, position, Value::index(0));
        let (item, last) = (self.load_item(store, inside), self.last_item());
        choose(&mut self.code, is_inside, &item, &last)
    }

    pub(super) fn store_item(&mut self, store: Store, position: Value, item: &Item) {
        let addresses = self.addresses(store, position);
        self.code.store(addresses.iter().zip(item).map(|(address, &word)| address.write(word)));
    }

    /// Writes a sorted item at position `place` of `row`: whole to a temporary buffer, or in the
    /// last launch only its original position, to the output. The row's index variables must be
    /// set.
    pub(super) fn write_result(&mut self, plan: &Sort, [row, place]: [Value; 2], item: &Item) {
        if let Some(target) = plan.target {
            return self.store_item(Store::Row(target, row), place, item);
        }
        let (order, lane) = (self.sorting().order as usize, self.block.lanes(0)[0]);
        let rank = self.variant.operands[order].axes.len();
        let indices: Vec<Value> = (0..rank - 1)
            .map(|level| self.block.coordinate(level).at(&lane))
            .chain([place])
            .collect();
        let (address, position) =
            (self.element(order, &indices), self.code.cast(item[item.len() - 1], Scalar::U32));
        self.code.store([address.write(position)]);
    }

    /// Finds by binary search (merge path) the position of each run's next item, once the least
    /// `count` items of both have been merged. The runs have at least that many.
    pub(super) fn split_at(&mut self, pair: Pair, count: Value) -> [Value; 2] {
        let [[a, a_end], [b, b_end]] = pair.runs;
        let [a_length, b_length] =
            [(a, a_end), (b, b_end)].map(|(first, end)| self.code.sub(end, first));
        // The search narrows these bounds on how many of the `count` items come from the first run.
        let beyond_b = self.code.sub(count, b_length);
        let bounds = [self.code.max(beyond_b, Value::index(0)), self.code.min(count, a_length)];
        let range = Range { low: 0, high: count.range().high };
        let bounds = bounds.map(|bound| self.code.counter("bound", bound.within(range), range));
        self.counting(Value::index(SEARCH_STEPS), 1, |this, _| {
            let [low, high] = bounds.each_ref().map(|bound| this.code.get_counter(bound));
            let is_open = this.code.less(low, high);
            this.code.unless(is_open, Statement::Break);
            let gap = this.code.binary_within(Binary::Sub, high, low, range);
            let half = this.code.binary(Binary::Shr, gap, Value::index(1));
            let middle = this.code.binary_within(Binary::Add, low, half, range);
            let from_b = this.code.binary_within(Binary::Sub, count, middle.plus(1), range);
            let [own, other] = [(a, middle), (b, from_b)].map(|(first, offset)| {
                let position = this.scaled(first, Value::index(1), offset);
                this.load_item(pair.store, position)
            });
            let is_after = is_less(&mut this.code, &other, &own);
            let new = [
                this.code.select(is_after, low, middle.plus(1)),
                this.code.select(is_after, middle, high),
            ];
            (0..2).for_each(|side| this.code.set_counter(&bounds[side], new[side]));
        });
        let from_a = self.code.get_counter(&bounds[0]);
        let from_b = self.code.binary_within(Binary::Sub, count, from_a, range);
        [(a, from_a), (b, from_b)]
            .map(|(first, offset)| self.scaled(first, Value::index(1), offset))
    }

    /// The state that a merge of two sorted runs has after giving their least `count` items.
    pub(super) fn heads_after(&mut self, pair: Pair, count: Value) -> Heads {
        let positions = self.split_at(pair, count);
        Heads {
            positions,
            items: [0, 1]
                .map(|run| self.load_before(pair.store, positions[run], pair.runs[run][1])),
        }
    }

    /// Takes the next item of a merge of two sorted runs, and advances `heads`. Past the end of
    /// both runs, gives a sentinel that sorts last.
    pub(super) fn take_next(&mut self, pair: Pair, heads: &mut Heads) -> Item {
        let (code, [a, b], [at_a, at_b]) = (&mut self.code, heads.items.clone(), heads.positions);
        let takes_b = is_less(code, &b, &a);
        let next = code.select(takes_b, at_b, at_a).plus(1);
        let end = code.select(takes_b, pair.runs[1][1], pair.runs[0][1]);
        let new = self.load_before(pair.store, next, end);
        let code = &mut self.code;
        heads.positions = [code.select(takes_b, at_a, next), code.select(takes_b, next, at_b)];
        heads.items = [choose(code, takes_b, &a, &new), choose(code, takes_b, &new, &b)];
        choose(code, takes_b, &b, &a)
    }

    /// Declares mutable variables that start as a sort's `items`: one list for each of the integers
    /// that an item is made of.
    pub(super) fn item_variables(&mut self, items: &[Item]) -> Vec<Variables> {
        by_result(items).iter().map(|words| self.code.variables("item", words)).collect()
    }
}

pub(super) fn is_less(code: &mut Builder, a: &Item, b: &Item) -> Value {
    let by_word = a.iter().zip(b).rev();
    by_word.fold(Value::truth(false), |by_later_words, (&a, &b)| {
        let (is_less, is_equal) = (code.less(a, b), code.equal(a, b));
        let is_less_later = code.all([is_equal, by_later_words]);
        code.binary(Binary::Or, is_less, is_less_later)
    })
}

pub(super) fn choose(
    code: &mut Builder,
    condition: Value,
    if_true: &Item,
    if_false: &Item,
) -> Item {
    if_true.iter().zip(if_false).map(|(&a, &b)| code.select(condition, a, b)).collect()
}
