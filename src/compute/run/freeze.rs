//! Building ahead of time all that a context's expressions could ever need.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::cache::Cache;
use super::history::History;
use super::launch::launch_idly;
use super::prepare::build_general;
use crate::error::Result;
use crate::scheduler::Scheduler;

impl Scheduler {
    /// Makes sure that no expression that has run on this context builds a kernel again, so that a
    /// loop with a deadline cannot stall when its sizes or numbers change.
    ///
    /// It builds general kernels for each pass of each expression, and waits for the driver. From
    /// then on a call uses a kernel that is already built if that suits it, and else a general
    /// one, which may be slower and may add floats in another order. Every call is still proved. An
    /// expression that first runs later builds as usual, until this is called again.
    ///
    /// ```
    /// use cltensor::{Scheduler, Tensor, compute};
    ///
    /// let ramp = |length: usize| compute::tensor([length], (), |[i], ()| (length as i64 - i).cast::<u32>());
    /// ramp(1)?;
    /// let scheduler = Scheduler::get()?;
    /// scheduler.freeze_kernels()?;
    /// let builds = scheduler.builds();
    /// assert_eq!(ramp(3)?.to_vec()?, [3, 2, 1]);
    /// assert_eq!(scheduler.builds(), builds);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn freeze_kernels(&self) -> Result<()> {
        let (context, cache) = (self.context(), Cache::of(self.context())?);
        let mut formulas = Vec::new();
        for known in cache.all_known() {
            let Some((job, arguments)) = known.first_job.get() else { continue };
            let history = match &*known.histories.lock() {
                Some(histories) => histories.of_process.clone(),
                None => History::new(&job.integers, arguments),
            };
            // Most numbers are a closure's literals, such as a filter's offsets. Kernels that rely on
            // them can be more than twice as fast as those that must allow for any.
            build_general(context, cache, (job, arguments.len()), Some(&history))?;
            build_general(context, cache, (job, arguments.len()), None)?;
            formulas.push((job.formula.clone(), Arc::new(history)));
        }
        let mut launched = FxHashSet::default();
        for known in cache.all_known() {
            for (_, compiled) in known.compiled.entries() {
                if launched.insert(Arc::as_ptr(&compiled.kernel)) {
                    launch_idly(self, known.site, &compiled)?;
                }
            }
        }
        self.finish()?;
        let (kernels, mut frozen) = (cache.kernels(), cache.frozen.lock());
        frozen.kernels.extend(kernels);
        frozen.formulas.extend(formulas);
        Ok(())
    }
}
