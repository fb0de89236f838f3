//! What every part of the planner works on.

use std::cell::OnceCell;
use std::ops::Range;

use super::choices::Choices;
use super::hardware::Hardware;
use super::schedule::{Plan, Style};
use super::steps::Steps;
use super::work::{Work, work_of};
use crate::compute::bounds::facts::Specialization;
use crate::compute::bounds::proof::Proof;
use crate::compute::ir::flow::{Coordinates, Flow, levels_below, levels_in};
use crate::compute::ir::graph::Graph;
use crate::compute::ir::job::Job;
use crate::compute::ir::operation::NodeId;
use crate::compute::kernel::cost::Cost;

/// The lanes of the longest vector of OpenCL C.
pub(super) const MAX_VECTOR_LANES: usize = 16;

pub(in crate::compute) struct Planner<'a> {
    pub(super) job: &'a Job,
    pub(super) graph: &'a Graph,
    pub(super) flow: &'a Flow,
    pub(super) proof: &'a Proof,
    pub(super) hardware: Hardware,
    pub(super) choices: &'a Choices,
    /// Gives the cost of the kernel that a plan would have.
    pub(super) measure: &'a dyn Fn(&Plan) -> Cost,
    /// Whether the call has too little work to gain from a kernel that is specialized to its
    /// layout.
    pub(super) is_small: bool,
    /// Whether the kernel must not depend on the call's shapes or integers, so that it serves every
    /// call of the expression.
    pub(super) is_general: bool,
    steps: OnceCell<Steps>,
}

impl<'a> Planner<'a> {
    /// A planner for one call, `job`, whose shape is not empty. `measure` estimates the cost of a
    /// candidate plan's kernel.
    pub fn new(
        (job, flow, proof): (&'a Job, &'a Flow, &'a Proof),
        hardware: Hardware,
        choices: &'a Choices,
        measure: &'a dyn Fn(&Plan) -> Cost,
    ) -> Self {
        let (graph, steps) = (job.graph(), OnceCell::new());
        let mut planner = Self {
            job,
            graph,
            flow,
            proof,
            hardware,
            choices,
            measure,
            is_small: true,
            is_general: false,
            steps,
        };
        let values: Vec<NodeId> = planner.values_in(NodeId(0)..graph.end()).collect();
        let of_values = values.iter().map(|&value| {
            let own = planner.work(value..graph.region(value).end, &[]).time;
            own * count_of(&job.shape, flow.depends(value))
        });
        let of_rest = planner.work(NodeId(0)..graph.end(), &values).time * count_of(&job.shape, !0);
        planner.is_small = of_values.sum::<f64>() + of_rest < hardware.small_work;
        planner
    }

    /// Switches the planner to kernels that assume nothing about the call's sizes.
    pub fn general(self) -> Self {
        Self { is_general: true, is_small: true, ..self }
    }

    /// The axes of a shape along which the kernel must allow more than one index: all of them, if
    /// it is to suit any sizes.
    pub(super) fn varying(&self, extents: &[usize]) -> Coordinates {
        if self.is_general { levels_below(extents.len()) } else { varying(extents) }
    }

    pub(super) fn steps(&self) -> &Steps {
        self.steps.get_or_init(|| Steps::of(self.graph, self.flow, self.proof))
    }

    pub(super) fn work(&self, nodes: Range<NodeId>, skipped: &[NodeId]) -> Work {
        work_of((self.job, self.flow, self.proof), nodes, skipped)
    }

    /// The reductions among `nodes` that are not dead code, and not nested in a loop, branch or
    /// reduction that opens among them.
    pub(super) fn values_in(&self, nodes: Range<NodeId>) -> impl Iterator<Item = NodeId> {
        self.graph.outermost(nodes).filter(|&node| self.is_value(node))
    }

    /// Whether `node` opens a reduction whose result is used.
    pub(super) fn is_value(&self, node: NodeId) -> bool {
        self.graph.as_region(node).is_some_and(|region| region.as_parallel().is_some())
            && self.flow.is_live(node)
    }

    /// The code generation options that suit the hardware. `has_blocks` says whether a work-item
    /// computes several indices in unrolled code.
    pub(super) fn style(&self, has_blocks: bool) -> Style {
        let is_gpu = self.hardware.is_gpu;
        Style {
            specialization: match (self.is_small, is_gpu) {
                (true, _) => Specialization::None,
                (false, false) => Specialization::Rows,
                (false, true) => Specialization::Alignment,
            },
            vector_lanes: if is_gpu || !has_blocks { 1 } else { MAX_VECTOR_LANES },
            widens: is_gpu,
            has_long_addresses: !is_gpu,
            unrolls_loops: is_gpu && !self.is_small,
            has_float_atomics: self.hardware.has_ptx,
            forces_offsets: self.hardware.does_skipped_reads,
            has_volatile_reads: self.hardware.repeats_reads,
            may_run_in_slices: self.hardware.may_have_watchdog,
        }
    }

    /// The most loop steps that one work-item should take, if each step does the work `step`.
    pub(super) fn max_steps(&self, step: Work) -> usize {
        let allowed = self.hardware.loop_limit.map_or(f64::MAX, |limit| limit as f64 / 2.0);
        ((allowed / (step.loop_steps + 1.0)) as usize).clamp(1, self.hardware.max_steps)
    }
}

/// The set of a shape's axes whose extent is more than 1.
pub(super) fn varying(extents: &[usize]) -> Coordinates {
    extents.iter().enumerate().filter(|(_, extent)| **extent > 1).map(|(level, _)| 1 << level).sum()
}

/// The product of the extents of the axes in `set`.
pub(super) fn count_of(extents: &[usize], set: Coordinates) -> f64 {
    levels_in(set & varying(extents)).map(|level| extents[level] as f64).product()
}
