//! The kernels that add to bins and to lists, at places that the data decides.

use super::block::Lane;
use super::lowering::{Lowering, below};
use crate::compute::bounds::range::Range;
use crate::compute::ir::job::{self, Append, Effect};
use crate::compute::ir::operation::Binary;
use crate::compute::ir::scalar::Scalar;
use crate::compute::kernel::builder::memory::{Address, Pointer, Write};
use crate::compute::kernel::builder::value::Value;
use crate::compute::kernel::expression::WorkItem;
use crate::compute::plan::schedule::{LocalBins, Scatter, Walk};
use crate::kinds::list::COUNT_LIMIT;

impl Lowering<'_> {
    pub(super) fn scatter(&mut self, plan: &Scatter) {
        match (self.effect, &plan.bins) {
            (Effect::Scatter(scatter), Some(bins)) => {
                self.scatter_locally(scatter, &plan.walk, bins)
            }
            (Effect::Scatter(scatter), None) => self.for_each_lane(&plan.walk, |this, _, lane| {
                let is_inside = this.is_inside(scatter.place, lane);
                this.when(is_inside, |this| {
                    let address = this.element_at(scatter.place, lane);
                    this.code.atomic(
                        scatter.combine,
                        address,
                        this.block.value(scatter.value, lane),
                    );
                });
            }),
            (Effect::Append(append), _) => self.for_each_lane(&plan.walk, |this, _, lane| {
                this.when(this.block.value(append.condition, lane), |this| this.push(append, lane));
            }),
            _ => unreachable!("no other effect is planned as a scatter"),
        }
    }

    /// Emits the loop over this work-item's share of a scatter's or an append's indices. `effect`
    /// emits the body for each unrolled index, and gets its number among them.
    fn for_each_lane(&mut self, walk: &Walk, effect: impl Fn(&mut Self, usize, &Lane)) {
        let workers = self.size("workers", walk.workers);
        let worker = self.code.work_item(WorkItem::Global, below(workers));
        self.walk_through(walk, worker, |this| {
            this.evaluate(&this.effect.roots());
            for (number, lane) in this.block.lanes(this.block.all_dimensions()).iter().enumerate() {
                effect(this, number, lane);
            }
        });
    }

    /// Emits a scatter into a work-group's private bins in local memory, which are then merged into
    /// the target atomically.
    fn scatter_locally(&mut self, scatter: &job::Scatter, walk: &Walk, bins: &LocalBins) {
        let (operand, scalar) =
            (self.graph.place(scatter.place).operand as usize, self.graph[scatter.value].scalar);
        let counters = self.code.local_array("bins", bins.capacity * bins.copies * scalar.size());
        let (count, copies) = (self.size("bins", bins.count), Value::index(bins.copies));
        let extents: Vec<Value> = (0..self.variant.operands[operand].axes.len())
            .map(|axis| self.extent(operand, axis))
            .collect();
        let identity = Value::from_bits(scalar, scatter.identity);
        let num_counters = self.code.mul(count, copies);
        self.share_in_group(num_counters, |this, counter| {
            let counter = this.code.element(counters, counter, scalar);
            this.code.store([counter.write(identity)]);
        });
        self.code.barrier();

        let (local, is_alone) = (self.code.local_id(), self.variant.schedule.group == 1);
        self.for_each_lane(walk, |this, turn, lane| {
            let is_inside = this.is_inside(scatter.place, lane);
            this.when(is_inside, |this| {
                let indices = this.indices(scatter.place, lane).into_iter().zip(&extents);
                let bin = indices.fold(Value::index(0), |bin, (index, &extent)| {
                    this.code.mul_plus(
                        [bin, extent, index.within(Range::below(bins.capacity))],
                        bins.capacity as i128,
                    )
                });
                let counter = this.counter(
                    counters,
                    [bin, if is_alone { Value::index(turn) } else { local }],
                    bins,
                    scalar,
                );
                let value = this.block.value(scatter.value, lane);
                if is_alone {
                    let old = this.code.load(counter, 0, scalar);
                    let new = this.code.binary(scatter.combine, old, value);
                    this.code.store([counter.write(new)]);
                } else {
                    this.code.atomic(scatter.combine, counter, value);
                }
            });
        });
        self.code.barrier();

        self.share_in_group(count, |this, bin| {
            // Each work-item starts at another copy, and so in another bank.
            let total = bin.run(bins.copies).fold(identity, |total, turn| {
                let counter = this.counter(counters, [bin, turn], bins, scalar);
                let own = this.code.load(counter, 0, scalar);
                this.code.binary(scatter.combine, total, own)
            });
            let is_untouched = this.code.equal(total, identity);
            let is_touched = this.code.not(is_untouched);
            this.when(is_touched, |this| {
                let indices =
                    this.digits(bin, &extents.iter().copied().map(Some).collect::<Vec<_>>());
                let address = this.element(operand, &indices);
                this.code.atomic(scatter.combine, address, total);
            });
        });
    }

    /// The address of one copy of a histogram bin in local memory. `turn`, modulo the number of
    /// copies, picks which.
    fn counter(
        &mut self,
        counters: Pointer,
        [bin, turn]: [Value; 2],
        bins: &LocalBins,
        scalar: Scalar,
    ) -> Address {
        let copy = self.code.binary(Binary::And, turn, Value::index(bins.copies - 1));
        let index = self.code.multiply_add(bin, Value::index(bins.copies), copy);
        self.code.element(counters, index, scalar)
    }

    /// Emits a loop in which the work-items of a work-group share `0..count`, interleaved. `lower`
    /// gets the counter, and emits the body.
    pub(super) fn share_in_group(&mut self, count: Value, lower: impl FnOnce(&mut Self, Value)) {
        let bounds = [self.code.local_id(), count, Value::index(self.variant.schedule.group)];
        let number = self.code.open_loop(bounds, None);
        self.scoped(|this| lower(this, number));
        self.code.close();
    }

    /// Emits an atomic append of the item for `lane`, one of the work-item's unrolled indices, to
    /// the output list. A full list only counts the item. `kinds::list` describes the steps.
    fn push(&mut self, append: &Append, lane: &Lane) {
        let (slots, limit) =
            (append.slots as usize, Value::constant(Scalar::U32, COUNT_LIMIT.into()));
        let count = self.address(slots + 1, Value::index(0));
        let slot = self.code.atomic(Binary::Add, count, Value::constant(Scalar::U32, 1));
        let is_past_limit = self.code.binary(Binary::LessOrEqual, limit, slot);
        self.when(is_past_limit, |this| _ = this.code.atomic(Binary::Min, count, limit));
        if self.variant.operands[slots].is_empty {
            return;
        }
        let (slot, capacity) = (self.code.cast(slot, Scalar::I64), self.extent(slots, 0));
        let has_room = self.code.less(slot, capacity);
        self.when(has_room, |this| {
            let address = this.element(slots, &[slot]);
            let writes = append.words.iter().enumerate().map(|(position, &word)| {
                let value = this.block.value(word, lane);
                Write { address, offset: position * value.scalar.size(), value }
            });
            this.code.store(writes);
        });
    }
}
