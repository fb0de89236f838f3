//! How a part of a job's graph uses its coordinates.

use super::planner::Planner;
use crate::compute::ir::flow::{Coordinates, needed_by};
use crate::compute::ir::graph::between;
use crate::compute::ir::operand::MAX_CHANNELS;
use crate::compute::ir::operation::{Level, NodeId, Operation};

pub(super) struct Usage<'a> {
    planner: &'a Planner<'a>,
    /// The node of every array access, whether it reads or writes.
    pub places: Vec<NodeId>,
    /// The index variables that are used for anything but directly indexing an array with no border
    /// mode.
    pub computed: Coordinates,
    /// The index variables that decide how often the body of some loop, branch or reduction runs.
    pub controlling: Coordinates,
    pub has_regions: bool,
    pub reads_target: bool,
}

impl<'a> Usage<'a> {
    /// Finds how `roots`, and all that they need, use arrays and index variables. The loops,
    /// branches and reductions in `skipped` are left out.
    pub fn of(planner: &'a Planner<'a>, roots: &[NodeId], skipped: &[NodeId]) -> Self {
        let is_needed = needed_by(planner.graph, roots, |region| !skipped.contains(&region));
        let nodes =
            planner.graph.all().filter(|node| is_needed[node.index()] && !skipped.contains(node));
        Self::of_nodes(planner, roots, nodes)
    }

    /// Finds how the body of the loop, branch or reduction at `region` uses arrays and index
    /// variables.
    pub fn inside(planner: &'a Planner<'a>, region: NodeId) -> Self {
        let nodes = between(planner.graph.body(region)).filter(|&node| planner.flow.is_live(node));
        Self::of_nodes(planner, &planner.graph.region(region).yields, nodes)
    }

    fn of_nodes(
        planner: &'a Planner<'a>,
        roots: &[NodeId],
        nodes: impl Iterator<Item = NodeId>,
    ) -> Self {
        let (job, graph) = (planner.job, planner.graph);
        let mut usage = Self {
            planner,
            places: Vec::new(),
            computed: 0,
            controlling: 0,
            has_regions: false,
            reads_target: false,
        };
        let mut note_computed = |node: NodeId| {
            if let Operation::Coordinate(level) = graph[node].operation {
                usage.computed |= 1 << level;
            }
        };
        roots.iter().copied().for_each(&mut note_computed);
        let mut reported = 0;
        for node in nodes {
            // A report of an overflow gives the index, so its axes must not be merged.
            reported |= planner.flow.of_overflow_at(graph, node);
            match graph[node].operation {
                Operation::Place(_) => {
                    usage.places.push(node);
                    if graph.place(node).edge.is_none() {
                        continue;
                    }
                }
                Operation::Read { place, .. } => {
                    usage.reads_target |= job.operand_at(place).is_written
                }
                Operation::Region(_) => {
                    usage.has_regions = true;
                    usage.controlling |= planner.flow.controlling(graph, node);
                    graph.region(node).outputs().for_each(&mut note_computed);
                }
                _ => {}
            }
            graph.visit_uses(graph[node].operation, &mut note_computed);
        }
        usage.computed |= usage.controlling | reported;
        usage
    }

    /// Finds how the whole expression, less its dead code, uses arrays and index variables.
    pub fn of_effect(planner: &'a Planner<'a>) -> Self {
        Self::of(planner, &planner.job.formula.effect.roots(), &[])
    }

    /// Whether two axes can be merged: for every access, one step along `outer` is the same as
    /// `extent` steps along `inner`, and nothing computes with either coordinate.
    pub fn continues(&self, outer: Level, inner: Level, extent: usize) -> bool {
        let (job, graph) = (self.planner.job, self.planner.graph);
        let bytes = |place: NodeId, level: Level| -> u128 {
            let indexes = |index| graph[index].operation == Operation::Coordinate(level as u32);
            let axes = graph.place(place).indices.iter().zip(&*job.operand_at(place).strides);
            axes.filter(|(index, _)| indexes(**index)).map(|(_, &stride)| stride as u128).sum()
        };
        self.computed & (1 << outer | 1 << inner) == 0
            && self
                .places
                .iter()
                .all(|&place| bytes(place, outer) == bytes(place, inner) * extent as u128)
    }

    pub fn depends(&self, node: NodeId, level: Level) -> bool {
        self.planner.flow.depends(node) >> level & 1 == 1
    }

    /// How many bytes the array access `place` moves along its row when the index variable `level`
    /// grows by 1, if it moves only a few elements. Ignores strides, so that layout cannot change
    /// the order of a sum.
    pub fn step_along_row(&self, place: NodeId, level: Level) -> Option<f64> {
        let (indices, operand) =
            (&self.planner.graph.place(place).indices, self.planner.job.operand_at(place));
        let axis = indices.iter().position(|&index| self.depends(index, level))?;
        let elements = match operand.shape[axis + 1..].iter().product() {
            channels @ 1..=MAX_CHANNELS => channels,
            _ => return None,
        };
        let step = self.planner.steps().along(indices[axis], level)?.abs();
        (step > 0.0 && step <= MAX_CHANNELS as f64)
            .then(|| step * (elements * operand.element_size()) as f64)
    }

    /// Whether the index variable `level` moves some array access from row to row, while its place
    /// in the row follows an outer index variable.
    pub fn goes_down_columns(&self, level: Level) -> bool {
        self.places.iter().any(|&place| {
            self.depends(place, level)
                && self.step_along_row(place, level).is_none()
                && (0..level).any(|outer| self.step_along_row(place, outer).is_some())
        })
    }

    /// The greatest [`step_along_row`](Self::step_along_row) of any array access, in bytes, for the
    /// index variable `level`.
    pub fn widest_step(&self, level: Level) -> Option<f64> {
        self.places.iter().filter_map(|&place| self.step_along_row(place, level)).reduce(f64::max)
    }

    /// The [`step_along_row`](Self::step_along_row), in bytes, of the largest array that has one
    /// for the index variable `level`. Most of what is read comes from that array.
    pub fn streamed_step(&self, level: Level) -> Option<f64> {
        let bytes = |place| {
            let operand = self.planner.job.operand_at(place);
            operand.num_elements() * operand.element_size()
        };
        let steps = self
            .places
            .iter()
            .filter_map(|&place| Some((bytes(place), self.step_along_row(place, level)?)));
        steps.max_by_key(|step| step.0).map(|step| step.1)
    }

    /// Whether the index variable `level` chooses among a pixel's channels.
    pub fn chooses_channels(&self, level: Level) -> bool {
        let (job, graph) = (self.planner.job, self.planner.graph);
        let indexes_channels = |&place: &NodeId| match (
            &graph.place(place).indices[..],
            &job.operand_at(place).shape[..],
        ) {
            ([_, .., index], [.., ..=MAX_CHANNELS]) => {
                self.planner.steps().along(*index, level).is_some()
            }
            _ => false,
        };
        let picks_channel = |node: NodeId| {
            matches!(graph[node].operation, Operation::Channel { .. })
                && self.planner.flow.is_live(node)
                && self.depends(node, level)
        };
        self.places.iter().any(indexes_channels) || graph.all().any(picks_channel)
    }
}
