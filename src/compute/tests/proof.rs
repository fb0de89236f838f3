//! Whatever the proof says of a value, brute force finds to be so.

use std::ops::RangeInclusive;

use fastrand::Rng;

use super::draw::Terms;
use super::machines::seeds;
use super::sample::{Sample, Type, Wide, with_type};
use super::term::{Condition, PlainInputs, Read, Term, TracedInputs, indices_of};
use crate::compute::bounds::proof::Proof;
use crate::compute::expr::value::coordinates;
use crate::compute::ir::job::{Append, Effect, Job};
use crate::compute::ir::operand::Operand;
use crate::compute::record::{record, with_recorder};
use crate::compute::recorder::{RecordingId, Setting};
use crate::compute::{Expr, Index, Input, branch};
use crate::error::Error;
use crate::layout::Axes;

struct NoInputs;

impl TracedInputs for NoInputs {
    fn read<T: Sample>(&self, _: &Read, _: [Index; 3], _: Index) -> Expr<T> {
        unreachable!("these terms read nothing")
    }
}

impl PlainInputs for NoInputs {
    fn read(&self, _: &Read, _: [i64; 3], _: i64) -> Wide {
        unreachable!("these terms read nothing")
    }
}

/// Records a call that reads an input of `extent` elements at `index`, inside branches that need
/// each of `guards` to equal its `bool`. The index is computed before the branches if `is_early`.
fn job(
    (index, is_early): (&Term, bool),
    guards: &[(Condition, bool)],
    shape: [usize; 3],
    extent: usize,
) -> Job {
    fn guarded(
        guards: &[(Condition, bool)],
        variables: &[Index],
        read: &dyn Fn() -> Expr<u8>,
    ) -> Expr<u8> {
        let [(condition, truth), inner @ ..] = guards else { return read() };
        let side = |own: bool| {
            move || if own == *truth { guarded(inner, variables, read) } else { 0.into() }
        };
        branch(condition.traced(variables, &NoInputs), side(true), side(false))
    }

    let id = RecordingId::new();
    let setting = Setting { id, num_operands: 1, shape: Axes::new(shape), scales: Vec::new() };
    let closure = || {
        let variables = coordinates::<3>(0);
        let early = is_early.then(|| index.traced(&variables, &NoInputs));
        let read = || {
            Input::<u8, 1>::new(id, 0, [extent])
                .at([early.unwrap_or_else(|| index.traced(&variables, &NoInputs))])
        };
        let value = guarded(guards, &variables, &read);
        with_recorder(|recorder| value.node(recorder))
    };
    let recorded = record(setting, closure, |recording, condition| {
        let mut job = recording.job.clone();
        job.formula.effect =
            Effect::Append(Append { condition, words: Default::default(), slots: 0 });
        job.operands = vec![Operand::dense(Axes::new([extent]), 1, false)];
        Ok(job)
    });
    recorded.unwrap()
}

fn leaf(random: &mut Rng, of: Type, variables: usize) -> Term {
    match random.u8(..8) {
        0 => Term::Constant(with_type!(of, T => T::random(random).widen())),
        1..=3 => Term::integer(random.i64(-4..20)),
        _ => Term::Variable(random.usize(..variables)),
    }
}

/// The range that the bounds analysis finds for the index of `job`'s one read, which is of an empty
/// input. `None` if it finds that the read never runs.
fn proved_range(job: &Job) -> Option<RangeInclusive<i64>> {
    // An empty input refuses every index, and so shows its exact range.
    match Proof::of(job) {
        Ok(_) => None,
        Err(Error::UnprovedIndex { range, .. }) => Some(range),
        Err(other) => panic!("{other}"),
    }
}

#[test]
fn an_index_is_within_the_range_that_is_found_for_it() {
    let (mut accepted, mut narrowed, mut idle) = (0, 0, 0);
    for seed in seeds(0..6000) {
        let random = &mut Rng::with_seed(seed);
        let (shape, extent) =
            ([random.usize(1..12), random.usize(1..6), random.usize(1..3)], random.usize(1..300));
        let mut terms =
            Terms { random, types: Type::INTEGERS, leaf: &leaf, extents: None, max_terms: 0 };
        let depth = terms.random.usize(..4);
        let index = terms.term(Type::I64, depth, 3);
        let guards = (0..terms.random.usize(..4)).map(|_| {
            // A condition on the index itself narrows it even where it may wrap.
            let own = Condition::Compare(
                "lt",
                Type::I64,
                [index.clone(), leaf(terms.random, Type::I64, 3)],
            );
            let depth = terms.random.usize(..3);
            (
                if terms.random.u8(..3) == 0 { own } else { terms.condition(depth, 3) },
                terms.random.bool(),
            )
        });
        let (guards, is_early): (Vec<_>, _) = (guards.collect(), seed % 2 == 0);

        let range = proved_range(&job((&index, is_early), &guards, shape, 0));
        let is_accepted = Proof::of(&job((&index, is_early), &guards, shape, extent)).is_ok();
        for at in indices_of(shape).filter(|at| {
            guards.iter().all(|(condition, truth)| condition.plain(at, &NoInputs) == *truth)
        }) {
            let value: i64 = index.plain(&at, &NoInputs);
            assert!(
                range.as_ref().is_some_and(|range| range.contains(&value))
                    && (!is_accepted || (0..extent as i64).contains(&value)),
                "seed {seed}: {value} at {at:?} is not in {range:?}: {index:?} under {guards:?}"
            );
        }
        accepted += usize::from(is_accepted);
        idle += usize::from(range.is_none());
        narrowed += usize::from(
            range.is_some() && range != proved_range(&job((&index, false), &[], shape, 0)),
        );
    }
    assert!(
        accepted > 1000 && narrowed > 200 && idle > 300,
        "{accepted} accepted, {narrowed} narrowed, {idle} idle"
    );
}
