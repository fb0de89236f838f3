//! Builds of the sources that `cl_program!` read, and those that a context keeps.

use std::collections::HashMap;
use std::ptr;
use std::sync::Arc;

use parking_lot::Mutex;

use super::build::Built;
use super::signature::Source;
use crate::element::CType;
use crate::error::{Error, Result};
use crate::scheduler::Context;

/// Options may be made at run time, so not every build with them can be kept.
const MAX_RECENT: usize = 8;

/// A build whose signatures are those that were read. It holds no scheduler, so a context may keep it.
#[derive(Clone)]
pub(super) struct Verified {
    pub(super) built: Arc<Built>,
    /// Where each of the source's kernels is in the build, unless the device lacks it.
    pub(super) positions: Arc<[Option<usize>]>,
}

/// A context's builds, by their source's address.
type Cache = Mutex<HashMap<usize, Kept>>;

/// One source's builds by their options, oldest first. The one without options stays for good.
#[derive(Default)]
struct Kept(Vec<(String, Verified)>);

impl Verified {
    pub(super) fn get(source: &'static Source, context: &Context, options: &str) -> Result<Self> {
        context.check()?;
        let cache = context.attachment(|| Ok::<_, Error>(Cache::default()))?;
        let key = ptr::from_ref(source).addr();
        if let Some(kept) = cache.lock().get(&key).and_then(|kept| kept.find(options)) {
            return Ok(kept);
        }
        // Built outside the lock, so that other programs need not wait. A race only wastes work.
        let built = Self::build(source, context, options)?;
        Ok(cache.lock().entry(key).or_default().keep(options, built))
    }

    fn build(source: &Source, context: &Context, options: &str) -> Result<Self> {
        let structs: Vec<_> = source.structs.iter().map(|each| each.c_type).collect();
        let text = format!("{}\n{}", CType::declare_all(&structs), source.text);
        let mut built = Built::new(context, &text, options)?;
        let positions = source.verify(&mut built, context)?.into();
        Ok(Self { built: Arc::new(built), positions })
    }
}

impl Kept {
    fn find(&self, options: &str) -> Option<Verified> {
        self.0.iter().find(|(its, _)| its == options).map(|(_, kept)| kept.clone())
    }

    /// Returns the build to use, which is another thread's if that came first.
    fn keep(&mut self, options: &str, built: Verified) -> Verified {
        if let Some(earlier) = self.find(options) {
            return earlier;
        }
        self.0.push((options.into(), built.clone()));
        let mut recent = self.0.iter().enumerate().filter(|(_, (its, _))| !its.is_empty());
        if let Some((oldest, _)) = recent.nth_back(MAX_RECENT) {
            self.0.remove(oldest);
        }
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
        assert!(Arc::ptr_eq(&built[1].built, &build(1)?.built));
        assert!(!Arc::ptr_eq(&built[0].built, &build(0)?.built));
        assert!(Arc::ptr_eq(&plain.program().built, &Idle::new()?.program().built));
        Ok(())
    }
}
