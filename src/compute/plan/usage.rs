//! How a job's graph uses its coordinates.

use std::collections::BTreeMap;

use crate::compute::bounds::proof::Proof;
use crate::compute::bounds::range::Range;
use crate::compute::ir::graph::{Binary, Graph, NodeId, Operation, Unary};
use crate::compute::ir::job::{Effect, Job, MAX_CHANNELS};
use crate::compute::ir::scalar::Scalar;

/// A set of coordinates, with a bit for each.
pub(in crate::compute) type Coordinates = u16;

/// A loop of unknown length is taken to be this long.
const LONG_LOOP: i128 = 4096;

/// An index that is `step * coordinate + rest`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    pub coordinate: usize,
    pub step: i128,
    pub rest: Range,
}

/// The nodes that depend on one set of coordinates.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Weight {
    /// Roughly the instructions that they run.
    pub time: f64,
    /// Roughly the instructions that they are.
    pub size: f64,
}

pub(in crate::compute) struct Usage {
    is_live: Vec<bool>,
    depends: Vec<Coordinates>,
    lines: Vec<Option<Line>>,
    /// Every place that is read or written.
    pub(super) places: Vec<NodeId>,
    /// The coordinates that are used for more than to index an operand that they are inside.
    pub(super) computed: Coordinates,
    /// Those that some loop's bounds depend on.
    pub(in crate::compute) bounding: Coordinates,
    /// Those that choose among a pixel's channels.
    pub(super) choosing_channels: Coordinates,
    pub(super) has_loops: bool,
    pub(super) weights: BTreeMap<Coordinates, Weight>,
}

impl Usage {
    pub(in crate::compute) fn of(job: &Job, proof: &Proof) -> Self {
        let loops = loops_of_variables(&job.graph);
        let mut usage = Self {
            is_live: live_nodes(job, proof, &loops),
            depends: dependences(&job.graph, &loops),
            lines: Vec::with_capacity(job.graph.nodes.len()),
            places: Vec::new(),
            computed: 0,
            bounding: 0,
            choosing_channels: 0,
            has_loops: false,
            weights: BTreeMap::new(),
        };
        for (node, _) in job.graph.iter() {
            let line = usage.is_live(node).then(|| usage.line_of(job, proof, node)).flatten();
            usage.lines.push(line);
            if usage.is_live(node) {
                usage.note_uses(job, proof, node);
            }
        }
        job.effect.visit_roots(|root| usage.note_computed(&job.graph, root));
        usage.weigh(job, proof);
        usage
    }

    /// Whether the node may run, and the job's effect needs it.
    pub(in crate::compute) fn is_live(&self, node: NodeId) -> bool {
        self.is_live[node.index()]
    }

    /// The coordinates that its value may change with.
    pub(in crate::compute) fn depends(&self, node: NodeId) -> Coordinates {
        self.depends[node.index()]
    }

    pub(super) fn line(&self, node: NodeId) -> Option<Line> {
        self.lines[node.index()]
    }

    /// Roughly the instructions for one index.
    pub(super) fn cost(&self) -> f64 {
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
            [channels] if channels <= MAX_CHANNELS => channels,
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

    fn line_of(&self, job: &Job, proof: &Proof, node: NodeId) -> Option<Line> {
        let moved = |line: Line, how, by| Line {
            rest: line.rest.binary(how, proof.range(by), Scalar::I64),
            ..line
        };
        let scaled = |line: Line, factor: i128| {
            let step = line.step.checked_mul(factor).filter(|step| step.abs() < 1 << 32)?;
            Some(Line {
                step,
                rest: line.rest.binary(Binary::Mul, Range::exactly(factor), Scalar::I64),
                ..line
            })
        };
        match job.graph[node].operation {
            Operation::Coordinate(axis) => {
                Some(Line { coordinate: axis as usize, step: 1, rest: Range::exactly(0) })
            }
            Operation::Channel { index, .. } => self.line(index),
            Operation::Binary(Binary::Add, a, b) => match self.line(a) {
                Some(line) => Some(moved(line, Binary::Add, b)),
                None => Some(moved(self.line(b)?, Binary::Add, a)),
            },
            Operation::Binary(Binary::Sub, a, b) => match self.line(a) {
                Some(line) => Some(moved(line, Binary::Sub, b)),
                None => Some(moved(scaled(self.line(b)?, -1)?, Binary::Add, a)),
            },
            Operation::Binary(Binary::Mul, a, b) => {
                let (line, factor) =
                    self.line(a).map(|line| (line, b)).or(self.line(b).map(|line| (line, a)))?;
                scaled(line, proof.range(factor).only_value()?)
            }
            _ => None,
        }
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

    fn weigh(&mut self, job: &Job, proof: &Proof) {
        let shifted = self.shifted_coordinates(job);
        let mut repeats = vec![1.0];
        for (node, recorded) in job.graph.iter() {
            let times = repeats[repeats.len() - 1];
            match recorded.operation {
                Operation::Loop { .. } if self.is_live(node) => {
                    let Range { low, high } = proof.range(node);
                    repeats.push(times * (high - low + 1).min(LONG_LOOP) as f64);
                }
                Operation::Loop { .. } => repeats.push(0.0),
                Operation::EndLoop => drop(repeats.pop()),
                _ => {}
            }
            if !self.is_live(node) {
                continue;
            }
            let (time, size) = match recorded.operation {
                Operation::Integer(_) | Operation::Argument(_) | Operation::Extent { .. } => {
                    (0.0, 0.0)
                }
                _ if self.line(node).is_some() => (0.0, 0.25),
                Operation::Place(_) => (8.0, 2.0),
                Operation::Unary(Unary::Math(_), _) | Operation::Binary(Binary::Math(_), ..) => {
                    (16.0, 32.0)
                }
                Operation::Binary(Binary::Div | Binary::Rem, ..) => (8.0, 8.0),
                _ => (1.0, 1.0),
            };
            let depends = self.depends(node);
            self.weights.entry(depends).or_default().size += size;
            // Neighbours along an axis share most of a stencil's reads.
            let shared = match recorded.operation {
                Operation::Place(_) => shifted[job.graph.place(node).operand as usize],
                _ => 0,
            };
            self.weights.entry(depends).or_default().time += 0.25 * time * times;
            self.weights.entry(depends & !shared).or_default().time += 0.75 * time * times;
        }
    }

    /// For each operand, the coordinates along which it is read at more than one offset.
    fn shifted_coordinates(&self, job: &Job) -> Vec<Coordinates> {
        let (mut shifted, mut first_offsets) = (vec![0; job.operands.len()], BTreeMap::new());
        for place in self.places.iter().map(|&place| job.graph.place(place)) {
            for line in place.indices.iter().filter_map(|&index| self.line(index)) {
                let first =
                    *first_offsets.entry((place.operand, line.coordinate)).or_insert(line.rest);
                if first != line.rest && line.step.abs() == 1 {
                    shifted[place.operand as usize] |= 1 << line.coordinate;
                }
            }
        }
        shifted
    }
}

/// For each node, the first loop that is not before it. That is a variable's own.
fn loops_of_variables(graph: &Graph) -> Vec<usize> {
    let (mut loops, mut next) = (vec![0; graph.nodes.len()], 0);
    for (node, recorded) in graph.iter().rev() {
        if matches!(recorded.operation, Operation::Loop { .. }) {
            next = node.index();
        }
        loops[node.index()] = next;
    }
    loops
}

/// A loop and all of its variables are live together.
fn live_nodes(job: &Job, proof: &Proof, loops: &[usize]) -> Vec<bool> {
    let mut is_wanted = vec![false; job.graph.nodes.len()];
    let mut is_live = is_wanted.clone();
    job.effect.visit_roots(|root| is_wanted[root.index()] = true);
    for (node, recorded) in job.graph.iter().rev() {
        let decides = match recorded.operation {
            Operation::Variable(_) => loops[node.index()],
            Operation::Set { variable, .. } => loops[variable.index()],
            _ => node.index(),
        };
        if is_wanted[decides] && proof.may_run(node) {
            is_live[node.index()] = true;
            job.graph.visit_uses(recorded.operation, |used| is_wanted[used.index()] = true);
            if let Operation::Get(variable) = recorded.operation {
                is_wanted[loops[variable.index()]] = true;
            }
        }
    }
    is_live
}

/// All of a loop's variables are taken to depend on whatever any does, so that the passes are as few
/// as loops are deep.
fn dependences(graph: &Graph, loops: &[usize]) -> Vec<Coordinates> {
    let mut depends = vec![0; graph.nodes.len()];
    let mut of_state = depends.clone();
    loop {
        let before = of_state.clone();
        for (node, recorded) in graph.iter() {
            let mut own = 0;
            graph.visit_uses(recorded.operation, |used| own |= depends[used.index()]);
            let mut join_state = |variable: NodeId| {
                of_state[loops[variable.index()]] |= own;
                of_state[loops[variable.index()]]
            };
            depends[node.index()] = match recorded.operation {
                Operation::Coordinate(axis) => 1 << axis,
                Operation::Variable(_) => join_state(node),
                Operation::Get(variable) | Operation::Set { variable, .. } => join_state(variable),
                Operation::Loop { .. } => {
                    join_state(node);
                    own
                }
                _ => own,
            };
        }
        if of_state == before {
            return depends;
        }
    }
}
