//! How a job's graph uses its coordinates.

use std::collections::BTreeMap;

use super::flow::{Coordinates, Flow};
use super::lines::{Line, lines};
use super::weights::{Weight, weights};
use crate::compute::bounds::proof::Proof;
use crate::compute::bounds::range::Range;
use crate::compute::ir::graph::{Graph, NodeId, Operation};
use crate::compute::ir::job::{Effect, Job, MAX_CHANNELS, Operand};

pub(in crate::compute) struct Usage {
    flow: Flow,
    lines: Vec<Option<Line>>,
    /// Every place that is read or written.
    pub(super) places: Vec<NodeId>,
    /// The coordinates that are used for more than to index an operand that they are inside.
    pub(super) computed: Coordinates,
    /// Those that some loop's bounds depend on.
    pub(in crate::compute) bounding: Coordinates,
    /// Those that choose among a pixel's channels.
    pub(super) choosing_channels: Coordinates,
    /// Those of one element of each operand that has a new one for every index.
    pub(super) bytes: usize,
    pub(super) has_loops: bool,
    pub(super) reads_target: bool,
    pub(super) weights: BTreeMap<Coordinates, Weight>,
}

impl Usage {
    pub(in crate::compute) fn of(job: &Job, proof: &Proof) -> Self {
        let flow = Flow::of(job, proof);
        let lines = lines(job, proof, &flow);
        let mut usage = Self {
            weights: weights(job, proof, &flow, &lines),
            flow,
            lines,
            places: Vec::new(),
            computed: 0,
            bounding: 0,
            choosing_channels: 0,
            bytes: 0,
            has_loops: false,
            reads_target: false,
        };
        for (node, _) in job.graph.iter() {
            if usage.is_live(node) {
                usage.note_uses(job, proof, node);
            }
        }
        job.effect.visit_roots(|root| usage.note_computed(&job.graph, root));
        let indices: usize = job.extents().fold(1, usize::saturating_mul);
        let streamed = job.operands.iter().filter(|operand| operand.num_elements() >= indices);
        usage.bytes = streamed.map(Operand::element_size).sum();
        usage
    }

    /// Whether the node may run, and the job's effect needs it.
    pub(in crate::compute) fn is_live(&self, node: NodeId) -> bool {
        self.flow.is_live[node.index()]
    }

    /// The coordinates that its value may change with.
    pub(in crate::compute) fn depends(&self, node: NodeId) -> Coordinates {
        self.flow.depends[node.index()]
    }

    pub(super) fn line(&self, node: NodeId) -> Option<Line> {
        self.lines[node.index()]
    }

    /// Roughly the instructions for one index.
    pub(in crate::compute) fn cost(&self) -> f64 {
        self.weights.values().map(|weight| weight.time).sum()
    }

    /// Whether one step along `outer` is, for everything, the same as `extent` along `inner`.
    pub(super) fn continues(&self, job: &Job, outer: usize, inner: usize, extent: usize) -> bool {
        let bytes = |place: NodeId, coordinate: usize| -> u128 {
            let indexes =
                |index| job.graph[index].operation == Operation::Coordinate(coordinate as u32);
            let axes = job.graph.place(place).indices.iter().zip(&*job.operand_at(place).strides);
            axes.filter(|(index, _)| indexes(**index)).map(|(_, &stride)| stride as u128).sum()
        };
        self.computed & (1 << outer | 1 << inner) == 0
            && self
                .places
                .iter()
                .all(|&place| bytes(place, outer) == bytes(place, inner) * extent as u128)
    }

    /// The bytes that a step of `coordinate` moves `place` along its row, if it is a short step and
    /// stays in the row. It asks no strides, as the order of a reduction must not.
    pub(super) fn step_along_row(
        &self,
        job: &Job,
        place: NodeId,
        coordinate: usize,
    ) -> Option<usize> {
        let (indices, operand) = (&job.graph.place(place).indices, job.operand_at(place));
        let axis = indices.iter().position(|&index| self.depends(index) & 1 << coordinate != 0)?;
        let elements = match operand.shape[axis + 1..] {
            [] => 1,
            [channels @ 1..=MAX_CHANNELS] => channels,
            _ => return None,
        };
        let line = self.line(indices[axis]).filter(|line| line.coordinate == coordinate)?;
        let is_short = (1..=MAX_CHANNELS as i128).contains(&line.step.abs());
        is_short.then(|| line.step.unsigned_abs() as usize * elements * operand.element_size())
    }

    /// The longest such step of any place.
    pub(super) fn widest_step(&self, job: &Job, coordinate: usize) -> Option<usize> {
        self.places.iter().filter_map(|&place| self.step_along_row(job, place, coordinate)).max()
    }

    fn note_uses(&mut self, job: &Job, proof: &Proof, node: NodeId) {
        let graph = &job.graph;
        match graph[node].operation {
            Operation::Place(_) => {
                self.places.push(node);
                let (indices, shape) = (&graph.place(node).indices, job.operand_at(node).shape);
                // A bin's number is computed from its indices.
                let is_bin =
                    matches!(job.effect, Effect::Accumulate { place, .. } if place == node);
                for (&index, &extent) in indices.iter().zip(&*shape) {
                    if is_bin || !proof.range(index).is_within(Range::below(extent)) {
                        self.note_computed(graph, index);
                    }
                }
                if let ([_, .., index], [.., ..=MAX_CHANNELS]) = (&indices[..], &shape[..]) {
                    self.choosing_channels |=
                        self.line(*index).map_or(0, |line| 1 << line.coordinate);
                }
                return;
            }
            Operation::Channel { index, .. } => self.choosing_channels |= self.depends(index),
            Operation::Read { place, .. } => self.reads_target |= job.operand_at(place).is_written,
            Operation::Loop { .. } => {
                self.has_loops = true;
                self.bounding |= self.depends(node);
            }
            _ => {}
        }
        graph.visit_uses(graph[node].operation, |used| self.note_computed(graph, used));
    }

    fn note_computed(&mut self, graph: &Graph, node: NodeId) {
        if let Operation::Coordinate(axis) = graph[node].operation {
            self.computed |= 1 << axis;
        }
    }
}
