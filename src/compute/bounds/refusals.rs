//! The checks that a proof makes, and their errors.

use super::range::Range;
use crate::compute::ir::flow::needed_by;
use crate::compute::ir::graph::Graph;
use crate::compute::ir::job::Job;
use crate::compute::ir::operand::Operand;
use crate::compute::ir::operation::{NodeId, Operation, Unary};
use crate::compute::ir::place::Edge;
use crate::error::problem::{ExpressionProblem, LayoutProblem};
use crate::error::{Error, Result};

/// Fails unless the array access at `node`, whose indices have the ranges `indices`, is always in
/// bounds, or has a border mode that can handle it.
pub(super) fn check_place(
    job: &Job,
    node: NodeId,
    indices: impl Iterator<Item = Range>,
) -> Result<()> {
    let place = job.graph().place(node);
    let input = place.operand as usize;
    let operand = &job.operands[input];
    match place.edge {
        None => {}
        Some(edge) if edge == Edge::Ignored || operand.num_elements() > 0 => return Ok(()),
        Some(edge) => {
            return Err(Error::Expression {
                reason: format!(
                    "{}: input {input} is empty (shape {:?}), so `Border::{edge:?}` has no element \
                     to give; only `Border::Constant` suits it",
                    place.site.0, operand.shape
                ),
                problem: ExpressionProblem::EmptyInput,
            });
        }
    }
    for (axis, (range, &extent)) in indices.zip(&*operand.shape).enumerate() {
        if !range.is_within(Range::below(extent)) {
            return Err(Error::UnprovedIndex {
                input,
                axis,
                range: range.low as i64..=range.high as i64,
                shape: operand.shape.to_vec(),
                location: place.site.0,
                advice: advice_for(job.graph(), node, place.indices[axis]),
            });
        }
    }
    Ok(())
}

/// What to write instead of the access at `place`, whose `index` may be out of bounds.
fn advice_for(graph: &Graph, place: NodeId, index: NodeId) -> &'static str {
    let is_needed = needed_by(graph, &[index], |_| true);
    let is_cast_from_float = |node: NodeId| match graph[node].operation {
        Operation::Unary(Unary::Cast, from) => {
            graph[from].scalar.is_float() && !graph[node].scalar.is_float()
        }
        _ => false,
    };
    let selected = graph.all().flat_map(|node| match graph[node].operation {
        Operation::Select { if_true, if_false, .. } => vec![if_true, if_false],
        _ => Vec::new(),
    });
    if graph.all().any(|node| is_needed[node.index()] && is_cast_from_float(node)) {
        "nothing is proved about a float, so `clamp` the index after the cast, or give the input a \
         `border`"
    } else if needed_by(graph, &Vec::from_iter(selected), |_| true)[place.index()] {
        "`select` computes both of its sides, so guard the read with `branch`, give the input a \
         `border`, or `clamp` the index"
    } else if matches!(graph[index].operation, Operation::Coordinate(_)) {
        "check the shape or the loop that the index runs over; if that is meant to be larger, guard \
         the read with `branch`, or give the input a `border`"
    } else {
        "give the input a `border`, or `clamp` the index"
    }
}

pub(super) fn check_channel(index @ Range { low, high }: Range, count: u32) -> Result<()> {
    if index.is_within(Range::below(count as usize)) {
        return Ok(());
    }
    Err(Error::Expression {
        reason: format!(
            "a channel's index may be anywhere in {low}..={high}, but the element has {count} \
             channels; `clamp` the index"
        ),
        problem: ExpressionProblem::Channel,
    })
}

/// Fails unless each array's numbers are aligned to their size, as a device requires. 32-bit x86
/// aligns numbers of eight bytes to four, so a cast there can make a view that is not.
pub(super) fn check_alignment(job: &Job) -> Result<()> {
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
