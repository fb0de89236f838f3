//! Writing the code of a graph's nodes, for all the lanes of a block.

use rustc_hash::FxHashSet;

use super::block::{Lane, PerLane};
use super::lowering::Lowering;
use crate::compute::bounds::range::Range;
use crate::compute::ir::operation::{NodeId, Operation};
use crate::compute::kernel::builder::value::Value;
use crate::compute::kernel::number::Origin;

impl Lowering<'_> {
    /// Emits the code of the expression nodes `roots` and of all that they depend on, except nodes
    /// whose code is already in scope.
    pub(super) fn evaluate(&mut self, roots: &[NodeId]) {
        let (mut needed, mut pending) = (FxHashSet::default(), roots.to_vec());
        while let Some(node) = pending.pop() {
            if self.block.has(node) || !needed.insert(node) {
                continue;
            }
            match self.graph.as_region(node) {
                Some(_) => pending.extend(self.flow.captures(self.graph, node)),
                None => {
                    self.graph.visit_uses(self.graph[node].operation, |used| pending.push(used))
                }
            }
        }
        let mut needed: Vec<NodeId> = needed.into_iter().collect();
        needed.sort_unstable();
        for node in needed {
            let slots = match self.graph[node].operation {
                Operation::Region(_) => self.region(node),
                Operation::Coordinate(level) => vec![self.block.coordinate(level as usize)],
                Operation::Carried { region, slot } | Operation::Result { region, slot } => {
                    vec![self.block.slots(region)[slot as usize].clone()]
                }
                _ => vec![self.in_every_lane(node)],
            };
            self.block.define(node, slots);
        }
    }

    fn in_every_lane(&mut self, node: NodeId) -> PerLane {
        let mut dimensions = 0;
        self.graph.visit_uses(self.graph[node].operation, |used| {
            dimensions |= self.block.slots(used)[0].dimensions()
        });
        let values =
            self.block.lanes(dimensions).iter().map(|lane| self.in_lane(node, lane)).collect();
        self.block.per_lane(dimensions, values)
    }

    /// Emits the code of an expression's node for `lane`, one of the work-item's unrolled indices,
    /// and returns its value. A node that names a tensor's element gives that element's byte
    /// offset.
    fn in_lane(&mut self, node: NodeId, lane: &Lane) -> Value {
        let (scalar, value) = (self.graph[node].scalar, |used| self.block.value(used, lane));
        let known = self.facts.range(node).meet(Range::of(scalar)).expect("both ranges have 0");
        let value = match self.graph[node].operation {
            Operation::Integer(index) => match self.variant.constants[index as usize] {
                Some(bits) => Value::from_bits(scalar, bits),
                None => self.code.number("integer", Origin::Integer(index as usize), scalar, known),
            },
            Operation::Argument(index) => {
                let origin = Origin::Argument(self.variant.first_equal[index as usize]);
                return self.code.number("argument", origin, scalar, Range::of(scalar));
            }
            Operation::Zero => Value::index(0),
            Operation::Extent { operand, axis } => self.extent(operand as usize, axis as usize),
            Operation::Place(_) => return self.locate(node, lane),
            Operation::Read { place, offset } => self.read(place, lane, offset as usize, scalar),
            Operation::IsInside(place) => self.is_inside(place, lane),
            Operation::Channel { index, count } => {
                value(index).within(Range::below(count as usize))
            }
            Operation::Unary(operation, a) => self.code.unary(operation, value(a), scalar),
            Operation::Binary(operation, a, b) => {
                self.code.binary_within(operation, value(a), value(b), known)
            }
            Operation::Select { condition, if_true, if_false } => {
                self.code.select(value(condition), value(if_true), value(if_false))
            }
            Operation::MulAdd(a, b, c) => self.code.fused_multiply_add([a, b, c].map(value)),
            other => unreachable!("{other:?} is not evaluated lane by lane"),
        };
        if let Some(check) = self.graph.check_of(node) {
            self.check_overflow(check, lane, value);
        }
        if scalar.is_float() { value } else { value.within(known) }
    }
}
