//! What a context remembers of its jobs, so that a repeated call only looks itself up.

use std::borrow::Borrow;
use std::convert::Infallible;
use std::hash::Hash;
use std::panic::Location;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;

use super::habits::Habits;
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

pub(in crate::compute) struct Cache {
    pub tuning: Tuning,
    jobs: Bounded<Job, Arc<Prepared>>,
    /// By their whole source.
    kernels: Bounded<String, Arc<BuiltKernel>>,
    /// Of each expression, in each place where a program has it.
    habits: Bounded<(&'static Location<'static>, Graph), Arc<Mutex<Habits>>>,
}

/// How to run a job.
#[derive(Default)]
pub(super) struct Prepared {
    pub passes: Vec<Pass>,
    /// If not 0, the size of one more operand, which the first pass fills for the second.
    pub scratch_bytes: usize,
    /// For each argument, the one that the kernels take in its place.
    pub first_equal: Vec<usize>,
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
            let (jobs, habits) = (Bounded::new(MAX_NODES), Bounded::new(MAX_NODES));
            Ok::<_, Infallible>(Self {
                tuning: tuning(),
                jobs,
                kernels: Bounded::new(MAX_SOURCE_BYTES),
                habits,
            })
        };
        let Ok(cache) = context.attachment(new);
        cache
    }

    /// How to run the job with these arguments.
    #[inline]
    pub(super) fn prepared<E>(
        &self,
        job: &Job,
        arguments: &[u64],
        prepare: impl FnOnce() -> Result<Prepared, E>,
    ) -> Result<Arc<Prepared>, E> {
        let suits = |prepared: &Arc<Prepared>| {
            prepared.first_equal.iter().zip(arguments).all(|(&first, &own)| arguments[first] == own)
        };
        match self.jobs.get(job).filter(suits) {
            Some(prepared) => Ok(prepared),
            None => Ok(self.jobs.insert(job.clone(), weight_of(job), prepare()?.into())),
        }
    }

    pub(super) fn kernel<E>(
        &self,
        source: &str,
        build: impl FnOnce() -> Result<BuiltKernel, E>,
    ) -> Result<Arc<BuiltKernel>, E> {
        match self.kernels.get(source) {
            Some(kernel) => Ok(kernel),
            None => Ok(self.kernels.insert(source.into(), source.len(), build()?.into())),
        }
    }

    /// Those of the job's expression, this call included.
    pub(super) fn habits(&self, job: &Job, arguments: &[u64]) -> Habits {
        let key = (job.site, job.graph.clone());
        let shared = self.habits.get(&key).unwrap_or_else(|| {
            self.habits.insert(
                key,
                weight_of(job),
                Mutex::new(Habits::new(&job.integers, arguments)).into(),
            )
        });
        let mut habits = shared.lock();
        habits.learn(&job.integers, arguments);
        habits.clone()
    }
}

fn weight_of(job: &Job) -> usize {
    job.graph.nodes.len() + NODES_OF_A_JOB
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

    #[inline]
    fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.entries.lock().0.get(key).cloned()
    }

    /// Values are made outside the lock, as that may take long. A race only wastes work.
    fn insert(&self, key: K, weight: usize, value: V) -> V {
        let (entries, total) = &mut *self.entries.lock();
        if *total + weight > self.max_weight {
            entries.clear();
            *total = 0;
        }
        *total += weight;
        entries.insert(key, value.clone());
        value
    }
}
