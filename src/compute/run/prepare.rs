//! From a job that has not been seen to its launches: choosing how it is to be planned, and what
//! may be built for it.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::cache::Cache;
#[cfg(test)]
use super::cache::Forced;
use super::compiled::Prepared;
use super::history::History;
use super::preparer::{Building, Preparer, Setback};
use super::reports::Expected;
use crate::compute::bounds::proof::Proof;
use crate::compute::ir::graph::between;
use crate::compute::ir::job::{Effect, Job, indices_of};
use crate::compute::ir::operation::{NodeId, Operation};
use crate::compute::plan::choices::{Choices, Departures, MAX_QUESTIONS, NO_DEPARTURES};
use crate::compute::plan::general::Role;
use crate::error::{Result, check_limit};
use crate::scheduler::Context;

/// The most arrays and tables of quantization scales in one call. Every device has room for their
/// pointers.
const MAX_OPERANDS: usize = 64;

/// The most indices that a reduction, scan, sort or scatter may range over. Counting a little past
/// them cannot overflow.
const MAX_OVER: usize = usize::MAX >> 4;

/// A row length at which the sort that suits any sizes launches every one of its kernels, so that
/// planning it builds them all.
const KEYS_FOR_EVERY_PASS: usize = 1 << 14;

/// Whether a call gets kernels that are specialized to its sizes, or ones that suit any.
#[derive(Clone, Copy)]
enum Planning<'a> {
    /// Specialized for the call's own sizes, with `departures` overriding the planner's choices.
    /// For a tuner's candidate, `max_seconds` limits the estimate of its time.
    Special { departures: Departures, max_seconds: Option<f64>, building: Building },
    /// With general kernels, which suit any sizes. Unless `runs`, they are built but not launched.
    /// With a `history`, the kernels rely on its constant integers and its equal arguments.
    General { runs: bool, history: Option<&'a History> },
}

/// One way to run a call, which a tuner can time.
pub(super) struct Candidate {
    pub prepared: Prepared,
    /// How many options the planner offered at each of its choices.
    pub offered: SmallVec<[u8; MAX_QUESTIONS]>,
    /// The candidate's estimated time on a slow device.
    pub seconds: f64,
}

/// Checks that a call's reads are in bounds, plans its launches, and builds whatever kernels it
/// lacks.
pub(super) fn prepare(
    context: &Context,
    cache: &Cache,
    job: &Job,
    arguments: &[u64],
) -> Result<Prepared> {
    let prepared = check_and_plan(context, cache, job, arguments)?;
    cache.known(&job.formula).first_job.get_or_init(|| (job.clone(), arguments.to_vec()));
    Ok(prepared)
}

fn check_and_plan(
    context: &Context,
    cache: &Cache,
    job: &Job,
    arguments: &[u64],
) -> Result<Prepared> {
    check_limit("an expression's number of objects", job.operands.len(), MAX_OPERANDS)?;
    if job.shape.contains(&0) {
        return Ok(Prepared::default());
    }
    let own_over = (!matches!(job.formula.effect, Effect::Store(_))).then_some(&job.shape);
    for over in job.overs.iter().chain(own_over) {
        check_limit("the number of indices in `over`", indices_of(over), MAX_OVER)?;
    }
    if job.does_nothing() {
        return Proof::of(job).map(|_| Prepared::default());
    }

    let frozen = cache.frozen.lock().formulas.get(&job.formula).cloned();
    let building = if frozen.is_some() { Building::Never } else { Building::Allowed };
    let departures = cache.winners.of(context.device(), job);
    // Only a general kernel can go through a parallel value that has no terms.
    let is_general = job.overs.iter().any(|over| over.contains(&0));
    let history = frozen.filter(|history| history.is_true_of(&job.integers, arguments));
    #[cfg(test)]
    let (departures, is_general, history) = match *cache.forced.lock() {
        Some(Forced::Departing(departures)) => (departures, is_general, history),
        Some(Forced::General) => (departures, true, None),
        Some(Forced::GeneralWithHistory) => {
            (departures, true, Some(History::new(&job.integers, arguments).into()))
        }
        None => (departures, is_general, history),
    };
    let general = Planning::General { runs: true, history: history.as_deref() };
    let special = Planning::Special { departures, max_seconds: None, building };
    let plan = |planning| plan(context, cache, (job, arguments), planning);
    let candidate = match if is_general { None } else { plan(special)? } {
        Some(candidate) => candidate,
        None => plan(general)?.expect("a general kernel may be built"),
    };
    Ok(candidate.prepared)
}

/// Plans again a call that has run, with `departures` overriding the planner's choices. Returns
/// `None`, and builds no more, if its estimated time is over `max_seconds` or a watchdog might kill
/// it.
pub(super) fn prepare_candidate(
    context: &Context,
    cache: &Cache,
    job_and_arguments: (&Job, &[u64]),
    departures: Departures,
    max_seconds: f64,
) -> Result<Option<Candidate>> {
    let planning = Planning::Special {
        departures,
        max_seconds: Some(max_seconds),
        building: Building::Allowed,
    };
    plan(context, cache, job_and_arguments, planning)
}

/// Builds the kernels that can run the expression of `job` at any sizes, without launching them. They
/// are only for calls that `history` is true of, if there is one.
pub(super) fn build_general(
    context: &Context,
    cache: &Cache,
    (job, num_arguments): (&Job, usize),
    history: Option<&History>,
) -> Result<()> {
    let mut job = job.clone();
    job.shape.fill(1);
    job.overs.iter_mut().for_each(|over| over.fill(1));
    if let Effect::Sort(sort) = job.formula.effect {
        let last = job.shape.len() - 1;
        job.shape[last] = KEYS_FOR_EVERY_PASS;
        job.operands[sort.order as usize].shape[last] = KEYS_FOR_EVERY_PASS;
    }
    let planning = Planning::General { runs: false, history };
    plan(context, cache, (&job, &vec![0; num_arguments]), planning).map(drop)
}

/// Makes a call's launches, and starts again whenever the driver turns out to allow less than was
/// planned for. `None` if `planning` forbids a build that the call needs, or its estimated time.
fn plan(
    context: &Context,
    cache: &Cache,
    (job, arguments): (&Job, &[u64]),
    planning: Planning<'_>,
) -> Result<Option<Candidate>> {
    let (reports, report_operands) = Expected::of(job, &cache.hardware);
    let (bytes, mut job) = (bytes_touched(job), Cow::Borrowed(job));
    if !report_operands.is_empty() {
        job.to_mut().operands.extend(report_operands);
    }
    let (departures, max_seconds, building) = match planning {
        Planning::Special { departures, max_seconds, building } => {
            (departures, max_seconds, building)
        }
        Planning::General { .. } => (NO_DEPARTURES, None, Building::Allowed),
    };
    let (mut lesser_hardware, mut trusts_all_runs) = (None, false);
    loop {
        let choices = Choices::new(departures);
        let chosen = cache.hardware.chosen(context.device(), &choices)?;
        let mut preparer = Preparer {
            context,
            cache,
            hardware: lesser_hardware.unwrap_or(chosen),
            choices,
            building,
            trusts_all_runs,
            max_seconds,
            seconds: 0.0,
            arguments,
            num_own: job.operands.len(),
            prepared: Prepared { reports: reports.clone(), bytes, ..Prepared::default() },
        };
        let bindings = (0..job.operands.len()).collect();
        let outcome = match planning {
            Planning::Special { .. } => preparer.add(&job, bindings),
            Planning::General { runs, history } => {
                preparer.add_general(&job, bindings, Role::Whole, (runs, history))
            }
        };
        match outcome {
            Ok(()) => {
                let Preparer { prepared, choices, seconds, .. } = preparer;
                return Ok(Some(Candidate { prepared, offered: choices.offered(), seconds }));
            }
            Err(Setback::Fatal(error)) => return Err(error),
            Err(Setback::Needs(lesser)) => lesser_hardware = Some(*lesser),
            Err(Setback::NewToEarlierRuns) => trusts_all_runs = true,
            Err(Setback::Forbidden) => return Ok(None),
        }
    }
}

/// Roughly the bytes that a call reads and writes: each element of each array once, unless there
/// are fewer accesses than that, as in looking up a few rows of a large table.
fn bytes_touched(job: &Job) -> usize {
    let (graph, mut accesses) =
        (job.graph(), SmallVec::<[usize; 8]>::from_elem(0, job.operands.len()));
    for node in graph.outermost(NodeId(0)..graph.end()) {
        let (nodes, count) = match graph.as_region(node) {
            Some(_) => (graph.body(node), usize::MAX),
            None => (node..NodeId(node.0 + 1), indices_of(&job.shape)),
        };
        for place in
            between(nodes).filter(|&each| matches!(graph[each].operation, Operation::Place(_)))
        {
            let total = &mut accesses[graph.place(place).operand as usize];
            *total = total.saturating_add(count);
        }
    }
    let of_operand =
        job.operands.iter().zip(accesses).map(|(operand, accesses)| {
            operand.num_elements().min(accesses) * operand.element_size()
        });
    of_operand.fold(0, usize::saturating_add)
}
