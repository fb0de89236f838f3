//! What has been true of a formula's numbers in every call so far. Its kernels rely on that, and
//! are built again when it stops being true.

use foldhash::HashMap;
use nanoserde::{DeBin, SerBin};

use crate::build::Note;
use crate::compute::bounds::facts::Facts;
use crate::compute::ir::job::Job;
use crate::scheduler::Device;

/// How often a formula is built again for its numbers, before its kernels rely on none of them.
const MAX_REBUILDS: usize = 2;

/// How many times a formula's lasting facts may shrink before only those about magnitude are kept.
/// After one more time, none are.
const MAX_LOSSES: usize = 2;

/// A formula's history in this process, and in every run of this program.
///
/// A run that repeats an earlier one finds the kernels of its own history in the program cache. Any
/// other builds for the history of all runs, so that an integer that differs only from one run to
/// the next is not written into the source each time.
#[derive(Clone)]
pub(super) struct Histories {
    pub of_process: History,
    pub of_all_runs: History,
}

impl Histories {
    /// The histories before a formula's first call, which is `job`.
    pub fn before(device: &Device, job: &Job, arguments: &[u64], facts: &Facts) -> Self {
        let (of_process, note) =
            (History::new(&job.integers, arguments), note_of(device, job, arguments));
        let kept = note.as_ref().and_then(Note::read::<History>);
        let of_all_runs =
            kept.filter(|kept| kept.fits(&job.integers, arguments, facts)).unwrap_or_else(|| {
                note.inspect(|note| note.write(&of_process));
                of_process.clone()
            });
        Self { of_process, of_all_runs }
    }

    /// Adds a call to both histories, and says whether that of all runs has changed.
    pub fn learn(&mut self, job: &Job, arguments: &[u64], facts: &Facts) -> bool {
        self.of_process.learn(&job.integers, arguments, facts);
        self.of_all_runs.learn(&job.integers, arguments, facts)
    }

    /// Writes the history of all runs to the program cache.
    pub fn save(&self, device: &Device, job: &Job, arguments: &[u64]) {
        note_of(device, job, arguments).inspect(|note| note.write(&self.of_all_runs));
    }
}

/// The cache entry for a formula's history. `None` if there is no cache, or the formula has no
/// numbers that could shape its source.
fn note_of(device: &Device, job: &Job, arguments: &[u64]) -> Option<Note> {
    let has_numbers = !job.integers.is_empty() || arguments.len() > 1;
    has_numbers.then(|| Note::of_program(device, &format!("history of {}", job.formula.name())))?
}

#[derive(Clone, PartialEq, SerBin, DeBin)]
pub struct History {
    /// The bits of each integer, or `None` for one that has varied.
    pub constants: Vec<Option<u64>>,
    /// For each argument, the first argument that it has always been equal to. A helper function
    /// that is called many times makes many equal arguments, and the kernel can share the code that
    /// uses them only if it takes them as one.
    pub first_equal: Vec<usize>,
    rebuilds: usize,
    /// The facts of every call since an integer first varied. From then on a fact that is lost
    /// stays lost, so that the integers' values no longer shape the source.
    lasting_facts: Option<Facts>,
    losses: usize,
}

impl History {
    fn new(integers: &[u64], arguments: &[u64]) -> Self {
        Self {
            constants: integers.iter().copied().map(Some).collect(),
            first_equal: split(&vec![0; arguments.len()], arguments),
            rebuilds: 0,
            lasting_facts: None,
            losses: 0,
        }
    }

    /// Whether the history is of a formula with this many numbers and nodes. Whatever else it
    /// holds, [`learn`](Self::learn) makes it true of the next call.
    fn fits(&self, integers: &[u64], arguments: &[u64], facts: &Facts) -> bool {
        (self.constants.len(), self.first_equal.len()) == (integers.len(), arguments.len())
            && self.lasting_facts.as_ref().is_none_or(|own| own.num_nodes() == facts.num_nodes())
    }

    /// Drops whatever is not true of another call, and says whether that changed anything.
    fn learn(&mut self, integers: &[u64], arguments: &[u64], facts: &Facts) -> bool {
        let are_constant =
            self.constants.iter().zip(integers).all(|(old, new)| old.is_none_or(|old| old == *new));
        let are_equal = self
            .first_equal
            .iter()
            .zip(arguments)
            .all(|(&first, own)| arguments.get(first) == Some(own));
        if !(are_constant && are_equal) {
            self.constants
                .iter_mut()
                .zip(integers)
                .for_each(|(old, new)| *old = old.filter(|old| old == new));
            self.first_equal = split(&self.first_equal, arguments);
            self.rebuilds = self.rebuilds.saturating_add(1);
            if self.rebuilds > MAX_REBUILDS {
                self.constants.fill(None);
                self.first_equal = (0..arguments.len()).collect();
            }
        }
        let has_lost_facts = self.constants.contains(&None) && self.keep_common(facts);
        has_lost_facts || !(are_constant && are_equal)
    }

    /// Keeps the facts that another call has too, and says whether that changed anything.
    fn keep_common(&mut self, facts: &Facts) -> bool {
        let mut common = self.lasting_facts.as_ref().unwrap_or(facts).common(facts);
        if self.lasting_facts.as_ref() == Some(&common) {
            return false;
        }
        self.losses = self.losses.saturating_add(self.lasting_facts.is_some().into());
        if self.losses >= MAX_LOSSES {
            common.forget(self.losses == MAX_LOSSES);
        }
        self.lasting_facts = Some(common);
        true
    }

    /// Whether a kernel may rely on the same things under both histories.
    pub(super) fn agrees_with(&self, other: &Self) -> bool {
        (&self.constants, &self.first_equal, &self.lasting_facts)
            == (&other.constants, &other.first_equal, &other.lasting_facts)
    }

    /// The facts that a kernel may rely on, given those of the call that was learnt from last.
    pub(super) fn facts(&self, own: Facts) -> Facts {
        self.lasting_facts.clone().filter(|_| self.constants.contains(&None)).unwrap_or(own)
    }
}

/// Splits sets of arguments, each named by its first, where their values differ.
fn split(first_equal: &[usize], arguments: &[u64]) -> Vec<usize> {
    let mut firsts = HashMap::default();
    let sets = first_equal.iter().zip(arguments).enumerate();
    sets.map(|(position, set_and_value)| *firsts.entry(set_and_value).or_insert(position)).collect()
}
