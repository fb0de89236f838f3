//! Going through a job's graph with a range in place of each value.

use super::range::Range;
use crate::compute::ir::graph::{Edge, NodeId, Operation, Place};
use crate::compute::ir::job::{Job, Operand};
use crate::error::problem::{ExpressionProblem, LayoutProblem};
use crate::error::{Error, Result};

/// What is known of each node of a job in which every read that runs is inside its operand. No
/// kernel is written without one.
pub(in crate::compute) struct Proof {
    /// `None` for a node that never runs.
    ranges: Vec<Option<Range>>,
}

impl Proof {
    /// The job's `shape` and `over` are not empty.
    pub(in crate::compute) fn of(job: &Job) -> Result<Self> {
        check_alignment(job)?;
        let mut proof = Self { ranges: Vec::with_capacity(job.graph.nodes.len()) };
        // How many of the open loops are, or are inside, one that never runs.
        let mut idle_loops = 0;
        for (node, recorded) in job.graph.iter() {
            let range = if idle_loops == 0 { proof.step(job, node)? } else { None };
            match (recorded.operation, range) {
                (Operation::Loop { .. }, None) => idle_loops += 1,
                (Operation::EndLoop, None) => idle_loops -= 1,
                _ => {}
            }
            proof.ranges.push(range);
        }
        Ok(proof)
    }

    pub(in crate::compute) fn may_run(&self, node: NodeId) -> bool {
        self.ranges[node.index()].is_some()
    }

    /// Of a node that may run.
    pub(in crate::compute) fn range(&self, node: NodeId) -> Range {
        self.ranges[node.index()].expect("only a node that may run is used by one")
    }

    fn step(&self, job: &Job, node: NodeId) -> Result<Option<Range>> {
        let (graph, scalar) = (&job.graph, job.graph[node].scalar);
        Ok(Some(match graph[node].operation {
            Operation::Integer(index) => {
                Range::exactly(scalar.integer(job.integers[index as usize]))
            }
            Operation::Coordinate(axis) => {
                Range::below(job.extents().nth(axis as usize).expect("the job has the axis"))
            }
            Operation::Extent { operand, axis } => {
                Range::exactly(job.operands[operand as usize].shape[axis as usize] as i128)
            }
            Operation::Place(_) => {
                self.check(job, graph.place(node)).map(|()| Range::of(scalar))?
            }
            Operation::Channel { index, count } => self.check_channel(index, count as usize)?,
            Operation::Unary(operation, a) => {
                self.range(a).unary(operation, graph[a].scalar, scalar)
            }
            Operation::Binary(operation, a, b) => {
                self.range(a).binary(operation, self.range(b), graph[a].scalar)
            }
            Operation::Select { if_true, if_false, .. } => {
                self.range(if_true).join(self.range(if_false))
            }
            Operation::Loop { start, end } => {
                return Ok(Range::counting(self.range(start), self.range(end)));
            }
            _ => Range::of(scalar),
        }))
    }

    fn check(&self, job: &Job, place: &Place) -> Result<()> {
        let input = place.operand as usize;
        let operand = &job.operands[input];
        match place.edge {
            None => {}
            Some(edge) if edge == Edge::Ignored || operand.num_elements() > 0 => return Ok(()),
            Some(edge) => {
                return Err(Error::Expression {
                    reason: format!(
                        "input {input} is empty (shape {:?}), so `Border::{edge:?}` has no element \
                         to give; only `Border::Constant` suits it",
                        operand.shape
                    ),
                    problem: ExpressionProblem::EmptyInput,
                });
            }
        }
        for (axis, (&index, &extent)) in place.indices.iter().zip(&*operand.shape).enumerate() {
            let range = self.range(index);
            if !range.is_within(Range::below(extent)) {
                let range = range.low as i64..=range.high as i64;
                return Err(Error::UnprovedIndex {
                    input,
                    axis,
                    range,
                    shape: operand.shape.to_vec(),
                });
            }
        }
        Ok(())
    }

    fn check_channel(&self, index: NodeId, count: usize) -> Result<Range> {
        let range @ Range { low, high } = self.range(index);
        if range.is_within(Range::below(count)) {
            return Ok(range);
        }
        Err(Error::Expression {
            reason: format!(
                "a channel's index may be anywhere in {low}..={high}, but the element has {count} \
                 channels; `clamp` the index"
            ),
            problem: ExpressionProblem::Channel,
        })
    }
}

/// A device aligns a number to its size. 32-bit x86 aligns those of eight bytes to four, and so lets
/// a cast make a view of them anywhere.
fn check_alignment(job: &Job) -> Result<()> {
    let is_aligned = |operand: &Operand| {
        operand
            .strides
            .iter()
            .chain([&operand.misalignment])
            .all(|bytes| bytes.is_multiple_of(operand.word_size))
    };
    match job.operands.iter().position(|operand| !is_aligned(operand)) {
        None => Ok(()),
        Some(position) => Err(Error::Layout {
            reason: format!("the numbers of object {position} are not at multiples of their size"),
            problem: LayoutProblem::Misaligned,
        }),
    }
}
