//! What a context remembers of its jobs, so that a repeated call only looks itself up, and a call of
//! another size only proves and plans.

use std::sync::Arc;

use parking_lot::Mutex;

use super::bounded::Bounded;
use super::compiled::{Compiled, Prepared};
use super::history::History;
use crate::build::BuiltKernel;
use crate::compute::ir::flow::Flow;
use crate::compute::ir::job::{Formula, Job};
use crate::compute::kernel::cost::Cost;
use crate::compute::lower::variant::Variant;
use crate::compute::plan::hardware::Hardware;
use crate::error::Result;
use crate::scheduler::Context;

/// The most nodes of all jobs, and the most bytes of all sources. A job counts as some nodes more.
const MAX_NODES: usize = 1 << 20;
const NODES_OF_A_JOB: usize = 128;
const MAX_SOURCE_BYTES: usize = 1 << 25;

/// The most variants of one formula that are kept.
const MAX_VARIANTS: usize = 256;

pub(in crate::compute) struct Cache {
    pub(super) hardware: Hardware,
    /// What every plan's [`Choices`](crate::compute::plan::choices::Choices) are made from.
    pub departures: Mutex<Vec<u8>>,
    jobs: Bounded<Job, Arc<Prepared>>,
    formulas: Bounded<Formula, Arc<Known>>,
    /// Each kernel, by its whole source.
    kernels: Bounded<String, Arc<BuiltKernel>>,
}

/// What is known of one formula.
pub(super) struct Known {
    pub flow: Flow,
    /// `None` before the formula's first call.
    pub history: Mutex<Option<History>>,
    /// The cost of each variant that the planner has considered.
    pub costs: Bounded<Variant, Cost>,
    pub compiled: Bounded<Variant, Arc<Compiled>>,
}

impl Cache {
    #[inline]
    pub fn of(context: &Context) -> Result<Arc<Self>> {
        Self::for_hardware(context, || Hardware::of(context.device()))
    }

    /// `hardware` is asked only if the context has no cache yet.
    #[inline]
    pub fn for_hardware(
        context: &Context,
        hardware: impl FnOnce() -> Result<Hardware>,
    ) -> Result<Arc<Self>> {
        context.attachment(|| {
            Ok(Self {
                hardware: hardware()?,
                departures: Mutex::default(),
                jobs: Bounded::new(MAX_NODES),
                formulas: Bounded::new(MAX_NODES),
                kernels: Bounded::new(MAX_SOURCE_BYTES),
            })
        })
    }

    /// How to run the job with these arguments.
    #[inline]
    pub(super) fn prepared(
        &self,
        job: Job,
        arguments: &[u64],
        prepare: impl FnOnce(&Job) -> Result<Prepared>,
    ) -> Result<Arc<Prepared>> {
        if let Some(prepared) = self.jobs.get(&job).filter(|prepared| prepared.suits(arguments)) {
            return Ok(prepared);
        }
        let (prepared, weight) = (prepare(&job)?, weight_of(&job.formula));
        Ok(self.jobs.insert(job, weight, prepared.into()))
    }

    pub(super) fn known(&self, formula: &Formula) -> Arc<Known> {
        self.formulas.get(formula).unwrap_or_else(|| {
            let known = Known {
                flow: Flow::of(formula),
                history: Mutex::default(),
                costs: Bounded::new(MAX_VARIANTS),
                compiled: Bounded::new(MAX_VARIANTS),
            };
            self.formulas.insert(formula.clone(), weight_of(formula), known.into())
        })
    }

    #[cfg(test)]
    pub fn sources(&self) -> Vec<String> {
        self.kernels.keys()
    }

    pub(super) fn kernel(
        &self,
        source: &str,
        build: impl FnOnce() -> Result<BuiltKernel>,
    ) -> Result<Arc<BuiltKernel>> {
        match self.kernels.get(source) {
            Some(kernel) => Ok(kernel),
            None => Ok(self.kernels.insert(source.into(), source.len(), build()?.into())),
        }
    }
}

fn weight_of(formula: &Formula) -> usize {
    formula.graph.nodes.len() + NODES_OF_A_JOB
}
