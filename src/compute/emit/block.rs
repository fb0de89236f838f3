//! Going through the graph once for all the lanes of a block.

use super::emitter::Emitter;
use super::value::Value;
use crate::compute::bounds::range::Range;
use crate::compute::ir::graph::{NodeId, Operation};
use crate::compute::plan::axis::Axis;
use crate::compute::plan::flow::Coordinates;
use crate::compute::plan::usage::Usage;
use crate::layout::MAX_RANK;

/// The value of each coordinate in a block's first lane.
pub(super) type Origin = [Value; 2 * MAX_RANK];

pub(super) fn zero_origin() -> Origin {
    [Value::index(0); 2 * MAX_RANK]
}

/// The value of each live node in each lane. Lanes are numbered in row-major order.
pub(super) struct Block<'a> {
    usage: &'a Usage,
    /// The coordinate and the length of each unrolled axis, innermost first.
    unrolled: Vec<(usize, usize)>,
    /// Lanes that differ only in coordinates that a node does not depend on share one entry.
    values: Vec<Vec<Value>>,
}

impl Block<'_> {
    pub(super) fn num_lanes(&self) -> usize {
        self.unrolled.iter().map(|&(_, length)| length).product()
    }

    pub(super) fn value(&self, node: NodeId, lane: usize) -> Value {
        let (mut entry, mut entries) = (0, 1);
        for (_, length, step) in self.steps(lane, self.usage.depends(node)) {
            entry += step * entries;
            entries *= length;
        }
        self.values[node.index()][entry]
    }

    /// How far along a coordinate a lane is from the first.
    pub(super) fn step(&self, lane: usize, coordinate: usize) -> usize {
        self.steps(lane, 1 << coordinate).next().map_or(0, |(_, _, step)| step)
    }

    /// For each unrolled coordinate among these, its length and how far along it `lane` is.
    fn steps(
        &self,
        mut lane: usize,
        among: Coordinates,
    ) -> impl Iterator<Item = (usize, usize, usize)> {
        self.unrolled.iter().filter_map(move |&(coordinate, length)| {
            let step = lane % length;
            lane /= length;
            (among & 1 << coordinate != 0).then_some((coordinate, length, step))
        })
    }

    /// The first lane of each of a node's entries.
    fn distinct_lanes(&self, node: NodeId) -> Vec<usize> {
        let (mut lanes, mut stride) = (vec![0], 1);
        for &(coordinate, length) in &self.unrolled {
            if self.usage.depends(node) & 1 << coordinate != 0 {
                lanes = (0..length)
                    .flat_map(|step| lanes.iter().map(move |lane| lane + step * stride))
                    .collect();
            }
            stride *= length;
        }
        lanes
    }
}

impl<'a> Emitter<'a> {
    /// Writes the graph's code for one block of `axes`.
    pub(super) fn evaluate(&mut self, origin: &Origin, axes: &[Axis]) -> Block<'a> {
        let (graph, usage) = (&self.subject.job.graph, self.subject.usage);
        let unrolled = axes
            .iter()
            .rev()
            .filter(|axis| axis.block > 1)
            .map(|axis| (axis.coordinate, axis.block));
        let mut block = Block {
            usage,
            unrolled: unrolled.collect(),
            values: Vec::with_capacity(graph.nodes.len()),
        };
        assert!(block.steps(0, usage.bounding).next().is_none(), "lanes run their loops together");

        // How many of the open loops are, or are inside, one that is left out.
        let mut idle_loops = 0;
        for (node, recorded) in graph.iter() {
            let mut values = Vec::new();
            match recorded.operation {
                Operation::Loop { start, end } => {
                    let bounds = (idle_loops == 0 && usage.is_live(node))
                        .then(|| [start, end].map(|each| block.value(each, 0)));
                    match bounds.filter(|[start, end]| {
                        Range::counting(start.range(), end.range()).is_some()
                    }) {
                        Some([start, end]) => {
                            values.push(self.code.open_loop([start, end, Value::index(1)], None))
                        }
                        None => idle_loops += 1,
                    }
                }
                Operation::EndLoop if idle_loops > 0 => idle_loops -= 1,
                Operation::EndLoop => self.code.close(),
                _ if idle_loops == 0 && usage.is_live(node) => {
                    values.extend(
                        block
                            .distinct_lanes(node)
                            .into_iter()
                            .map(|lane| self.lane(origin, &block, node, lane)),
                    );
                }
                _ => {}
            }
            block.values.push(values);
        }
        block
    }

    /// The indices of a place in one lane, before its edge moves them.
    pub(super) fn indices(&self, block: &Block<'_>, place: NodeId, lane: usize) -> Vec<Value> {
        self.subject
            .job
            .graph
            .place(place)
            .indices
            .iter()
            .map(|&index| block.value(index, lane))
            .collect()
    }

    /// The value of a place is its address.
    fn lane(&mut self, origin: &Origin, block: &Block<'_>, node: NodeId, lane: usize) -> Value {
        let job = self.subject.job;
        let (scalar, value) = (job.graph[node].scalar, |used| block.value(used, lane));
        match job.graph[node].operation {
            Operation::Integer(index) => {
                let integer = scalar.integer(job.integers[index as usize]);
                match self.subject.is_constant[index as usize] {
                    true => Value::constant(scalar, integer),
                    false => self.code.known(format_args!("integer_{index}"), scalar, integer),
                }
            }
            Operation::Argument(index) => {
                self.code.argument(scalar, self.subject.first_equal[index as usize])
            }
            Operation::Coordinate(axis) => {
                origin[axis as usize].plus(block.step(lane, axis as usize) as i128)
            }
            Operation::Extent { operand, axis } => self.extent(operand as usize, axis as usize),
            Operation::Place(_) => self.locate(node, &self.indices(block, node, lane)),
            Operation::Read { place, offset } => self.read(
                job.graph.place(place).operand as usize,
                value(place),
                offset as usize,
                scalar,
            ),
            Operation::IsInside(place) => self.is_inside(place, &self.indices(block, place, lane)),
            Operation::Channel { index, .. } => value(index),
            Operation::Unary(operation, a) => self.code.unary(operation, value(a), scalar),
            Operation::Binary(operation, a, b) => self.code.binary(operation, value(a), value(b)),
            Operation::Select { condition, if_true, if_false } => {
                self.code.select(value(condition), value(if_true), value(if_false))
            }
            Operation::MulAdd(a, b, c) => self.code.mul_add([a, b, c].map(value)),
            Operation::Variable(first) => self.code.state(value(first)),
            Operation::Get(variable) => self.code.get(value(variable)),
            Operation::Set { variable, value: next } => {
                self.code.set(value(variable), value(next));
                value(next)
            }
            Operation::Loop { .. } | Operation::EndLoop => {
                unreachable!("a loop is not of one lane")
            }
        }
    }
}
