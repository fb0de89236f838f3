//! One job that is being tuned: running, checking and timing its candidates.

use std::time::{Duration, Instant};

use super::agreement::{Output, agree};
use super::samples::{PrivateCopy, Sample};
use crate::compute::plan::choices::Departures;
use crate::compute::run::bindings::{Bindings, OldElements};
use crate::compute::run::cache::Cache;
use crate::compute::run::compiled::Prepared;
use crate::compute::run::launch::launch;
use crate::compute::run::prepare::{Candidate, prepare_candidate};
use crate::error::Result;
use crate::object::{ClObject, ClObjectMut};

/// Roughly how long one timing should last. A quicker call is repeated to fill it.
const TIMING: Duration = Duration::from_millis(2);
/// The most times that a call is repeated in one timing.
const MAX_REPEATS: u32 = 32;

/// How many times a candidate and the best plan so far are each timed, alternately.
const ROUNDS: usize = 5;

/// A candidate wins only if it takes at most this share of the best time, which noise seldom
/// explains.
const WINNING_SHARE: f64 = 0.92;

/// A candidate plan is dropped at once if it takes this many times as long as the best one.
const HOPELESS_TIME: f64 = 1.5;
/// A candidate plan is never run if its estimated time is this many times the best one's.
const HOPELESS_ESTIMATE: f64 = 16.0;

pub(super) struct Entrant {
    pub sample: Sample,
    pub departures: Departures,
    pub best: Candidate,
    /// The time of one call with the best plan.
    pub time: Duration,
    runner: Runner,
    /// The outputs of the plan that the call had before tuning, which every candidate must match.
    expected: Vec<Output>,
    /// The plans that were tried and are not the best. Other choices may lead to the same plans,
    /// which are then skipped.
    losers: Vec<Prepared>,
}

/// The result of trying one candidate plan.
pub(super) enum Outcome {
    /// The plan has been timed before, or is not allowed to run, so trying it cost little.
    Skipped,
    Lost,
    /// The plan is the new best, and takes this fraction of the previous best's time.
    Won(f64),
}

/// Runs candidate plans on a copy of a call that is being tuned. It has a buffer for each of the
/// call's outputs.
struct Runner(Vec<PrivateCopy>);

impl Entrant {
    /// Starts tuning a sampled call, by timing the plan that it has now. `None` if the call cannot
    /// be tuned.
    pub fn new(cache: &Cache, sample: Sample) -> Result<Option<Self>> {
        let departures = cache.winners.of(sample.scheduler.device(), &sample.job);
        let best = candidate(cache, &sample, departures, f64::INFINITY)?;
        // A call with a report waits for it, which would hide the time of its kernels.
        let Some(best) = best.filter(|best| best.prepared.reports.is_empty()) else {
            return Ok(None);
        };
        let targets = sample
            .objects
            .iter()
            .zip(&sample.job.operands)
            .filter(|(_, operand)| operand.is_written);
        let mut runner = Runner(targets.map(|(object, _)| object.blank()).collect::<Result<_>>()?);
        let first_time = runner.time(&sample, &best.prepared, 1)?;
        let expected = runner.outputs()?;
        let time = runner.time(&sample, &best.prepared, repeats_for(first_time))?;
        Ok(Some(Self { sample, departures, best, time, runner, expected, losers: Vec::new() }))
    }

    /// Builds, checks and times a candidate, and makes it the best if it is faster. Nothing more is
    /// run once `is_late` says so.
    pub fn challenge(
        &mut self,
        cache: &Cache,
        departures: Departures,
        is_late: &dyn Fn() -> bool,
    ) -> Result<Outcome> {
        let max_seconds = HOPELESS_ESTIMATE * self.best.seconds;
        let Some(mut challenger) = candidate(cache, &self.sample, departures, max_seconds)? else {
            return Ok(Outcome::Skipped);
        };
        let is_like = |other: &Prepared| {
            let own = &challenger.prepared.passes;
            own.len() == other.passes.len()
                && own.iter().zip(&other.passes).all(|(a, b)| a.is_like(b))
        };
        if self.losers.iter().chain([&self.best.prepared]).any(is_like) {
            return Ok(Outcome::Skipped);
        }
        let outcome = match self.race(&challenger.prepared, is_late)? {
            Some([best, own]) if own.div_duration_f64(best) <= WINNING_SHARE => {
                std::mem::swap(&mut self.best, &mut challenger);
                (self.departures, self.time) = (departures, own);
                Outcome::Won(own.div_duration_f64(best))
            }
            _ => Outcome::Lost,
        };
        self.losers.push(challenger.prepared);
        Ok(outcome)
    }

    /// Plans and builds the best candidate again. Tuning other calls of its expression may have
    /// changed what the kernel may assume, and so its source, and a later run should find that
    /// source built.
    pub fn refresh(&self, cache: &Cache) -> Result<()> {
        candidate(cache, &self.sample, self.departures, f64::INFINITY).map(drop)
    }

    /// The median times of the best plan and of a challenger. `None` if the challenger gives other
    /// results, is far slower, or runs out of time.
    fn race(
        &mut self,
        challenger: &Prepared,
        is_late: &dyn Fn() -> bool,
    ) -> Result<Option<[Duration; 2]>> {
        let Self { sample, runner, best, time, expected, .. } = self;
        if is_late() {
            return Ok(None);
        }
        // Clearing the targets exposes any element that the challenger fails to write.
        runner.0.iter_mut().try_for_each(|target| target.bytes.clear())?;
        runner.time(sample, challenger, 1)?;
        if is_late() || !agree(&sample.job, expected, &runner.outputs()?) {
            return Ok(None);
        }
        let (repeats, mut times) = (repeats_for(*time), [Vec::new(), Vec::new()]);
        for _ in 0..ROUNDS {
            let own = runner.time(sample, challenger, repeats)?;
            if own.mul_f64(2.0 * HOPELESS_TIME) < *time {
                return Ok(Some([*time, own]));
            }
            if own > time.mul_f64(HOPELESS_TIME) || is_late() {
                return Ok(None);
            }
            times[0].push(runner.time(sample, &best.prepared, repeats)?);
            times[1].push(own);
        }
        Ok(Some(times.map(|mut times| *times.select_nth_unstable(ROUNDS / 2).1)))
    }
}

fn candidate(
    cache: &Cache,
    sample: &Sample,
    departures: Departures,
    max_seconds: f64,
) -> Result<Option<Candidate>> {
    let (context, job) = (sample.scheduler.context(), (&sample.job, &sample.arguments[..]));
    prepare_candidate(context, cache, job, departures, max_seconds)
}

fn repeats_for(time: Duration) -> u32 {
    (TIMING.div_duration_f64(time) as u32).clamp(1, MAX_REPEATS)
}

impl Runner {
    /// Runs a plan of the sampled call `repeats` times in a row, and returns the mean time of one
    /// run.
    fn time(&mut self, sample: &Sample, prepared: &Prepared, repeats: u32) -> Result<Duration> {
        sample.scheduler.finish()?;
        let start = Instant::now();
        (0..repeats).try_for_each(|_| self.run(sample, prepared))?;
        sample.scheduler.finish()?;
        Ok(start.elapsed() / repeats)
    }

    /// Runs a plan on the sample's inputs. Targets whose old elements matter are first reset to
    /// what the call's own held.
    fn run(&mut self, sample: &Sample, prepared: &Prepared) -> Result<()> {
        let (mut own_targets, mut inputs, mut targets) =
            (self.0.iter_mut(), Vec::new(), Vec::new());
        for (object, operand) in sample.objects.iter().zip(&sample.job.operands) {
            if !operand.is_written {
                inputs.push(object.elements()?);
                continue;
            }
            let target = own_targets.next().expect("each target has a buffer");
            if object.old_elements == OldElements::Kept {
                target.bytes.copy_from(&object.bytes)?;
            }
            targets.push(target.elements_mut()?);
        }
        let (mut bindings, mut inputs, mut targets) =
            (Bindings::default(), inputs.iter(), targets.iter_mut());
        for operand in &sample.job.operands {
            match operand.is_written {
                true => bindings.write::<u8>(
                    targets.next().expect("it was listed").handle_mut().view,
                    OldElements::Kept,
                ),
                false => bindings.read::<u8>(&inputs.next().expect("it was listed").handle().view),
            }
        }
        launch(&sample.scheduler, (sample.job.formula.site, prepared), bindings, &sample.arguments)
    }

    fn outputs(&self) -> Result<Vec<Output>> {
        let output = |target: &PrivateCopy| {
            Ok(Output { data_type: target.data_type, bytes: target.elements()?.to_vec()? })
        };
        self.0.iter().map(output).collect()
    }
}
