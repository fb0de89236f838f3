//! Checked builds of the sources that `cl_program!` read, and each context's cache of them.

use std::collections::{HashMap, VecDeque};
use std::ptr;
use std::sync::Arc;

use parking_lot::Mutex;

use super::loaded::LoadedProgram;
use super::signature::Source;
use crate::error::{Error, Result};
use crate::scheduler::Context;

/// How many builds with options are cached for each source. Options may be made at run time, so
/// there must be a limit.
const MAX_RECENT: usize = 8;

/// A build whose kernels have the signatures that `cl_program!` read. It holds no `Scheduler`, so a
/// context may cache it without a reference cycle.
#[derive(Clone)]
pub(super) struct Verified {
    pub(super) loaded: Arc<LoadedProgram>,
    /// The index of each of the source's kernels in the built program, or `None` for one that this
    /// device's build lacks.
    pub(super) positions: Arc<[Option<usize>]>,
}

/// A context's cached builds, keyed by the address of their `Source`.
type KeptBySource = Mutex<HashMap<usize, Kept>>;

/// The cached builds of one source.
#[derive(Default)]
struct Kept {
    without_options: Option<Verified>,
    /// The latest builds that have options, each with its options, oldest first.
    recent: VecDeque<(String, Verified)>,
}

impl Verified {
    pub(super) fn get(source: &'static Source, context: &Context, options: &str) -> Result<Self> {
        context.check()?;
        let cache = context.attachment(|| Ok::<_, Error>(KeptBySource::default()))?;
        let key = ptr::from_ref(source).addr();
        if let Some(kept) = cache.lock().get(&key).and_then(|kept| kept.find(options)) {
            return Ok(kept);
        }
        // Built outside the lock, so that other programs need not wait. A race only wastes work.
        let built = Self::build(source, context, options)?;
        Ok(cache.lock().entry(key).or_default().keep(options, built))
    }

    fn build(source: &Source, context: &Context, options: &str) -> Result<Self> {
        let (loaded, positions) = source.build(context, options)?;
        Ok(Self { loaded: Arc::new(loaded), positions: positions.into() })
    }
}

impl Kept {
    fn find(&self, options: &str) -> Option<Verified> {
        if options.is_empty() {
            return self.without_options.clone();
        }
        self.recent.iter().find(|(its, _)| its == options).map(|(_, kept)| kept.clone())
    }

    /// Caches `built`, and returns the build to use: another thread's, if that was cached first.
    fn keep(&mut self, options: &str, built: Verified) -> Verified {
        if let Some(earlier) = self.find(options) {
            return earlier;
        }
        if options.is_empty() {
            return self.without_options.insert(built).clone();
        }
        if self.recent.len() == MAX_RECENT {
            self.recent.pop_front();
        }
        self.recent.push_back((options.into(), built.clone()));
        built
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::Scheduler;

    crate::cl_program! { struct Idle = source "__kernel void idle(int unused) {}"; }

    #[test]
    fn the_plain_build_and_the_latest_with_options_are_kept() -> Result<()> {
        let scheduler = Scheduler::get()?;
        let build = |n: usize| {
            Idle::with_options(&scheduler, &format!("-DN={n}")).map(|idle| idle.program().clone())
        };
        let plain = Idle::new()?;
        let built: Vec<_> = (0..=MAX_RECENT).map(build).collect::<Result<_>>()?;
        assert!(Arc::ptr_eq(&built[1].loaded, &build(1)?.loaded));
        assert!(!Arc::ptr_eq(&built[0].loaded, &build(0)?.loaded));
        assert!(Arc::ptr_eq(&plain.program().loaded, &Idle::new()?.program().loaded));
        Ok(())
    }
}
