//! From indices to addresses: borders, strides, reads and writes.

use super::block::Lane;
use super::lowering::{Lowering, below};
use crate::compute::bounds::facts::range_of_size;
use crate::compute::bounds::range::Range;
use crate::compute::ir::operation::{Binary, NodeId, Unary};
use crate::compute::ir::place::Edge;
use crate::compute::ir::scalar::Scalar;
use crate::compute::kernel::builder::memory::{Address, Write};
use crate::compute::kernel::builder::scopes::Builder;
use crate::compute::kernel::builder::value::Value;
use crate::compute::kernel::number::Origin;

impl Lowering<'_> {
    pub(super) fn extent(&mut self, operand: usize, axis: usize) -> Value {
        let facts = &self.variant.operands[operand];
        let range = match facts.is_empty {
            true => Range::of(Scalar::I64),
            false => Range { low: (!facts.may_be_empty).into(), ..range_of_size(facts.is_short) },
        };
        let extent =
            self.code.number("extent", Origin::Extent { operand, axis }, Scalar::I64, range);
        extent.with_low_bits(facts.axes[axis].extent_alignment)
    }

    /// The address of the element that starts `bytes` past the first element of a tensor operand.
    pub(super) fn address(&mut self, operand: usize, bytes: Value) -> Address {
        let facts = &self.variant.operands[operand];
        self.code.operand(operand, facts.first, facts.is_written).at(bytes, facts.element_size)
    }

    /// The address of a tensor operand's element at `indices`, which must be in bounds.
    pub(super) fn element(&mut self, operand: usize, indices: &[Value]) -> Address {
        let bytes = self.offset(operand, indices);
        self.address(operand, bytes)
    }

    /// The byte offset from a tensor operand's first element to the one at in-bounds `indices`.
    fn offset(&mut self, operand: usize, indices: &[Value]) -> Value {
        let (facts, is_long) =
            (&self.variant.operands[operand], self.variant.schedule.style.has_long_addresses);
        let (sizes, mut bytes) = (range_of_size(facts.is_short), Value::index(0));
        for (axis, (index, known)) in indices.iter().zip(&facts.axes).enumerate() {
            let stride = known.stride.map(Value::index).unwrap_or_else(|| {
                let stride = self.code.number(
                    "stride",
                    Origin::Stride { operand, axis },
                    Scalar::I64,
                    sizes,
                );
                stride.with_low_bits(known.stride_alignment)
            });
            let index = index.within(sizes);
            let index = if is_long { self.code.lengthened(index) } else { index };
            bytes = self
                .code
                .mul_plus([index, stride, bytes], range_of_size(facts.is_short && !is_long).high);
        }
        self.code.named("address", bytes)
    }

    /// The byte offset of the element that `node` reads or writes in `lane`, one of the work-item's
    /// unrolled indices. Any border mode, such as clamping, first moves the indices in bounds.
    pub(super) fn locate(&mut self, node: NodeId, lane: &Lane) -> Value {
        let place = self.graph.place(node);
        let operand = place.operand as usize;
        if self.variant.operands[operand].is_empty {
            return Value::index(0);
        }
        let mut indices = self.indices(node, lane);
        for (axis, index) in indices.iter_mut().enumerate() {
            if let Some(edge) = place.edge.filter(|_| !self.is_known_inside(node, axis, *index)) {
                let extent = self.extent(operand, axis);
                let moved = moved_inside(
                    &mut self.code,
                    (edge, self.facts.is_near(node, axis)),
                    *index,
                    extent,
                );
                *index = moved.within(below(extent));
            }
        }
        let mut offset = self.offset(operand, &indices);
        let forces_offsets = self.variant.schedule.style.forces_offsets;
        if forces_offsets {
            let last: Vec<Value> =
                (0..indices.len()).map(|axis| self.extent(operand, axis).plus(-1)).collect();
            let last = self.offset(operand, &last);
            offset = self.code.forced_up_to(offset, last);
        }
        // An empty operand is still read where the result is ignored. One element stands in for it.
        let may_be_ignored = forces_offsets || place.edge == Some(Edge::Ignored);
        if may_be_ignored && self.variant.operands[operand].may_be_empty {
            let has_elements = self.has_elements(operand);
            offset = self.code.select(has_elements, offset, Value::index(0));
        }
        offset
    }

    fn has_elements(&mut self, operand: usize) -> Value {
        let axes = 0..self.variant.operands[operand].axes.len();
        let is_positive = |axis| {
            let extent = self.extent(operand, axis);
            self.code.less(Value::index(0), extent)
        };
        let tests: Vec<Value> = axes.map(is_positive).collect();
        self.code.all(tests)
    }

    /// Whether `index`, along `axis` of a read with a border mode, needs no bounds test. In
    /// unrolled code that reads at `x + 1`, that holds for every `x` but the last, so their loads
    /// can be joined.
    fn is_known_inside(&self, place: NodeId, axis: usize, index: Value) -> bool {
        // Every lane is an index of the job, so the facts hold for the other lanes too.
        let has_next_lane = || {
            let node = self.graph.place(place).indices[axis];
            let lanes = self.block.lanes(self.block.slots(node)[0].dimensions());
            let id = |value: &Value| value.term.map(|term| term.id);
            let is_next =
                |other: &Value| id(other) == id(&index) && other.constant == index.constant + 1;
            self.block.values(node, &lanes).iter().any(is_next)
        };
        (self.facts.is_from_start(place, axis) || index.range().low >= 0)
            && (self.facts.is_before_end(place, axis)
                || self.facts.is_at_most_end(place, axis) && has_next_lane())
    }

    /// The indices that the read or write `place` has in `lane`, one of the work-item's unrolled
    /// indices, before any border mode moves them in bounds.
    pub(super) fn indices(&self, place: NodeId, lane: &Lane) -> Vec<Value> {
        self.graph.place(place).indices.iter().map(|&index| self.block.value(index, lane)).collect()
    }

    /// Emits the test of whether the element that `node` reads or writes is in bounds, for `lane`,
    /// one of the work-item's unrolled indices.
    pub(super) fn is_inside(&mut self, node: NodeId, lane: &Lane) -> Value {
        let operand = self.graph.place(node).operand as usize;
        let mut is_inside = Value::truth(!self.variant.operands[operand].is_empty);
        for (axis, index) in self.indices(node, lane).into_iter().enumerate() {
            if !self.is_known_inside(node, axis, index) && is_inside.as_constant() != Some(0) {
                let extent = self.extent(operand, axis);
                let test = self.code.is_inside(index, extent);
                is_inside = self.code.binary(Binary::And, is_inside, test);
            }
        }
        self.code.named("is_inside", is_inside)
    }

    /// The address of the element that the node `place` reads or writes in `lane`, one of the
    /// work-item's unrolled indices. The node's code must have been emitted.
    pub(super) fn element_at(&mut self, place: NodeId, lane: &Lane) -> Address {
        self.address(self.graph.place(place).operand as usize, self.block.value(place, lane))
    }

    /// Loads the scalar at byte `offset` of the element that the node `place` refers to in `lane`,
    /// one of the work-item's unrolled indices.
    pub(super) fn read(
        &mut self,
        place: NodeId,
        lane: &Lane,
        offset: usize,
        scalar: Scalar,
    ) -> Value {
        if self.variant.operands[self.graph.place(place).operand as usize].is_empty {
            return Value::constant(scalar, 0);
        }
        let address = self.element_at(place, lane);
        self.code.load(address, offset, scalar)
    }

    /// Emits the output's stores for the indices that a work-item computes in unrolled code.
    /// `is_wanted` says, for each index, whether this work-item is the one to write it.
    pub(super) fn store_block(&mut self, mut is_wanted: impl FnMut(&mut Builder, &Lane) -> Value) {
        self.evaluate(&self.effect.roots());
        let mut writes = Vec::new();
        for lane in &self.block.lanes(self.block.all_dimensions()) {
            let condition = is_wanted(&mut self.code, lane);
            for store in self.effect.stores() {
                let (address, value) =
                    (self.element_at(store.place, lane), self.block.value(store.value, lane));
                writes.push((condition, Write { address, offset: store.offset as usize, value }));
            }
        }
        self.store_where(writes);
    }

    /// Emits each write under its condition. Writes with equal conditions share one `if`.
    pub(super) fn store_where(&mut self, writes: Vec<(Value, Write)>) {
        let mut groups: Vec<(Value, Vec<Write>)> = Vec::new();
        for (condition, write) in writes {
            match groups.iter_mut().find(|group| group.0 == condition) {
                Some(group) => group.1.push(write),
                None => groups.push((condition, vec![write])),
            }
        }
        let pending: Vec<_> =
            groups.into_iter().map(|group| (group.0, self.code.prepare_stores(group.1))).collect();
        for (condition, stores) in pending {
            self.when(condition, |this| this.code.commit(stores));
        }
    }

    /// Emits the output's stores for every index that a work-item computes in unrolled code.
    pub(super) fn store_all(&mut self) {
        self.store_block(|_, _| Value::truth(true));
    }
}

/// Moves an index inside an axis that is not empty, by the border mode `edge`. `is_near` says that
/// the index is known to be within one reflection of the axis.
fn moved_inside(
    code: &mut Builder,
    (edge, is_near): (Edge, bool),
    index: Value,
    extent: Value,
) -> Value {
    let (zero, last) = (Value::index(0), extent.plus(-1));
    match edge {
        Edge::Ignored => {
            let is_inside = code.is_inside(index, extent);
            code.select(is_inside, index, zero)
        }
        Edge::Replicate => {
            let raised = code.max(index, zero);
            code.min(raised, last)
        }
        Edge::Wrap => {
            let (is_before_end, lowered) = (code.less(index, extent), code.sub(index, extent));
            let near = code.select(is_before_end, index, lowered);
            let near = if is_near { near } else { code.rare_remainder(near, extent) };
            let (is_negative, raised) = (code.less(near, zero), code.add(near, extent));
            code.select(is_negative, raised, near)
        }
        Edge::Reflect => {
            // One element reflects to itself.
            let period = code.add(last, last);
            let period = code.max(period, Value::index(1));
            let near = if is_near { index } else { code.rare_remainder(index, period) };
            let folded = code.unary(Unary::Abs, near, Scalar::I64);
            let most = last.range().high;
            let from_last =
                code.binary_within(Binary::Sub, last, folded, Range { low: -most, high: most });
            let distance = code.unary(Unary::Abs, from_last, Scalar::I64);
            code.sub(last, distance)
        }
    }
}
