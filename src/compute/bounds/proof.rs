//! Going through a job's regions with a range in place of each value.

use std::ops;

use super::narrowing::{Classes, Constraints};
use super::range::Range;
use super::refusals::{check_alignment, check_channel, check_place};
use crate::compute::ir::job::Job;
use crate::compute::ir::operation::{NodeId, Operation};
use crate::compute::ir::region::RegionKind;
use crate::error::Result;

/// How many times a branch's condition is used to narrow the ranges of integers, since one
/// comparison can narrow an operand of an earlier one.
const NARROWING_ROUNDS: usize = 2;

/// The result of showing, by interval arithmetic, that every read of a call is in bounds. It holds
/// the range that was found for each node. No kernel runs without one.
pub(in crate::compute) struct Proof {
    /// The range that each node's operation gives, or `None` for a node that never runs. An
    /// operation that may wrap has all of its type's, whatever a branch's condition says about its
    /// result.
    ranges: Vec<Option<Range>>,
    /// For each array access that has a border mode, the ranges of its indices.
    indices: Vec<Vec<Range>>,
}

impl Proof {
    /// Shows that every read of `job` is in bounds, or fails with the one that may not be. The
    /// job's shape must not be empty.
    pub fn of(job: &Job) -> Result<Self> {
        check_alignment(job)?;
        Self::within(job, job.shape.iter().map(|&extent| Range::below(extent)).collect())
    }

    /// A stand-in that checks nothing and says that no node runs, for a kernel that is built but
    /// not launched.
    pub fn of_no_run(job: &Job) -> Self {
        let graph = job.graph();
        Self {
            ranges: vec![None; graph.nodes.len()],
            indices: vec![Vec::new(); graph.places.len()],
        }
    }

    /// Shows that every read is in bounds for only the indices of `job`'s shape that are within
    /// `coordinates`, which has a range for each axis.
    pub fn within(job: &Job, coordinates: Vec<Range>) -> Result<Self> {
        let graph = job.graph();
        let mut prover = Prover {
            job,
            proof: Self::of_no_run(job),
            narrowed: vec![None; graph.nodes.len()],
            coordinates,
            classes: Classes::of(job),
            constraints: Constraints::default(),
            visible: Vec::new(),
            branch_results: Vec::new(),
        };
        prover.prove(NodeId(0)..graph.end())?;
        Ok(prover.proof)
    }

    /// The range of a node's value, or `None` for a node that never runs.
    pub fn range(&self, node: NodeId) -> Option<Range> {
        self.ranges[node.index()]
    }

    /// The ranges of the indices of array access number `place`. It is empty unless the access has
    /// a border mode and may run.
    pub fn indices(&self, place: u32) -> &[Range] {
        &self.indices[place as usize]
    }
}

struct Prover<'a> {
    job: &'a Job,
    proof: Proof,
    /// The range of each node at the point being analysed, as narrowed by the conditions of the
    /// enclosing branches.
    narrowed: Vec<Option<Range>>,
    /// The range of each index variable that is in scope.
    coordinates: Vec<Range>,
    /// Which nodes are equal expressions. `None` if the graph has no branches.
    classes: Option<Classes>,
    /// The ranges that the conditions of the enclosing branches imply.
    constraints: Constraints,
    /// The nodes that are in scope, in order. It stays empty if the graph has no branches.
    visible: Vec<NodeId>,
    /// The ranges of the results of the branch that has ended last.
    branch_results: Vec<Range>,
}

impl Prover<'_> {
    fn range(&self, node: NodeId) -> Range {
        self.narrowed[node.index()].expect("only a node that may run is used by one")
    }

    /// Finds the range of each node of one scope, and fails if a read may be out of bounds. The
    /// nodes stay in scope afterwards.
    fn prove(&mut self, nodes: ops::Range<NodeId>) -> Result<()> {
        let job = self.job;
        for node in job.graph().outermost(nodes) {
            let mut range = Range::of(job.graph()[node].scalar);
            match job.graph()[node].operation {
                Operation::Place(number) => {
                    let place = job.graph().place(node);
                    let indices = place.indices.iter().map(|&index| self.range(index));
                    check_place(job, node, indices.clone())?;
                    if place.edge.is_some() {
                        self.proof.indices[number as usize] = indices.collect();
                    }
                }
                Operation::Channel { index, count } => check_channel(self.range(index), count)?,
                Operation::Region(_) => self.prove_region(node)?,
                Operation::Result { region, slot } => {
                    if let RegionKind::Branch { .. } = job.graph().region(region).kind {
                        range = *self.branch_results.get(slot as usize).unwrap_or(&range);
                    }
                }
                _ => {}
            }
            range = self.computed_range(node).unwrap_or(range);
            self.proof.ranges[node.index()] = Some(range);
            if let Some(classes) = &self.classes {
                range = self.constraints.applied(classes, node, range).unwrap_or(range);
                self.visible.push(node);
            }
            self.narrowed[node.index()] = Some(range);
        }
        Ok(())
    }

    /// The range of a node's value, from the call's integers and shapes and the ranges of its
    /// operands. `None` for a node that those do not decide, such as a read.
    fn computed_range(&self, node: NodeId) -> Option<Range> {
        let (job, graph) = (self.job, self.job.graph());
        let scalar = graph[node].scalar;
        Some(match graph[node].operation {
            _ if scalar.is_float() => return None,
            Operation::Integer(index) => {
                Range::exactly(scalar.integer(job.integers[index as usize]))
            }
            Operation::Zero => Range::exactly(0),
            Operation::Coordinate(level) => self.coordinates[level as usize],
            Operation::Extent { operand, axis } => {
                Range::exactly(job.operands[operand as usize].shape[axis as usize] as i128)
            }
            Operation::Channel { index, .. } => self.range(index),
            Operation::Unary(operation, a) => {
                self.range(a).unary(operation, graph[a].scalar, scalar)
            }
            Operation::Binary(operation, a, b) => {
                self.range(a).binary(operation, self.range(b), graph[a].scalar)
            }
            Operation::Select { if_true, if_false, .. } => {
                self.range(if_true).join(self.range(if_false))
            }
            _ => return None,
        })
    }

    fn prove_region(&mut self, node: NodeId) -> Result<()> {
        let (job, graph) = (self.job, self.job.graph());
        let (region, body) = (graph.region(node), graph.body(node));
        let own: Option<Vec<Range>> = match region.kind {
            RegionKind::Loop { start, end, .. } => {
                Range::counting(self.range(start), self.range(end)).map(|counter| vec![counter])
            }
            RegionKind::Parallel(_) => {
                let indices = |&extent: &usize| (extent > 0).then(|| Range::below(extent));
                job.over(node).iter().map(indices).collect()
            }
            RegionKind::Branch { condition, otherwise } => {
                let [first, second] = region.sides();
                let first = self.prove_side((condition, true), body.start..otherwise, first)?;
                let second = self.prove_side((condition, false), otherwise..body.end, second)?;
                let join = |a: Vec<Range>, b: Vec<Range>| {
                    a.into_iter().zip(b).map(|(a, b)| a.join(b)).collect()
                };
                self.branch_results =
                    first.into_iter().chain(second).reduce(join).unwrap_or_default();
                return Ok(());
            }
        };
        if let Some(own) = own {
            let (levels, visible) = (self.coordinates.len(), self.visible.len());
            self.coordinates.extend(own);
            self.prove(body)?;
            self.coordinates.truncate(levels);
            self.visible.truncate(visible);
        }
        Ok(())
    }

    /// Checks that the reads on one side of a branch are in bounds. Returns the ranges of that
    /// side's results, or `None` if it cannot run.
    fn prove_side(
        &mut self,
        (condition, truth): (NodeId, bool),
        nodes: ops::Range<NodeId>,
        yields: &[NodeId],
    ) -> Result<Option<Vec<Range>>> {
        let outside: Vec<Range> = self.visible.iter().map(|&node| self.range(node)).collect();
        let constraints = self.constraints.clone();
        let mut results = None;
        if (0..NARROWING_ROUNDS).try_for_each(|_| self.assume(condition, truth)).is_some() {
            self.prove(nodes)?;
            results = Some(yields.iter().map(|&node| self.range(node)).collect());
        }
        self.visible.truncate(outside.len());
        for (node, range) in self.visible.iter().zip(outside) {
            self.narrowed[node.index()] = Some(range);
        }
        self.constraints = constraints;
        Ok(results)
    }

    /// Narrows the range of every node in scope, given that `condition` evaluates to `truth`.
    /// `None` if it cannot.
    fn assume(&mut self, condition: NodeId, truth: bool) -> Option<()> {
        let classes = self.classes.as_ref().expect("a job with branches has classes");
        let implied = classes.implied_by(self.job.graph(), condition, truth, &|n| self.range(n))?;
        self.constraints = std::mem::take(&mut self.constraints).and(implied)?;
        for &node in &self.visible {
            let before = self.range(node);
            let range = self.computed_range(node).map_or(Some(before), |now| now.meet(before))?;
            self.narrowed[node.index()] = Some(self.constraints.applied(classes, node, range)?);
        }
        Some(())
    }
}
