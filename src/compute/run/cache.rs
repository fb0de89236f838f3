//! What a context remembers of its jobs, so that a repeated call only looks itself up, and a call
//! of another size only proves and plans.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::bounded::Bounded;
use super::compiled::{Compiled, Prepared};
use super::history::{Histories, History};
use super::tune::samples::Samples;
use super::tune::winners::Winners;
use crate::build::BuiltKernel;
use crate::compute::ir::flow::Flow;
use crate::compute::ir::job::{Formula, Job};
use crate::compute::ir::place::Site;
use crate::compute::kernel::cost::Cost;
use crate::compute::lower::variant::Variant;
#[cfg(test)]
use crate::compute::plan::choices::Departures;
use crate::compute::plan::hardware::Hardware;
use crate::error::Result;
use crate::scheduler::Context;

/// The most graph nodes that a cache of calls or of expressions may hold in all.
const MAX_NODES: usize = 1 << 20;
/// The fixed overhead of a cached call or expression, counted in graph nodes.
const NODES_OF_A_JOB: usize = 128;

/// The most bytes that the sources of the kept kernels may have in all.
const MAX_SOURCE_BYTES: usize = 1 << 25;

/// The most differently specialized kernels that are cached for one expression.
const MAX_VARIANTS: usize = 256;

pub(in crate::compute) struct Cache {
    pub(super) hardware: Hardware,
    /// How a test wants every call to be planned.
    #[cfg(test)]
    pub forced: Mutex<Option<Forced>>,
    pub(super) winners: Winners,
    pub(super) samples: Samples,
    pub(super) frozen: Mutex<Frozen>,
    jobs: Bounded<Job, Arc<Prepared>>,
    formulas: Bounded<Formula, Arc<Known>>,
    /// Each kernel, by its whole source.
    kernels: Bounded<String, Arc<BuiltKernel>>,
}

#[cfg(test)]
#[derive(Clone, Copy)]
pub(in crate::compute) enum Forced {
    Departing(Departures),
    General,
    GeneralWithHistory,
}

/// The expressions and kernels that `freeze_kernels` has pinned. They are never evicted.
#[derive(Default)]
pub(super) struct Frozen {
    /// The expressions whose calls must not build a kernel, each with what had held for its numbers
    /// until then. It has general kernels that rely on that, and others that suit any numbers.
    pub formulas: FxHashMap<Formula, Arc<History>>,
    /// The kernels that calls of the pinned expressions may need, keyed by source.
    pub kernels: FxHashMap<String, Arc<BuiltKernel>>,
}

/// What a context has cached about one expression, whatever its shapes: its data flow, what its
/// numbers have been, and its compiled kernels.
pub(super) struct Known {
    pub site: Site,
    pub flow: Flow,
    /// The first call of the expression, with its scalar arguments. An expression that
    /// was split off from another has none.
    pub first_job: OnceLock<(Job, Vec<u64>)>,
    /// What has held for the expression's captured numbers in every call so far, such as being
    /// constant. `None` before its first call.
    pub histories: Mutex<Option<Histories>>,
    /// The estimated cost of each version of the kernel that the planner has considered.
    pub costs: Bounded<Variant, Cost>,
    pub compiled: Bounded<Variant, Arc<Compiled>>,
    /// The versions of the kernel that were looked for in the on-disk program cache, and not found.
    pub not_on_disk: Bounded<Variant, ()>,
}

impl Cache {
    #[inline]
    pub fn of(context: &Context) -> Result<&Self> {
        Self::for_hardware(context, || Hardware::of(context.device()))
    }

    /// A context's cache, made on first use. `hardware` is called only then.
    #[inline]
    pub fn for_hardware(
        context: &Context,
        hardware: impl FnOnce() -> Result<Hardware>,
    ) -> Result<&Self> {
        context.attachment(|| {
            Ok(Self {
                hardware: hardware()?,
                #[cfg(test)]
                forced: Mutex::default(),
                winners: Winners::default(),
                samples: Samples::default(),
                frozen: Mutex::default(),
                jobs: Bounded::new(MAX_NODES),
                formulas: Bounded::new(MAX_NODES),
                kernels: Bounded::new(MAX_SOURCE_BYTES),
            })
        })
    }

    /// The launches for a call with the scalar `arguments`, from the cache or else from `prepare`.
    #[inline]
    pub(super) fn prepared(
        &self,
        job: &Job,
        arguments: &[u64],
        prepare: impl FnOnce() -> Result<Prepared>,
    ) -> Result<Arc<Prepared>> {
        if let Some(prepared) = self.jobs.get(job).filter(|prepared| prepared.suits(arguments)) {
            return Ok(prepared);
        }
        let (prepared, weight) = (prepare()?, weight_of(&job.formula));
        Ok(self.jobs.insert(job.clone(), weight, prepared.into()))
    }

    /// Drops every cached plan, so that each call is planned again. The built kernels are kept.
    pub(in crate::compute) fn forget_plans(&self) {
        self.jobs.clear();
    }

    pub(super) fn known(&self, formula: &Formula) -> Arc<Known> {
        self.formulas.get(formula).unwrap_or_else(|| {
            let known = Known {
                site: formula.site,
                flow: Flow::of(formula),
                first_job: OnceLock::new(),
                histories: Mutex::default(),
                costs: Bounded::new(MAX_VARIANTS),
                compiled: Bounded::new(MAX_VARIANTS),
                not_on_disk: Bounded::new(MAX_VARIANTS),
            };
            self.formulas.insert(formula.clone(), weight_of(formula), known.into())
        })
    }

    pub(super) fn all_known(&self) -> Vec<Arc<Known>> {
        self.formulas.entries().into_iter().map(|(_, known)| known).collect()
    }

    /// Each kernel that is kept, with its source.
    pub fn kernels(&self) -> Vec<(String, Arc<BuiltKernel>)> {
        self.kernels.entries()
    }

    /// The kernel of a source, if it is kept.
    pub(super) fn kernel(&self, source: &str) -> Option<Arc<BuiltKernel>> {
        self.kernels.get(source).or_else(|| self.frozen.lock().kernels.get(source).cloned())
    }

    pub(super) fn keep_kernel(&self, source: &str, kernel: BuiltKernel) -> Arc<BuiltKernel> {
        self.kernels.insert(source.into(), source.len(), kernel.into())
    }
}

fn weight_of(formula: &Formula) -> usize {
    formula.graph.nodes.len() + NODES_OF_A_JOB
}
