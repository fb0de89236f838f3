//! Recording parallel values.

use std::panic::Location;

use super::number::{Factor, Integer, Number};
use super::state::{State, results_of, words_of};
use super::value::{Expr, Index, coordinates};
use crate::compute::ir::operation::Binary;
use crate::compute::ir::region::{Combine, Parallel, RegionKind};
use crate::compute::ir::scalar::Words;
use crate::compute::record::with_recorder;
use crate::error::problem::ExpressionProblem;
use crate::layout::Axes;

/// The identity of `Add`, `Min` or `Max`.
pub(in crate::compute) fn identity_of<T: Number>(operation: Binary) -> T {
    match operation {
        Binary::Min => T::GREATEST,
        Binary::Max => T::LEAST,
        _ => T::zeroed(),
    }
}

/// The bits of [`identity_of`].
pub(in crate::compute) fn identity_bits<T: Number>(operation: Binary) -> u64 {
    bits_of(identity_of::<T>(operation))
}

fn bits_of<T: Number>(number: T) -> u64 {
    Words::of::<T>().scalar.bits_of(bytemuck::bytes_of(&number))
}

/// Records a reduction: `identity` combined by `operation` with `term` at every index of the shape
/// `over`.
pub(in crate::compute) fn combined<T: Number, const K: usize>(
    over: [usize; K],
    operation: Binary,
    identity: T,
    term: impl FnOnce([Index; K]) -> Expr<T>,
) -> Expr<T> {
    record_value(over, Combine::Numbers(operation), identity, term)
}

pub(in crate::compute) fn dot_product<T: Factor, const K: usize>(
    over: [usize; K],
    factors: impl FnOnce([Index; K]) -> (Expr<T>, Expr<T>),
) -> Expr<T::Dot> {
    let zero = identity_of::<T::Dot>(Binary::Add);
    record_value(over, Combine::Dot(T::DATA_TYPE), zero, factors)
}

/// Records an arg-min or an arg-max, as `which` says: the first index of the shape `over` at which
/// `term` is least or greatest.
#[track_caller]
pub(in crate::compute) fn extreme_position<T: Number, const K: usize>(
    over: [usize; K],
    which: Binary,
    term: impl FnOnce([Index; K]) -> Expr<T>,
) -> [Index; K] {
    let count = over.iter().fold(1usize, |count, &extent| count.saturating_mul(extent));
    // Positions of 32 bits are quicker to compare and to pass between work-items.
    let position = match count < i32::MAX as usize {
        true => best_position::<T, i32, K>(over, which, term),
        false => best_position::<T, i64, K>(over, which, term),
    };
    if count == 0 {
        let site = Location::caller();
        let reason = format!("{site}: `over` is {over:?}, so it has no least or greatest term");
        with_recorder(|recorder| recorder.refuse::<()>(ExpressionProblem::EmptyOver, reason));
        return [0.into(); K];
    }
    // No position has won if every term is NaN. The clamp shows the range to the proof.
    let mut position = position.lt(count).select(position, 0).clamp(0, count - 1);
    let mut index = [position; K];
    for axis in (1..K).rev() {
        (position, index[axis]) = (position / over[axis], position % over[axis]);
    }
    index[0] = position;
    index
}

/// Records an arg-min or an arg-max of `term` over the shape `over`, and gives the row-major
/// position, which the kernel counts in `P`.
fn best_position<T: Number, P: Integer, const K: usize>(
    over: [usize; K],
    which: Binary,
    term: impl FnOnce([Index; K]) -> Expr<T>,
) -> Index {
    let pair = |index: [Index; K]| {
        let position = (1..K).fold(index[0], |position, axis| position * over[axis] + index[axis]);
        (term(index), position.cast::<P>())
    };
    let best: (Expr<T>, Expr<P>) =
        record_value(over, Combine::Position(which), identity_of::<T>(which), pair);
    best.1.cast()
}

/// Records a reduction of `terms` over the shape `over`, and gives its results. If the shape is
/// empty, the first result is `identity`.
fn record_value<T: Number, Terms: State, Results: State, const K: usize>(
    over: [usize; K],
    combine: Combine,
    identity: T,
    terms: impl FnOnce([Index; K]) -> Terms,
) -> Results {
    let identity = bits_of(identity);
    let opened = with_recorder(|recorder| {
        let (over, level) = (recorder.keep_over(Axes::new(over)), recorder.level());
        let parallel = Parallel { over, rank: K, combine, identity, is_partial: false };
        Some((recorder.open(RegionKind::Parallel(parallel))?, level))
    });
    let (region, level) = opened.unzip();
    let terms = terms(coordinates(level.unwrap_or(0)));
    with_recorder(|recorder| {
        let terms = words_of(&terms, recorder)?;
        recorder.close(region?, terms, None)
    });
    results_of(region)
}
