//! What has been true of a formula's numbers in every call so far. Its kernels rely on that, and
//! are built again when it stops being true.

use nanoserde::{DeBin, SerBin};
use rustc_hash::FxHashMap;

use crate::build::Note;
use crate::compute::bounds::facts::Facts;
use crate::compute::ir::job::Job;
use crate::scheduler::Device;

/// How many times an expression's kernel is rebuilt because a captured number changed, before it
/// stops assuming anything about their values.
const MAX_REBUILDS: usize = 2;

/// How many times new calls may break what a kernel assumed about its indices' ranges, before it
/// assumes only which fit 32 bits. After one more time, it assumes nothing.
const MAX_LOSSES: usize = 2;

/// What has held for an expression's captured numbers in every call, such as being constant: in
/// this process, and in every run of this program.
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
    /// The state before an expression's first call in this process, `job`. What earlier runs found
    /// out about its numbers is read from the on-disk cache.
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

    /// Drops what is not true of this call's numbers, for this process and for all runs. Returns
    /// whether the record for all runs changed.
    pub fn learn(&mut self, job: &Job, arguments: &[u64], facts: &Facts) -> bool {
        self.of_process.learn(&job.integers, arguments, facts);
        self.of_all_runs.learn(&job.integers, arguments, facts)
    }

    /// Writes what has held for the expression's numbers in all runs to the on-disk program cache.
    pub fn save(&self, device: &Device, job: &Job, arguments: &[u64]) {
        note_of(device, job, arguments).inspect(|note| note.write(&self.of_all_runs));
    }
}

/// The on-disk cache entry for what has held for an expression's numbers. `None` if there is no
/// cache, or the expression has no numbers that could shape its source.
fn note_of(device: &Device, job: &Job, arguments: &[u64]) -> Option<Note> {
    let has_numbers = !job.integers.is_empty() || arguments.len() > 1;
    has_numbers.then(|| Note::of_program(device, &format!("history of {}", job.formula.name())))?
}

#[derive(Clone, PartialEq, SerBin, DeBin)]
pub struct History {
    /// The bits of each captured integer, or `None` for one that has varied between calls.
    pub constants: Vec<Option<u64>>,
    /// For each argument, the first argument that it has always been equal to. A helper function
    /// that is called many times makes many equal arguments, and the kernel can share the code that
    /// uses them only if it takes them as one.
    pub first_equal: Vec<usize>,
    rebuilds: usize,
    /// What the bounds check has found in every call since a captured integer first varied. From
    /// then on a fact that is lost stays lost, so that the integers' values no longer shape the
    /// source.
    lasting_facts: Option<Facts>,
    losses: usize,
}

impl History {
    /// The history of an expression whose only call had these numbers.
    pub(super) fn new(integers: &[u64], arguments: &[u64]) -> Self {
        Self {
            constants: integers.iter().copied().map(Some).collect(),
            first_equal: split(&vec![0; arguments.len()], arguments),
            rebuilds: 0,
            lasting_facts: None,
            losses: 0,
        }
    }

    /// Whether the history, perhaps read from disk, is of an expression with this many numbers and
    /// nodes. Whatever else it holds, [`learn`](Self::learn) makes it true of the next call.
    fn fits(&self, integers: &[u64], arguments: &[u64], facts: &Facts) -> bool {
        (self.constants.len(), self.first_equal.len()) == (integers.len(), arguments.len())
            && self.lasting_facts.as_ref().is_none_or(|own| own.num_nodes() == facts.num_nodes())
    }

    /// Whether a call has the integers that have been constant, and equal arguments where those
    /// have been equal.
    pub(super) fn is_true_of(&self, integers: &[u64], arguments: &[u64]) -> bool {
        let are_constant =
            self.constants.iter().zip(integers).all(|(old, new)| old.is_none_or(|old| old == *new));
        let mut pairs = self.first_equal.iter().zip(arguments);
        are_constant && pairs.all(|(&first, own)| arguments.get(first) == Some(own))
    }

    /// The positions of each two arguments that have always been equal, among the first `count`.
    pub(super) fn equal_pairs(&self, count: usize) -> impl Iterator<Item = [usize; 2]> {
        let pairs = self.first_equal.iter().take(count).enumerate();
        pairs.filter(|(own, first)| own != *first).map(|(own, &first)| [own, first])
    }

    /// Drops each assumption about the expression's numbers that a new call breaks, and returns
    /// whether that changed anything.
    fn learn(&mut self, integers: &[u64], arguments: &[u64], facts: &Facts) -> bool {
        let is_broken = !self.is_true_of(integers, arguments);
        if is_broken {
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
        has_lost_facts || is_broken
    }

    /// Keeps only the facts about ranges that a new call's `facts` have too, and returns whether
    /// that changed anything.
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

    /// The facts about ranges that a kernel may rely on: `own`, the latest call's, unless a
    /// captured integer has varied, and then those common to all calls since.
    pub(super) fn facts(&self, own: Facts) -> Facts {
        self.lasting_facts.clone().filter(|_| self.constants.contains(&None)).unwrap_or(own)
    }
}

/// Splits groups of equal arguments where the new values in `arguments` differ. For each argument,
/// `first_equal` and the result have the position of the first in its group.
fn split(first_equal: &[usize], arguments: &[u64]) -> Vec<usize> {
    let mut firsts = FxHashMap::default();
    let sets = first_equal.iter().zip(arguments).enumerate();
    sets.map(|(position, set_and_value)| *firsts.entry(set_and_value).or_insert(position)).collect()
}
