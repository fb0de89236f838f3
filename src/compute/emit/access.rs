//! From indices to addresses: borders, strides, reads and writes.

use super::chunks::{Neighbours, Writes};
use super::code::Code;
use super::emitter::Emitter;
use super::value::{LowBits, Value};
use crate::compute::bounds::range::Range;
use crate::compute::ir::graph::{Binary, Edge, NodeId, Unary};
use crate::compute::ir::job::WIDEST_ACCESS;
use crate::compute::ir::scalar::Scalar;

/// One word for an element.
#[derive(Clone, Copy)]
pub(super) struct Write {
    pub operand: usize,
    pub address: Value,
    pub offset: usize,
    pub value: Value,
}

impl Emitter<'_> {
    pub(super) fn extent(&mut self, operand: usize, axis: usize) -> Value {
        let extent = self.subject.job.operands[operand].shape[axis];
        self.code.size(format_args!("extent_{operand}_{axis}"), extent)
    }

    /// The bytes from an operand's first element to the one at `indices`, which are inside it.
    pub(super) fn address(&mut self, operand: usize, indices: &[Value]) -> Value {
        let layout = &self.subject.job.operands[operand];
        let first_constant =
            if self.subject.plan.is_small { indices.len() - 1 } else { layout.first_row_axis() };
        let mut address = Value::index(0);
        for (axis, (&index, &stride)) in indices.iter().zip(&*layout.strides).enumerate() {
            let stride = match axis < first_constant {
                true => self.code.size(format_args!("stride_{operand}_{axis}"), stride),
                false => Value::index(stride),
            };
            // A CPU's compiler sees a run of memory more easily in arithmetic as wide as a pointer.
            let index =
                if self.subject.tuning.is_gpu { index } else { self.code.lengthened(index) };
            address = self.code.mul_plus(index, stride, address);
        }
        address
    }

    /// The address of a place, after its edge has moved these indices inside.
    pub(super) fn locate(&mut self, node: NodeId, indices: &[Value]) -> Value {
        let place = self.subject.job.graph.place(node);
        let operand = place.operand as usize;
        if self.subject.job.operands[operand].num_elements() == 0 {
            return Value::index(0);
        }
        let inside = indices.iter().enumerate().map(|(axis, &index)| match place.edge {
            Some(edge) if self.may_be_outside(node, axis, index) => {
                let extent = self.extent(operand, axis);
                let moved = self.code.moved_inside(edge, index, extent);
                self.code.narrowed(moved, Range::below(extent.range().high as usize))
            }
            _ => index,
        });
        let inside: Vec<_> = inside.collect();
        self.address(operand, &inside)
    }

    /// Whether these indices of a place are inside its operand.
    pub(super) fn is_inside(&mut self, node: NodeId, indices: &[Value]) -> Value {
        let operand = self.subject.job.graph.place(node).operand as usize;
        if self.subject.job.operands[operand].num_elements() == 0 {
            return Value::constant(Scalar::Bool, 0);
        }
        let mut tests = Vec::new();
        for (axis, &index) in indices.iter().enumerate() {
            if self.may_be_outside(node, axis, index) {
                let extent = self.extent(operand, axis);
                tests.push(self.code.binary(Binary::LessOrEqual, Value::index(0), index));
                tests.push(self.code.less(index, extent));
            }
        }
        self.code.all(tests)
    }

    /// The proof speaks for a coordinate that has taken in other axes, and the value for the inside
    /// of a plan's blocks.
    fn may_be_outside(&self, node: NodeId, axis: usize, index: Value) -> bool {
        let job = self.subject.job;
        let inside = Range::below(job.operand_at(node).shape[axis]);
        let proved = self.subject.proof.range(job.graph.place(node).indices[axis]);
        !proved.is_within(inside) && !index.range().is_within(inside)
    }

    /// The word at `offset` in the element at `address`.
    pub(super) fn read(
        &mut self,
        operand: usize,
        address: Value,
        offset: usize,
        scalar: Scalar,
    ) -> Value {
        if self.subject.job.operands[operand].num_elements() == 0 {
            return self.code.literal(scalar, 0);
        }
        let (key, word) = (
            (operand, address.variable.map(|variable| variable.name)),
            address.constant + offset as i128,
        );
        let (neighbours, name) =
            (self.neighbours(operand, address, scalar), self.code.new_name("v"));
        let loads = self.code.loads(key, neighbours);
        loads.elements.push(address.constant);
        let name = *loads.words.entry(word).or_insert(name);
        Value::variable(scalar, name, scalar, Range::of(scalar))
    }

    /// Writes whole elements, after every read of the block.
    pub(super) fn write(&mut self, writes: impl IntoIterator<Item = Write>) {
        let mut groups: Vec<(_, Writes)> = Vec::new();
        for Write { operand, address, offset, value } in writes {
            let key = (operand, address.variable.map(|variable| variable.name));
            let position = groups.iter().rposition(|group| group.0 == key).unwrap_or_else(|| {
                groups.push((key, self.neighbours(operand, address, value.scalar)));
                groups.len() - 1
            });
            let group = &mut groups[position].1;
            group.elements.push(address.constant);
            group
                .words
                .insert(address.constant + offset as i128, self.code.text(value, value.scalar));
        }
        for statement in groups.iter().flat_map(|(_, group)| group.statements()) {
            self.code.statement(statement);
        }
    }

    /// A pointer to the 32-bit word at `address`, for atomic functions.
    pub(super) fn counter(&mut self, operand: usize, address: Value) -> String {
        self.operands.insert(operand);
        format!(
            "(volatile __global uint *)(first_{operand} + {})",
            self.code.text(address, Scalar::I64)
        )
    }

    fn neighbours<W>(&mut self, operand: usize, address: Value, scalar: Scalar) -> Neighbours<W> {
        self.operands.insert(operand);
        let layout = &self.subject.job.operands[operand];
        let first = LowBits::below(WIDEST_ACCESS, layout.misalignment);
        Neighbours {
            pointer: format!("first_{operand}"),
            variable: address.variable.map(|variable| self.code.name(variable.name).into()),
            low_bits: self
                .subject
                .tuning
                .is_gpu
                .then(|| address.without_constant().low_bits().add(first)),
            scalar,
            element_size: layout.element_size(),
            elements: Vec::new(),
            words: Default::default(),
        }
    }
}

impl Code {
    /// Where `edge` takes an index on an axis that is not empty.
    fn moved_inside(&mut self, edge: Edge, index: Value, extent: Value) -> Value {
        let last = self.sub(extent, Value::index(1));
        match edge {
            Edge::Ignored | Edge::Replicate => {
                let raised = self.binary(Binary::Max, index, Value::index(0));
                self.min(raised, last)
            }
            Edge::Wrap => self.wrapped(index, extent),
            Edge::Reflect => {
                let period = self.add(last, last);
                let one_mirror = Range { low: -last.range().high, high: period.range().high };
                let folded = if index.range().is_within(one_mirror) {
                    self.unary(Unary::Abs, index, Scalar::I64)
                } else {
                    // One element reflects to itself.
                    let period = self.binary(Binary::Max, period, Value::index(1));
                    self.wrapped(index, period)
                };
                let mirrored = self.sub(period, folded);
                self.min(folded, mirrored)
            }
        }
    }

    /// The remainder that is never negative.
    fn wrapped(&mut self, index: Value, period: Value) -> Value {
        let length = period.range().high;
        let near = if index.range().is_within(Range { low: -length, high: 2 * length - 1 }) {
            let (is_before_end, lowered) = (self.less(index, period), self.sub(index, period));
            self.select(is_before_end, index, lowered)
        } else {
            self.binary(Binary::Rem, index, period)
        };
        let (is_negative, raised) = (self.less(near, Value::index(0)), self.add(near, period));
        let wrapped = self.select(is_negative, raised, near);
        self.narrowed(wrapped, Range::below(length as usize))
    }
}
