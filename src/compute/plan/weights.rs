//! Estimating what a graph costs, and how much of that neighbours share.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash, Hasher};
use std::mem::discriminant;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::flow::{Coordinates, Flow};
use super::lines::Line;
use crate::compute::bounds::proof::Proof;
use crate::compute::ir::graph::{Binary, Operation, Unary};
use crate::compute::ir::job::Job;

/// A loop of unknown length is taken to be this long.
const LONG_LOOP: i128 = 4096;

/// The share of a stencil's repeated work that its neighbours are taken to have done.
const SHARED: f64 = 0.75;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Weight {
    /// Roughly the instructions that are run.
    pub time: f64,
    /// Roughly the instructions that are written.
    pub size: f64,
}

/// Of the live nodes, by the coordinates that a block needs them anew for.
pub(super) fn weights(
    job: &Job,
    proof: &Proof,
    flow: &Flow,
    lines: &[Option<Line>],
) -> BTreeMap<Coordinates, Weight> {
    let (shifted, repeats_elsewhere) =
        (shifted_coordinates(job, lines), repeated_nodes(job, lines));
    let (mut weights, mut runs) = (BTreeMap::<_, Weight>::new(), vec![1.0]);
    for (node, recorded) in job.graph.iter() {
        let (times, is_live) = (runs[runs.len() - 1], flow.is_live[node.index()]);
        match recorded.operation {
            Operation::Loop { .. } => {
                let steps =
                    if is_live { proof.range(node).high - proof.range(node).low + 1 } else { 0 };
                runs.push(times * steps.min(LONG_LOOP) as f64);
            }
            Operation::EndLoop => drop(runs.pop()),
            _ => {}
        }
        let (time, size) = match recorded.operation {
            _ if !is_live => continue,
            Operation::Integer(_) | Operation::Argument(_) | Operation::Extent { .. } => continue,
            _ if lines[node.index()].is_some() => (0.0, 0.25),
            Operation::Place(_) => (8.0, 2.0),
            Operation::Unary(Unary::ToHalf, _) => (16.0, 2.0),
            Operation::Unary(Unary::Math(_), _) | Operation::Binary(Binary::Math(_), ..) => {
                (16.0, 32.0)
            }
            Operation::Binary(Binary::Div | Binary::Rem, ..) => (8.0, 8.0),
            _ => (1.0, 1.0),
        };
        let depends = flow.depends[node.index()];
        let sharing = if repeats_elsewhere[node.index()] { depends & shifted } else { 0 };
        for (coordinates, share) in shares(depends, sharing) {
            let weight = weights.entry(coordinates).or_default();
            weight.time += share * time * times;
            weight.size += share * size;
        }
    }
    // Each word that is written is a statement too.
    let mut words = 0.0;
    job.effect.visit_roots(|_| words += 0.5);
    weights.entry(Coordinates::MAX).or_default().size += words;
    weights
}

/// Splits a node's work by the coordinates that it is done anew for. Along each of `sharing`, of
/// which the innermost three count, most of it is not.
fn shares(depends: Coordinates, sharing: Coordinates) -> Vec<(Coordinates, f64)> {
    let bits = (0..Coordinates::BITS)
        .rev()
        .map(|coordinate| 1 << coordinate)
        .filter(|bit| sharing & bit != 0);
    bits.take(3).fold(vec![(depends, 1.0)], |shares, bit: Coordinates| {
        let halves = |(anew, share): (Coordinates, f64)| {
            [(anew, share * (1.0 - SHARED)), (anew & !bit, share * SHARED)]
        };
        shares.into_iter().flat_map(halves).collect()
    })
}

/// The coordinates along which some operand is read at more than one offset.
fn shifted_coordinates(job: &Job, lines: &[Option<Line>]) -> Coordinates {
    let (mut shifted, mut first_offsets) = (0, HashMap::default());
    for place in &job.graph.places {
        for line in place.indices.iter().filter_map(|index| lines[index.index()]) {
            let first = *first_offsets.entry((place.operand, line.coordinate)).or_insert(line.rest);
            if first != line.rest && line.step.abs() == 1 {
                shifted |= 1 << line.coordinate;
            }
        }
    }
    shifted
}

/// Whether each node is like another but for offsets and plain numbers, as a filter's rows are.
fn repeated_nodes(job: &Job, lines: &[Option<Line>]) -> Vec<bool> {
    let (mut likenesses, mut counts) = (Vec::<u64>::new(), HashMap::<u64, usize>::default());
    for (node, recorded) in job.graph.iter() {
        let mut hasher = FixedState::default().build_hasher();
        match (lines[node.index()], recorded.operation) {
            (Some(line), _) => (line.coordinate, line.step).hash(&mut hasher),
            (_, Operation::Place(_)) => job.graph.place(node).operand.hash(&mut hasher),
            (_, Operation::Read { offset, .. }) => offset.hash(&mut hasher),
            (_, Operation::Unary(which, _)) => which.hash(&mut hasher),
            (_, Operation::Binary(which, ..)) => which.hash(&mut hasher),
            (_, Operation::Variable(_) | Operation::Get(_)) => node.hash(&mut hasher),
            (_, other) => discriminant(&other).hash(&mut hasher),
        }
        if lines[node.index()].is_none() {
            job.graph
                .visit_uses(recorded.operation, |used| likenesses[used.index()].hash(&mut hasher));
        }
        likenesses.push(hasher.finish());
        *counts.entry(hasher.finish()).or_default() += 1;
    }
    likenesses.iter().map(|likeness| counts[likeness] > 1).collect()
}
