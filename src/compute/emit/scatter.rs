//! The kernels that add to bins and to lists, at places that the data decides.

use super::access::Write;
use super::block::{Block, zero_origin};
use super::emitter::Emitter;
use super::value::Value;
use crate::compute::bounds::range::Range;
use crate::compute::ir::graph::{NodeId, Unary};
use crate::compute::ir::job::Append;
use crate::compute::ir::scalar::Scalar;
use crate::compute::plan::axis::plain_axes;
use crate::kinds::list::COUNT_LIMIT;

/// The sizes of a work-group's own bins.
const LOCAL_BINS: [usize; 2] = [1024, 4096];

impl Emitter<'_> {
    /// Gives the number of work-groups.
    pub(super) fn accumulate(&mut self, place: NodeId, amount: NodeId) -> usize {
        let (job, plan) = (self.subject.job, self.subject.plan);
        let (operand, bins) =
            (job.graph.place(place).operand as usize, job.operand_at(place).num_elements());
        // A work-group's own bins are far quicker to add to, but each must be cleared and passed on.
        let entries_in_group = job.over.iter().product::<usize>() / plan.walk.parts;
        let fits =
            |&capacity: &usize| bins <= capacity && 4 * capacity <= self.subject.tuning.local_bytes;
        let capacity = LOCAL_BINS
            .into_iter()
            .find(fits)
            .filter(|_| !plan.is_small && bins <= entries_in_group);

        if let Some(capacity) = capacity {
            self.code.statement(format!("__local uint bins[{capacity}];"));
            self.for_each_bin(bins, |emitter, _, bin| {
                emitter.code.statement(format!("{bin} = 0;"))
            });
            self.code.statement("barrier(CLK_LOCAL_MEM_FENCE);");
        }
        self.for_each_lane(|emitter, block, lane| {
            let indices = emitter.indices(block, place, lane);
            let is_inside = emitter.is_inside(place, &indices);
            let amount = emitter.code.text(block.value(amount, lane), Scalar::U32);
            emitter.code.open_if(is_inside);
            let statement = match capacity.map(|_| emitter.local_bin(operand, &indices)) {
                Some(bin) if plan.group == 1 => format!("{bin} += {amount};"),
                Some(bin) => format!("atomic_add(&{bin}, {amount});"),
                None => format!(
                    "atomic_add({}, {amount});",
                    emitter.counter(operand, block.value(place, lane))
                ),
            };
            emitter.code.statement(statement);
            emitter.code.close();
        });
        if capacity.is_some() {
            self.code.statement("barrier(CLK_LOCAL_MEM_FENCE);");
            let axes = plain_axes(job.over.len(), &job.operands[operand].shape);
            self.for_each_bin(bins, |emitter, number, bin| {
                let indices = emitter.digits(number, &axes, |axis| ("bins", axis.extent));
                let address = emitter.address(operand, &indices);
                let counter = emitter.counter(operand, address);
                emitter.code.statement(format!("if ({bin} != 0) atomic_add({counter}, {bin});"));
            });
        }
        plan.walk.parts
    }

    /// Gives the number of work-groups.
    pub(super) fn append(&mut self, append: &Append) -> usize {
        let slots = append.slots as usize;
        let capacity = self.subject.job.operands[slots].shape[0];
        self.for_each_lane(|emitter, block, lane| {
            emitter.code.open_if(block.value(append.condition, lane));
            let count = emitter.counter(slots + 1, Value::index(0));
            let slot = emitter.code.sample(Scalar::U32, &format!("atomic_inc({count})"));
            let text = emitter.code.text(slot, Scalar::U32);
            emitter.code.statement(format!(
                "if ({text} >= {COUNT_LIMIT}u) atomic_min({count}, {COUNT_LIMIT}u);"
            ));
            if capacity > 0 {
                let (slot, extent) =
                    (emitter.code.unary(Unary::Cast, slot, Scalar::I64), emitter.extent(slots, 0));
                let has_room = emitter.code.less(slot, extent);
                emitter.code.open_if(has_room);
                let slot = emitter.code.narrowed(slot, Range::below(capacity));
                let address = emitter.address(slots, &[slot]);
                emitter.write(append.words.iter().enumerate().map(|(position, &word)| {
                    let value = block.value(word, lane);
                    Write { operand: slots, address, offset: position * value.scalar.size(), value }
                }));
                emitter.code.close();
            }
            emitter.code.close();
        });
        self.subject.plan.walk.parts
    }

    /// Goes through this work-item's share of `over`.
    fn for_each_lane(&mut self, effect: impl Fn(&mut Self, &Block<'_>, usize)) {
        let parts = self.subject.plan.walk.parts;
        let part = self.code.define(Scalar::I64, Range::below(parts), "get_group_id(0)".into());
        let lane = self.local_id();
        let (worker, mut origin) = (self.worker(part, lane), zero_origin());
        for stretch in self.stretches(worker) {
            let step = self.code.open_loop(stretch.steps, None);
            self.move_to(&mut origin, &stretch, step);
            let block = self.evaluate(&origin, &stretch.axes);
            (0..block.num_lanes()).for_each(|lane| effect(self, &block, lane));
            self.code.close();
        }
    }

    /// Goes through this work-item's share of its group's bins, with the number and the text of each.
    fn for_each_bin(&mut self, bins: usize, effect: impl FnOnce(&mut Self, Value, &str)) {
        let steps = [
            self.local_id(),
            self.code.size("num_bins", bins),
            Value::index(self.subject.plan.group),
        ];
        let number = self.code.open_loop(steps, None);
        let bin = format!("bins[{}]", self.code.text(number, Scalar::I32));
        effect(self, number, &bin);
        self.code.close();
    }

    /// The group's bin for indices that are inside.
    fn local_bin(&mut self, operand: usize, indices: &[Value]) -> String {
        let mut number = Value::index(0);
        for (axis, &index) in indices.iter().enumerate() {
            let extent = self.extent(operand, axis);
            let index = self.code.narrowed(index, Range::below(extent.range().high as usize));
            number = self.code.mul_plus(number, extent, index);
        }
        format!("bins[{}]", self.code.text(number, Scalar::I32))
    }

    pub(super) fn local_id(&mut self) -> Value {
        self.code.define(
            Scalar::I64,
            Range::below(self.subject.plan.group),
            "get_local_id(0)".into(),
        )
    }
}
