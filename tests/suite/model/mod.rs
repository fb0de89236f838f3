//! Random programs must do to a buffer, padding included, what they do to a plain byte array.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer or another run.

mod array;
mod plan;
mod run;
mod subject;

use cltensor::TransferPath;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner, contextualize_config};

use plan::{ELEMENT_SIZES, large_shapes, plans, small_shapes};
use run::Rig;

/// Runs `cases` plans for each rank and element size in `forms`.
fn check<S: Strategy<Value = Vec<usize>>>(
    path: TransferPath,
    cases: u32,
    forms: impl Iterator<Item = (usize, usize)>,
    shapes: impl Fn(usize, usize) -> S,
) {
    let rig = Rig::new(path).unwrap();
    let config = contextualize_config(ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_time: 60_000,
        ..Default::default()
    });
    let mut seeds = TestRunner::new(config.clone());
    for (rank, element_size) in forms {
        let mut runner = TestRunner::new_with_rng(config.clone(), seeds.new_rng());
        let outcome = runner
            .run(&plans(shapes(rank, element_size)), |plan| Ok(rig.run(&plan, element_size)?));
        outcome.unwrap_or_else(|error| panic!("with {element_size}-byte elements: {error}"));
    }
}

fn check_small(path: TransferPath) {
    let forms = (1..=6).flat_map(|rank| ELEMENT_SIZES.map(|size| (rank, size)));
    check(path, 12, forms, |rank, _| small_shapes(rank));
}

fn check_large(path: TransferPath) {
    check(path, 1, (1..=6).zip(ELEMENT_SIZES), large_shapes);
}

#[test]
fn in_place() {
    check_small(TransferPath::InPlace);
}

#[test]
fn staged() {
    check_small(TransferPath::Staged);
}

#[test]
fn large_in_place() {
    check_large(TransferPath::InPlace);
}

#[test]
fn large_staged() {
    check_large(TransferPath::Staged);
}
