//! Interleaved timing of the ways to do one thing.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::job::{Job, Operation};

/// Rounds go on until this much time has passed, within the bounds below.
const BUDGET: Duration = Duration::from_millis(500);
const MIN_ROUNDS: usize = 9;
const MAX_ROUNDS: usize = 1001;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Party {
    Cltensor,
    /// Any raw OpenCL. The fastest is the floor.
    Raw,
    Acl,
    Ocl,
}

/// One way's median.
pub struct Time {
    pub party: Party,
    pub way: &'static str,
    pub median: Duration,
}

/// An array on the device.
pub trait Subject: 'static {
    /// Rewrites it with a kernel, so that no driver can skip a copy, and waits.
    fn stamp(&mut self) -> Result<()>;

    /// What `operation` has left in it.
    fn contents(&mut self, operation: Operation) -> Result<Vec<f32>>;
}

type Trial = Box<dyn FnMut(&mut Job) -> Result<Duration>>;

/// One party's way to do some operations.
pub struct Way {
    party: Party,
    name: &'static str,
    operations: &'static [Operation],
    trial: Trial,
}

impl Way {
    /// `run` returns once the device has finished.
    pub fn new<S: Subject>(
        subject: &Rc<RefCell<S>>,
        (party, name): (Party, &'static str),
        operations: &'static [Operation],
        run: impl Fn(&mut S, &mut Job) -> Result<()> + 'static,
    ) -> Self {
        let subject = subject.clone();
        let trial = Box::new(move |job: &mut Job| {
            let subject = &mut *subject.borrow_mut();
            subject.stamp()?;
            let (outcome, time) = timed(|| run(subject, job));
            outcome.and_then(|()| job.check(|| subject.contents(job.operation))).map(|()| time)
        });
        Self { party, name, operations, trial }
    }
}

pub fn timed<R>(work: impl FnOnce() -> R) -> (R, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

/// Checks each way of doing `operation` in full, then times them all.
pub fn compare(ways: &mut [Way], operation: Operation, job: &mut Job) -> Result<Vec<Time>> {
    let mut ways: Vec<_> =
        ways.iter_mut().filter(|way| way.operations.contains(&operation)).collect();
    let names: Vec<_> = ways.iter().map(|way| (way.party, way.name)).collect();
    interleave(&names, |index, warming_up| {
        job.begin(operation, warming_up);
        (ways[index].trial)(job).with_context(|| operation.name())
    })
}

/// Calls `trial` with each index of `ways`, once to warm up and then round after round.
pub fn interleave(
    ways: &[(Party, &'static str)],
    mut trial: impl FnMut(usize, bool) -> Result<Duration>,
) -> Result<Vec<Time>> {
    let mut run = |index: usize, warming_up| {
        trial(index, warming_up).with_context(|| format!("{:?}", ways[index]))
    };
    for index in 0..ways.len() {
        run(index, true)?;
    }
    let (start, mut samples) = (Instant::now(), vec![Vec::new(); ways.len()]);
    let (mut order, mut random) = (Vec::from_iter(0..ways.len()), fastrand::Rng::with_seed(1));
    for round in 0..MAX_ROUNDS {
        if round >= MIN_ROUNDS && start.elapsed() > BUDGET {
            break;
        }
        // So that no way always inherits the same other's caches.
        random.shuffle(&mut order);
        for &index in &order {
            samples[index].push(run(index, false)?);
        }
    }
    let time = |(&(party, way), mut samples): (_, Vec<Duration>)| {
        samples.sort_unstable();
        Time { party, way, median: samples[samples.len() / 2] }
    };
    Ok(ways.iter().zip(samples).map(time).collect())
}
