//! Whatever the proof says of a value, brute force finds to be so.

use std::panic::Location;

use fastrand::Rng;
use smallvec::smallvec;

use super::sample::{Sample, Type, Wide, with_type};
use super::term::{PlainInputs, Read, Term, Terms, TracedInputs};
use crate::compute::bounds::proof::Proof;
use crate::compute::ir::graph::Operation;
use crate::compute::ir::job::{Effect, Job, Operand};
use crate::compute::record::{RecordingId, record, with_recorder};
use crate::compute::{Expr, Index, Input};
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

/// The job that reads an input of `extent` elements at `index`.
fn job(index: &Term, shape: [usize; 3], extent: usize) -> Job {
    let id = RecordingId::new();
    let recorded = record(id, 1, Vec::new(), || {
        let coordinates =
            [0, 1, 2].map(|axis| Index::from_operation(|_| Some(Operation::Coordinate(axis))));
        let index = index.traced(&coordinates, &NoInputs);
        with_recorder(|recorder| Input::<u8, 1>::new(id, 0).locate(recorder, [index]))
    });
    let (recording, place) = recorded.unwrap();
    Job {
        site: Location::caller(),
        graph: recording.graph,
        integers: recording.integers,
        operands: smallvec![Operand::dense(Axes::new([extent]), 1, false)],
        shape: Axes::new(shape),
        over: Axes::default(),
        effect: Effect::Accumulate { place, amount: place },
    }
}

#[test]
fn an_index_is_within_the_range_that_is_found_for_it() {
    let leaf = |random: &mut Rng, of: Type, variables: usize| match random.u8(..8) {
        0 => Term::Constant(with_type!(of, T => T::random(random).widen())),
        1..=3 => Term::integer(random.i64(-4..20)),
        _ => Term::Variable(random.usize(..variables)),
    };
    let mut accepted = 0;
    for seed in 0..4000 {
        let random = &mut Rng::with_seed(seed);
        let (shape, extent) =
            ([random.usize(1..7), random.usize(1..4), random.usize(1..3)], random.usize(1..300));
        let depth = random.usize(1..4);
        let index = Terms { random, types: Type::INTEGERS, leaf: &leaf }.term(Type::I64, depth, 3);
        let range = match Proof::of(&job(&index, shape, extent)) {
            Ok(_) => {
                accepted += 1;
                0..=extent as i64 - 1
            }
            Err(Error::UnprovedIndex { range, .. }) => range,
            Err(other) => panic!("{other}"),
        };
        // An empty input refuses every index, and so shows its exact range.
        let Err(Error::UnprovedIndex { range: exact, .. }) = Proof::of(&job(&index, shape, 0))
        else {
            panic!("seed {seed}: an empty input is read");
        };
        for position in 0..shape.iter().product() {
            let at = [
                position % shape[0],
                position / shape[0] % shape[1],
                position / shape[0] / shape[1],
            ];
            let value: i64 = index.plain(&at.map(|each| each as i64), &NoInputs);
            assert!(
                range.contains(&value) && exact.contains(&value),
                "seed {seed}: {value} at {at:?} is not in {exact:?}: {index:?}"
            );
        }
    }
    assert!(accepted > 1000, "only {accepted} were accepted");
}
