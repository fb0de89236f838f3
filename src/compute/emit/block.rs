//! Going through the graph once for all the lanes of a block.

use std::ops;

use super::emitter::Emitter;
use super::value::Value;
use crate::compute::bounds::range::Range;
use crate::compute::ir::graph::{Binary, NodeId, Operation};
use crate::compute::ir::scalar::Scalar;
use crate::compute::plan::axis::Axis;
use crate::compute::plan::flow::Coordinates;
use crate::compute::plan::usage::Usage;
use crate::layout::MAX_RANK;

/// The most nodes, over all lanes, and the most steps that a loop is unrolled into.
const UNROLLED_NODES: usize = 2048;
const MAX_UNROLLED_STEPS: usize = 16;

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
            values: vec![Vec::new(); graph.nodes.len()],
        };
        assert!(block.steps(0, usage.bounding).next().is_none(), "lanes run their loops together");

        self.evaluate_nodes(origin, &mut block, 0..graph.nodes.len());
        block
    }

    /// The nodes hold whole loops.
    fn evaluate_nodes(
        &mut self,
        origin: &Origin,
        block: &mut Block<'_>,
        mut nodes: ops::Range<usize>,
    ) {
        let graph = &self.subject.job.graph;
        while let Some(node) = nodes.next().map(|node| NodeId(node as u32)) {
            let is_live = block.usage.is_live(node);
            if let Operation::Loop { start, end } = graph[node].operation {
                let body = graph.body_of(node);
                nodes.start = body.end + 1;
                if is_live {
                    let bounds = [start, end].map(|bound| block.value(bound, 0));
                    self.evaluate_loop(origin, block, (node, body), bounds);
                }
            } else if is_live {
                let lanes = block.distinct_lanes(node).into_iter();
                block.values[node.index()] =
                    lanes.map(|lane| self.lane(origin, block, node, lane)).collect();
            }
        }
    }

    /// A GPU gets several steps of a short loop at once, so that their reads are wide and are under
    /// way together. Its compiler does worse when it is asked to unroll.
    fn evaluate_loop(
        &mut self,
        origin: &Origin,
        block: &mut Block<'_>,
        (counter, body): (NodeId, ops::Range<usize>),
        [start, end]: [Value; 2],
    ) {
        let nodes = &self.subject.job.graph.nodes[body.clone()];
        let is_innermost = !nodes.iter().any(|node| node.operation == Operation::EndLoop);
        let trips = end.range().binary(Binary::Sub, start.range(), Scalar::I64).only_value();
        let is_unrolled = is_innermost && self.subject.tuning.is_gpu && !self.subject.plan.is_small;
        let room =
            (UNROLLED_NODES / (nodes.len().max(1) * block.num_lanes())).min(MAX_UNROLLED_STEPS);
        let mut stretches = vec![([start, end], 1)];
        if let Some(trips) =
            trips.filter(|&trips| is_unrolled && room > 1 && trips >= MAX_UNROLLED_STEPS as i128)
        {
            let steps = 1 << room.ilog2();
            let count = self.code.sub(end, start);
            let left =
                self.code.binary(Binary::And, count, Value::constant(Scalar::I64, steps - 1));
            let middle = self.code.sub(end, left);
            stretches = vec![([start, middle], steps), ([middle, end], 1)];
            stretches.truncate(if trips % steps == 0 { 1 } else { 2 });
        }
        for ([start, end], steps) in stretches {
            let Some(range) = Range::counting(start.range(), end.range()) else { continue };
            let first =
                self.code.open_loop([start, end, Value::constant(Scalar::I64, steps)], None);
            let first =
                self.code.narrowed(first, Range { high: range.high - (steps - 1), ..range });
            for step in 0..steps {
                block.values[counter.index()] = vec![first.plus(step)];
                self.evaluate_nodes(origin, block, body.clone());
            }
            self.code.close();
        }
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
