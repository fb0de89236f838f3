//! Random programs must do to a buffer, padding included, what they do to a plain byte array.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer or another run.

mod array;
mod images;
mod plan;
mod run;
mod subject;

use std::{iter, thread};

use cltensor::{Device, TransferPath};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner, contextualize_config};

use plan::{ELEMENT_SIZES, large_shapes, plans, small_shapes};
use run::Rig;

fn config(cases: u32) -> ProptestConfig {
    contextualize_config(ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_time: 60_000,
        ..Default::default()
    })
}

/// Runs `cases` plans for each rank and element size in `forms`.
fn check<S: Strategy<Value = Vec<usize>>>(
    rig: &Rig,
    cases: u32,
    forms: impl Iterator<Item = (usize, usize)>,
    shapes: impl Fn(usize, usize) -> S,
) {
    let config = config(cases);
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
    check(&Rig::new(path).unwrap(), 12, forms, |rank, _| small_shapes(rank));
}

fn check_large(path: TransferPath) {
    check(&Rig::new(path).unwrap(), 1, (1..=6).zip(ELEMENT_SIZES), large_shapes);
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

/// The threads share queues, kernels, and the pools of blocks and of buffers.
#[test]
fn from_six_threads_at_once() {
    let rig = &Rig::new(Device::preferred().and_then(|d| d.transfer_path()).unwrap()).unwrap();
    thread::scope(|scope| {
        for form in (1..=6).zip(ELEMENT_SIZES.into_iter().rev()) {
            scope.spawn(move || check(rig, 24, iter::once(form), |rank, _| small_shapes(rank)));
        }
    });
}
