//! Spending a budget of time on the changes of plan that promise most.

use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use super::entrant::{Entrant, Outcome};
use super::samples::Sample;
use crate::compute::plan::choices::Departures;
use crate::compute::run::cache::Cache;
use crate::error::Result;
use crate::scheduler::Scheduler;

/// The fraction of a call's time that an untried change of plan is expected to save.
const PRIOR_GAIN: f64 = 0.1;
/// The fraction of a call's time that planning a GPU as a CPU, or the reverse, is expected to save.
/// It is high so that the tuner tries that change first.
const PRIOR_GAIN_OF_FIRST_QUESTION: f64 = 0.4;

/// After this many changes in a row fail to speed a call up, the tuner expects its other changes to
/// save half as much.
const PATIENCE: f64 = 4.0;

/// A change to a plan: option `answer` for the planner's tunable choice number `question`. Option 0
/// is the default.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Change {
    question: usize,
    answer: u8,
}

/// The results of trying one change of plan, over all the calls tuned so far.
#[derive(Clone, Copy, Default)]
struct Record {
    /// The sum, over all tries, of the fraction of a call's time that the change of plan saved.
    gains: f64,
    tries: f64,
}

struct Contestant {
    entrant: Entrant,
    tried: FxHashSet<Departures>,
    losses_in_a_row: f64,
}

impl Scheduler {
    /// Runs `work` once, and then spends up to `budget` on making its calls of
    /// [`compute`](crate::compute) faster on this device. It covers the whole context, on every
    /// thread.
    ///
    /// It times other schedules of the slowest calls first, on private copies of their objects, and
    /// drops any that fails to build or gives other results. The winners are kept in the program
    /// cache. A context uses them only once it has called `tune`, and a budget of zero just loads
    /// them. A sum of floats may then be added in another order.
    ///
    /// ```
    /// use std::time::Duration;
    /// use cltensor::{Scheduler, Tensor, compute};
    ///
    /// let mut values = Tensor::from_slice([3], &[1, 2, 3])?;
    /// let double = || compute::update(&mut values, (), |x, _, ()| 2 * x);
    /// Scheduler::get()?.tune(Duration::from_millis(100), double)??;
    /// assert_eq!(values.to_vec()?, [2, 4, 6]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn tune<R>(&self, budget: Duration, work: impl FnOnce() -> R) -> Result<R> {
        let cache = Cache::of(self.context())?;
        if cache.winners.start_using() {
            cache.forget_plans();
        }
        if budget.is_zero() {
            return Ok(work());
        }
        let collector = cache.samples.collect();
        let result = work();
        let samples = collector.finish();
        self.finish()?;
        let start = Instant::now();
        let searched = search(cache, samples, &|| start.elapsed() >= budget);
        cache.forget_plans();
        searched.map(|()| result)
    }
}

/// Tries the most promising change of plan again and again, until `is_late` says so or none is
/// left.
fn search(cache: &Cache, samples: Vec<Sample>, is_late: &dyn Fn() -> bool) -> Result<()> {
    let (mut contestants, mut records) = (Vec::new(), FxHashMap::<Change, Record>::default());
    for sample in samples.into_iter().take_while(|_| !is_late()) {
        let entrant = unless_context_failed(Entrant::new(cache, sample))?.flatten();
        contestants.extend(entrant.map(|entrant| Contestant {
            tried: FxHashSet::from_iter([entrant.departures]),
            entrant,
            losses_in_a_row: 0.0,
        }));
    }
    while !is_late() {
        let options = contestants.iter().enumerate().flat_map(|(position, contestant)| {
            contestant.untried().map(move |change| (position, contestant, change))
        });
        let promises = options.map(|(position, contestant, change)| {
            (
                position,
                change,
                contestant.promise(change, records.get(&change).copied().unwrap_or_default()),
            )
        });
        let Some((position, change, _)) = promises.min_by(|a, b| b.2.total_cmp(&a.2)) else {
            break;
        };
        if let Some(gain) = contestants[position].try_change(cache, change, is_late)? {
            let record = records.entry(change).or_default();
            *record = Record { gains: record.gains + gain, tries: record.tries + 1.0 };
            if gain > 0.0 {
                for contestant in contestants.iter().take_while(|_| !is_late()) {
                    unless_context_failed(contestant.entrant.refresh(cache))?;
                }
            }
        }
    }
    Ok(())
}

impl Contestant {
    /// The best plan's overrides of the planner's choices, with one changed. Planning a GPU as a
    /// CPU, or the reverse, changes what the later choices are, so they are then reset.
    fn with(&self, change: Change) -> Departures {
        let mut departures = self.entrant.departures;
        if change.question == 0 {
            departures.fill(0);
        }
        departures[change.question] = change.answer;
        departures
    }

    /// The changes to the best plan that have not been tried.
    fn untried(&self) -> impl Iterator<Item = Change> {
        let questions = self.entrant.best.offered.iter().enumerate();
        let changes = questions.flat_map(|(question, &options)| {
            (0..=options).map(move |answer| Change { question, answer })
        });
        changes.filter(|&change| !self.tried.contains(&self.with(change)))
    }

    /// The seconds of the program's time that a change is expected to save.
    fn promise(&self, change: Change, record: Record) -> f64 {
        // The planner lists its likelier options first.
        let prior = match change.question {
            0 => PRIOR_GAIN_OF_FIRST_QUESTION,
            _ => PRIOR_GAIN / f64::from(change.answer.max(1)).sqrt(),
        };
        let seconds = self.entrant.time.as_secs_f64() * self.entrant.sample.calls as f64;
        seconds * (prior + record.gains)
            / (1.0 + record.tries)
            / (1.0 + self.losses_in_a_row / PATIENCE)
    }

    /// Times a change of plan, and keeps it if it is faster. Returns the fraction of the time that
    /// it saved, or `None` if it made no new plan.
    fn try_change(
        &mut self,
        cache: &Cache,
        change: Change,
        is_late: &dyn Fn() -> bool,
    ) -> Result<Option<f64>> {
        let departures = self.with(change);
        self.tried.insert(departures);
        let outcome = unless_context_failed(self.entrant.challenge(cache, departures, is_late))?;
        Ok(match outcome.unwrap_or(Outcome::Lost) {
            Outcome::Skipped => None,
            Outcome::Lost => {
                self.losses_in_a_row += 1.0;
                Some(0.0)
            }
            Outcome::Won(share) => {
                let Sample { scheduler, job, .. } = &self.entrant.sample;
                cache.winners.keep(scheduler.device(), job, departures);
                self.losses_in_a_row = 0.0;
                Some(1.0 - share)
            }
        })
    }
}

/// Turns an error into `None`, so that a plan that fails to build or finds no memory is only
/// dropped. A failure of the context is still returned, as nothing can run after it.
fn unless_context_failed<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.is_context_failure() => Err(error),
        other => Ok(other.ok()),
    }
}
