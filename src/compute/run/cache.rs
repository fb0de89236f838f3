//! What a context remembers of its jobs, so that a repeated call only looks itself up.

use std::borrow::Borrow;
use std::convert::Infallible;
use std::hash::Hash;
use std::panic::Location;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;

use crate::build::BuiltKernel;
use crate::compute::emit::numbers::Number;
use crate::compute::ir::graph::Graph;
use crate::compute::ir::job::Job;
use crate::compute::plan::tuning::Tuning;
use crate::scheduler::Context;

/// The most nodes of all jobs, and the most bytes of all sources. A job counts as some nodes more.
const MAX_NODES: usize = 1 << 20;
const NODES_OF_A_JOB: usize = 128;
const MAX_SOURCE_BYTES: usize = 1 << 25;

/// How often an expression is built again because more of its integers vary, before all are taken to.
const MAX_REBUILDS: usize = 2;

pub(in crate::compute) struct Cache {
    pub tuning: Tuning,
    jobs: Bounded<Job, Arc<Prepared>>,
    /// By their whole source.
    kernels: Bounded<String, Arc<BuiltKernel>>,
    integers: Bounded<(&'static Location<'static>, Graph), Arc<Mutex<Integers>>>,
}

/// How to run a job.
#[derive(Default)]
pub(super) struct Prepared {
    pub passes: Vec<Pass>,
    /// If not 0, the size of one more operand, which the first pass fills for the second.
    pub scratch_bytes: usize,
}

pub(super) struct Pass {
    pub kernel: Arc<BuiltKernel>,
    /// The operand whose buffer each of the first arguments is.
    pub buffers: Vec<usize>,
    pub numbers: Vec<Number>,
    pub has_number_buffer: bool,
    pub work_items: usize,
    pub group: usize,
}

/// Those that one expression in one place has come with.
struct Integers {
    /// `None` for one that has varied.
    values: Vec<Option<u64>>,
    rebuilds: usize,
}

impl Cache {
    #[inline]
    pub(in crate::compute) fn of(context: &Context) -> Arc<Self> {
        Self::tuned(context, || Tuning::of(context.device()))
    }

    /// `tuning` is asked only if the context has no cache yet.
    #[inline]
    pub(in crate::compute) fn tuned(
        context: &Context,
        tuning: impl FnOnce() -> Tuning,
    ) -> Arc<Self> {
        let new = || {
            let (jobs, integers) = (Bounded::new(MAX_NODES), Bounded::new(MAX_NODES));
            Ok::<_, Infallible>(Self {
                tuning: tuning(),
                jobs,
                kernels: Bounded::new(MAX_SOURCE_BYTES),
                integers,
            })
        };
        let Ok(cache) = context.attachment(new);
        cache
    }

    #[inline]
    pub(super) fn prepared<E>(
        &self,
        job: &Job,
        prepare: impl FnOnce() -> Result<Prepared, E>,
    ) -> Result<Arc<Prepared>, E> {
        self.jobs
            .get_or_make(job, job.graph.nodes.len() + NODES_OF_A_JOB, || prepare().map(Arc::new))
    }

    pub(super) fn kernel<E>(
        &self,
        source: &str,
        build: impl FnOnce() -> Result<BuiltKernel, E>,
    ) -> Result<Arc<BuiltKernel>, E> {
        self.kernels.get_or_make(source, source.len(), || build().map(Arc::new))
    }

    /// Which of a job's integers have been the same in every call of its expression.
    pub(super) fn constant_integers(&self, job: &Job) -> Vec<bool> {
        let first = || {
            let values = job.integers.iter().copied().map(Some).collect();
            Ok::<_, Infallible>(Arc::new(Mutex::new(Integers { values, rebuilds: 0 })))
        };
        let (key, weight) = ((job.site, job.graph.clone()), job.graph.nodes.len() + NODES_OF_A_JOB);
        let Ok(seen) = self.integers.get_or_make(&key, weight, first);
        let Integers { values, rebuilds } = &mut *seen.lock();
        let has_changed = |(old, new): (&Option<u64>, &u64)| old.is_some_and(|old| old != *new);
        *rebuilds += usize::from(values.iter().zip(&job.integers).any(has_changed));
        for (old, &new) in values.iter_mut().zip(&job.integers) {
            *old = old.filter(|&old| old == new && *rebuilds <= MAX_REBUILDS);
        }
        values.iter().map(Option::is_some).collect()
    }
}

/// A map that forgets everything when it is too heavy. Few programs come near that, and the builds
/// are still on disk.
struct Bounded<K, V> {
    /// With their weight.
    entries: Mutex<(HashMap<K, V>, usize)>,
    max_weight: usize,
}

impl<K: Hash + Eq, V: Clone> Bounded<K, V> {
    fn new(max_weight: usize) -> Self {
        Self { entries: Mutex::default(), max_weight }
    }

    /// `make` runs outside the lock, as it may take long. A race only wastes work.
    #[inline]
    fn get_or_make<Q, E>(
        &self,
        key: &Q,
        weight: usize,
        make: impl FnOnce() -> Result<V, E>,
    ) -> Result<V, E>
    where
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
        K: Borrow<Q>,
    {
        if let Some(found) = self.entries.lock().0.get(key) {
            return Ok(found.clone());
        }
        let made = make()?;
        let (entries, total) = &mut *self.entries.lock();
        if *total + weight > self.max_weight {
            entries.clear();
            *total = 0;
        }
        *total += weight;
        Ok(entries.entry(key.to_owned()).or_insert(made).clone())
    }
}
