//! Rewriting a job as two: one that computes a parallel value or a factor of `dot` into
//! temporaries, and one that reads it from there.

use std::ops::Range;

use smallvec::SmallVec;

use crate::compute::ir::check::OverflowCheck;
use crate::compute::ir::flow::needed_by;
use crate::compute::ir::graph::Graph;
use crate::compute::ir::job::{Effect, Formula, Job, Store};
use crate::compute::ir::operand::Operand;
use crate::compute::ir::operation::{Level, NodeId, Operation};
use crate::compute::ir::place::Place;
use crate::compute::ir::region::{Nodes, Parallel, Region, RegionKind};
use crate::compute::ir::scalar::Scalar;
use crate::layout::Axes;

pub(in crate::compute) struct Split {
    /// The node of the reduction or the factor that gets launches of its own. It is in no loop and no
    /// branch.
    pub value: NodeId,
    /// The factors of other dot products that equal `value`, and are read from the same temporary.
    pub(super) equals: Vec<NodeId>,
    /// How many index variables are in scope at `value`.
    pub(super) depth: Level,
    /// The level and the extent of each index variable that `value` depends on, except those that
    /// are known to be 0.
    pub(super) axes: Vec<(Level, usize)>,
    /// How many parts the reduction's terms are divided into. With more than one, the producer
    /// writes a partial result for each, and the consumer combines them.
    pub parts: usize,
}

impl Split {
    /// How many elements each temporary buffer has, or `usize::MAX` if more.
    pub fn num_results(&self) -> usize {
        self.axes.iter().fold(self.parts, |all, axis| axis.1.saturating_mul(all))
    }

    /// Whether the consumer reads `node` from temporary buffers.
    pub(super) fn replaces(&self, node: NodeId) -> bool {
        node == self.value || self.equals.contains(&node)
    }

    /// Whether the consumer needs each node of `formula`, be it computed or read from a temporary.
    pub(super) fn kept_by_consumer(&self, formula: &Formula) -> Vec<bool> {
        needed_by(&formula.graph, &formula.effect.roots(), |node| !self.replaces(node))
    }

    /// Splits a call into a producer, which computes `value`, and a consumer, which reads it. Both
    /// have the arrays of `job`, and then a temporary for each of the value's results.
    pub fn apply(&self, job: &Job) -> [Job; 2] {
        let extents = (self.parts > 1)
            .then_some(self.parts)
            .into_iter()
            .chain(self.axes.iter().map(|axis| axis.1));
        let extents: Vec<usize> = extents.collect();
        let shape = Axes::from_slice(if extents.is_empty() { &[1] } else { &extents });
        let types = job.graph().result_types(self.value);
        let with_temporaries = |are_written: bool| -> Vec<Operand> {
            let own = job.operands.iter().cloned();
            own.chain(types.iter().map(|scalar| Operand::dense(shape, scalar.size(), are_written)))
                .collect()
        };
        let (integers, mut overs) = (job.integers.clone(), job.overs.clone());
        overs.push(Axes::new([self.parts]));
        let producer = Job {
            formula: self.producer(job, shape.len(), &types),
            integers,
            operands: with_temporaries(true),
            shape,
            overs,
        };
        let consumer = Job {
            formula: self.consumer(job, &types),
            operands: with_temporaries(false),
            shape: job.shape,
            ..producer.clone()
        };
        [producer, consumer]
    }

    fn producer(&self, job: &Job, rank: usize, types: &[Scalar]) -> Formula {
        let old = job.graph();
        let mut copier = Copier::new(job, needed_by(old, &[self.value], |_| true), rank);
        // The coordinates around the value become those of the producer's shape.
        copier.levels = vec![None; self.depth];
        for (position, axis) in self.axes.iter().enumerate() {
            copier.levels[axis.0] = Some(position + usize::from(self.parts > 1));
        }
        copier.copy_around(NodeId(0)..old.end(), self.value);
        let (copy, is_reduction) =
            (copier.nodes[self.value.index()], old.as_region(self.value).is_some());
        if is_reduction && let RegionKind::Parallel(own) = &mut copier.new.region_mut(copy).kind {
            own.is_partial = self.parts > 1;
        }
        let stores = (0..).zip(types).map(|(slot, &scalar)| Store {
            value: match is_reduction {
                true => copier.new.push(scalar, Operation::Result { region: copy, slot }),
                false => copy,
            },
            place: copier.temporary(slot, (0..rank).map(Some).collect()),
            offset: 0,
        });
        let effect = Effect::Store(stores.collect());
        Formula { site: job.formula.site, graph: copier.new, effect }
    }

    fn consumer(&self, job: &Job, types: &[Scalar]) -> Formula {
        let (old, effect) = (job.graph(), &job.formula.effect);
        let mut copier = Copier::new(job, self.kept_by_consumer(&job.formula), job.shape.len());
        copier.replaced = Some((self, types));
        copier.copy(NodeId(0)..old.end());
        let effect = effect.map_roots(|root| copier.nodes[root.index()]);
        Formula { site: job.formula.site, graph: copier.new, effect }
    }
}

/// Copies some nodes of a graph into a new one.
struct Copier<'a> {
    job: &'a Job,
    is_kept: Vec<bool>,
    new: Graph,
    /// The copy of each node that has been copied.
    nodes: Vec<NodeId>,
    /// The new nesting level of each index variable in scope, or `None` for one that is now 0.
    levels: Vec<Option<Level>>,
    /// How many index variables are in scope in the new graph.
    depth: Level,
    /// What is read from temporary buffers instead of being copied, with its results' types.
    replaced: Option<(&'a Split, &'a [Scalar])>,
    /// The nodes of the new graph that stand for the results of what is `replaced`.
    results: Nodes,
}

impl<'a> Copier<'a> {
    fn new(job: &'a Job, is_kept: Vec<bool>, rank: usize) -> Self {
        let (nodes, levels) = (vec![NodeId(0); is_kept.len()], (0..rank).map(Some).collect());
        Self {
            job,
            is_kept,
            new: Graph::default(),
            nodes,
            levels,
            depth: rank,
            replaced: None,
            results: Nodes::new(),
        }
    }

    fn copy(&mut self, nodes: Range<NodeId>) {
        self.job.graph().outermost(nodes).for_each(|node| self.copy_node(node));
    }

    /// Copies the reduction `value` and what comes before it. The reductions that enclose it are
    /// left out, but the earlier nodes of their bodies are kept.
    fn copy_around(&mut self, nodes: Range<NodeId>, value: NodeId) {
        let old = self.job.graph();
        for node in old.outermost(nodes).take_while(|&node| node <= value) {
            match old.as_region(node).filter(|region| node < value && value < region.end) {
                Some(_) => self.copy_around(old.body(node), value),
                None => self.copy_node(node),
            }
        }
    }

    fn copy_node(&mut self, node: NodeId) {
        if !self.is_kept[node.index()] {
            return;
        }
        let old = self.job.graph();
        if let Some((split, types)) = self.replaced.filter(|(split, _)| split.replaces(node)) {
            self.read_results(split, types);
            self.nodes[node.index()] = self.results[0];
            return;
        }
        let operation = match old[node].operation {
            Operation::Region(_) => return self.copy_region(node),
            Operation::Result { region, slot }
                if self.replaced.is_some_and(|(split, _)| split.value == region) =>
            {
                self.nodes[node.index()] = self.results[slot as usize];
                return;
            }
            Operation::Coordinate(level) => coordinate(self.levels[level as usize]),
            Operation::Place(_) => {
                let place = old.place(node);
                let indices = place.indices.iter().map(|index| self.nodes[index.index()]).collect();
                self.new.locate(Place { indices, ..place.clone() })
            }
            other => other.map_uses(|used| self.nodes[used.index()]),
        };
        let copy = self.new.push(old[node].scalar, operation);
        self.nodes[node.index()] = copy;
        if let Some(check) = old.check_of(node) {
            let axes = check.axes.iter().map(|&level| self.levels[level?]).collect();
            self.new.checks.push(OverflowCheck { node: copy, axes, ..*check });
        }
    }

    fn copy_region(&mut self, node: NodeId) {
        let old = self.job.graph();
        let (region, body) = (old.region(node), old.body(node));
        let rank = match region.kind {
            RegionKind::Loop { .. } => 1,
            RegionKind::Branch { .. } => 0,
            RegionKind::Parallel(parallel) => parallel.rank,
        };
        let operation = self.new.open(Region { level: self.depth, ..region.clone() });
        let opening = self.new.push(Scalar::BOOL, operation);
        self.nodes[node.index()] = opening;
        let outer = self.levels.clone();
        self.levels.truncate(region.level);
        self.levels.extend((self.depth..self.depth + rank).map(Some));
        self.depth += rank;
        let middle = if let RegionKind::Branch { otherwise, .. } = region.kind {
            otherwise
        } else {
            body.end
        };
        self.copy(body.start..middle);
        let otherwise = self.new.end();
        self.copy(middle..body.end);
        (self.levels, self.depth) = (outer, self.depth - rank);

        let new = |node: &NodeId| self.nodes[node.index()];
        let kind = match &region.kind {
            RegionKind::Loop { start, end, initial, go_on } => RegionKind::Loop {
                start: new(start),
                end: new(end),
                initial: initial.iter().map(new).collect(),
                go_on: go_on.as_ref().map(new),
            },
            RegionKind::Branch { condition, .. } => {
                RegionKind::Branch { condition: new(condition), otherwise }
            }
            parallel => parallel.clone(),
        };
        let (yields, end) = (region.yields.iter().map(new).collect(), self.new.end());
        *self.new.region_mut(opening) = Region { level: self.depth, end, kind, yields };
    }

    /// Adds nodes that read a split-off reduction's results from temporary buffers, and combine
    /// them if they are partial.
    fn read_results(&mut self, split: &Split, types: &[Scalar]) {
        let opening = (split.parts > 1).then(|| {
            let own = self.job.graph().parallel(split.value);
            let parallel = Parallel {
                over: self.job.overs.len(),
                rank: 1,
                combine: own.combine.of_parts(),
                ..own
            };
            let region = Region {
                level: self.depth,
                end: self.new.end(),
                kind: RegionKind::Parallel(parallel),
                yields: Nodes::new(),
            };
            let operation = self.new.open(region);
            self.new.push(Scalar::BOOL, operation)
        });
        let part = opening.map(|_| Some(self.depth));
        let mut levels: Vec<_> =
            part.into_iter().chain(split.axes.iter().map(|axis| self.levels[axis.0])).collect();
        levels.resize(levels.len().max(1), None);
        let reads = (0..).zip(types).map(|(slot, &scalar)| {
            let place = self.temporary(slot, levels.clone());
            self.new.push(scalar, Operation::Read { place, offset: 0 })
        });
        self.results = reads.collect();
        if let Some(region) = opening {
            let end = self.new.end();
            let opened = self.new.region_mut(region);
            (opened.end, opened.yields) = (end, std::mem::take(&mut self.results));
            let results = (0..)
                .zip(types)
                .map(|(slot, &scalar)| self.new.push(scalar, Operation::Result { region, slot }));
            self.results = results.collect();
        }
    }

    /// Adds a reference to an element of the temporary buffer that holds result `slot`. `levels`
    /// has each axis's index variable, or `None` for 0.
    fn temporary(&mut self, slot: u32, levels: Vec<Option<Level>>) -> NodeId {
        let indices: SmallVec<_> =
            levels.into_iter().map(|level| self.new.push(Scalar::I64, coordinate(level))).collect();
        let operand = self.job.operands.len() as u32 + slot;
        let operation =
            self.new.locate(Place { operand, indices, edge: None, site: self.job.formula.site });
        self.new.push(Scalar::BOOL, operation)
    }
}

fn coordinate(level: Option<Level>) -> Operation {
    level.map_or(Operation::Zero, |level| Operation::Coordinate(level as u32))
}
