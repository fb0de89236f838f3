//! How much there is to do in a job, by counting its operations.
//!
//! The count depends only on the formula, the shapes and the integers of this call. So it may
//! decide the order of a sum, which a kernel's own cost may not.

use std::ops::Range;

use crate::compute::bounds::proof::Proof;
use crate::compute::ir::flow::Flow;
use crate::compute::ir::job::Job;
use crate::compute::ir::operation::{Binary, NodeId, Operation, Unary};
use crate::compute::ir::region::RegionKind;

/// A loop whose length depends on data is taken to have at most this many steps.
const LONG_LOOP: f64 = 4096.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Work {
    /// Roughly the instructions that one work-item would run.
    pub time: f64,
    /// The total steps of all the loops that one work-item would run.
    pub loop_steps: f64,
    /// How many graph nodes the code has, each counted once however often it runs.
    pub nodes: usize,
    /// Whether data may make some loop longer than the estimate assumes.
    pub is_underestimated: bool,
}

/// Estimates the cost of running `nodes` once, leaving out the loops and reductions in `skipped`.
pub(super) fn work_of(
    (job, flow, proof): (&Job, &Flow, &Proof),
    nodes: Range<NodeId>,
    skipped: &[NodeId],
) -> Work {
    let (graph, mut work) = (job.graph(), Work::default());
    for node in
        graph.outermost(nodes).filter(|&node| flow.is_live(node) && !skipped.contains(&node))
    {
        work.nodes += 1;
        work.time += match graph[node].operation {
            Operation::Integer(_) | Operation::Argument(_) | Operation::Extent { .. } => 0.0,
            Operation::Zero | Operation::Coordinate(_) => 0.0,
            Operation::Place(_) | Operation::Binary(Binary::Div | Binary::Rem, ..) => 8.0,
            Operation::Unary(Unary::Math(_) | Unary::ToHalf, _) => 16.0,
            Operation::Binary(Binary::Math(_), ..) => 16.0,
            Operation::Region(_) => {
                let steps = match graph.region(node).kind {
                    RegionKind::Loop { start, end, go_on, .. } => {
                        let bounds = proof.range(start).zip(proof.range(end));
                        let most = bounds.map_or(0, |(start, end)| (end.high - start.low).max(0));
                        let least = bounds.map_or(0, |(start, end)| end.low - start.high);
                        let certain = if go_on.is_some() { 0.0 } else { least as f64 };
                        let steps = (most as f64).min(LONG_LOOP).max(certain);
                        work.is_underestimated |= steps < most as f64;
                        steps
                    }
                    RegionKind::Branch { .. } => 1.0,
                    RegionKind::Parallel(parallel) => {
                        let parts = if parallel.is_partial { job.shape[0] } else { 1 };
                        job.over(node).iter().map(|&extent| extent as f64).product::<f64>()
                            / parts as f64
                    }
                };
                let step = work_of((job, flow, proof), graph.body(node), skipped);
                work.nodes += step.nodes;
                work.is_underestimated |= step.is_underestimated;
                work.loop_steps += steps * (step.loop_steps + 1.0);
                steps * (step.time + 1.0)
            }
            _ => 1.0,
        };
    }
    work
}
