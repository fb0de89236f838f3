//! Choosing how many indices of each axis one work-item does at once.
//!
//! A block pays because its lanes share whatever does not depend on the axis: the reads of a stencil
//! or of a matrix product, and finding the work-item's place.

use super::axis::Axis;
use super::tuning::Tuning;
use super::usage::Usage;

/// Roughly the most instructions that a block is unrolled into. Past that, builds are slow.
const MAX_SIZE: f64 = 8192.0;

const MAX_LANES: usize = 256;

/// Each lane of a loop holds its state in registers.
const MAX_LANES_OF_LOOPS: usize = 32;

/// The longest block that is chosen only for what it shares: without loops, and with them.
const MAX_SHARING_BLOCK: [usize; 2] = [4, 8];

/// Roughly the instructions that take as long as moving a byte. Sharing gains nothing below that.
const BYTE_TIME: f64 = 3.5;

/// Roughly the instructions that a work-item spends on finding its place.
const ITEM_TIME: f64 = 12.0;

/// A block must shorten the time to at most this share.
const REQUIRED_GAIN: f64 = 0.9;

/// Whether these blocks can be unrolled. The lanes of a block run each loop together.
pub(super) fn can_unroll<'a>(usage: &Usage, axes: impl Iterator<Item = &'a Axis> + Clone) -> bool {
    let lanes: usize = axes.clone().map(|axis| axis.block).product();
    let size: f64 = usage
        .weights
        .iter()
        .map(|(&depends, weight)| weight.size * copies(axes.clone(), depends))
        .sum();
    lanes == 1
        || (lanes <= if usage.has_loops { MAX_LANES_OF_LOOPS } else { MAX_LANES }
            && size <= MAX_SIZE
            && axes.into_iter().all(|axis| axis.block == 1 || usage.bounding & axis.bit() == 0))
}

/// Puts `axis` in place of `axes[position]` if the blocks can then be unrolled, and says so.
pub(super) fn try_replace(usage: &Usage, axes: &mut [Axis], position: usize, axis: Axis) -> bool {
    let old = std::mem::replace(&mut axes[position], axis);
    let fits = can_unroll(usage, axes.iter());
    if !fits {
        axes[position] = old;
    }
    fits
}

/// Unrolls the short axes at the end, and those that choose channels. Gives the position of the
/// last axis that is left, which runs along rows.
pub(super) fn unroll_short_axes(usage: &Usage, axes: &mut [Axis]) -> usize {
    let mut row = axes.len() - 1;
    while row > 0 && axes[row].is_short() && try_replace(usage, axes, row, axes[row].whole()) {
        row -= 1;
    }
    for position in 0..row {
        let axis = axes[position];
        if axis.is_short() && usage.choosing_channels & axis.bit() != 0 {
            try_replace(usage, axes, position, axis.whole());
        }
    }
    row
}

/// Lengthens blocks along the first `count` axes for as long as that pays. `lengthen` gives an axis
/// with blocks of a length, if it can have them. Each block has `workers` work-items.
pub(super) fn grow(
    (usage, tuning): (&Usage, &Tuning),
    axes: &mut [Axis],
    (count, workers): (usize, usize),
    lengthen: impl Fn(Axis, usize) -> Option<Axis>,
) {
    let longest = MAX_SHARING_BLOCK[usize::from(usage.has_loops)];
    loop {
        let now = time_per_index(usage, axes);
        let candidates = (0..count).filter_map(|position| {
            let axis = axes[position];
            let longer = match axis {
                _ if axis.is_whole || axis.block >= longest => return None,
                _ if axis.is_short() => axis.whole(),
                _ => lengthen(axis, axis.extent.min(2 * axis.block))?,
            };
            let mut trial = axes.to_vec();
            trial[position] = longer;
            let items = trial[..count]
                .iter()
                .fold(workers, |items, axis| items.saturating_mul(axis.items()));
            let is_allowed = can_unroll(usage, trial.iter()) && items >= tuning.min_items;
            is_allowed.then(|| (time_per_index(usage, &trial), position, longer))
        });
        // Among equals the innermost is taken, whose lanes are nearest in memory.
        match candidates.rev().min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((time, position, longer)) if time < REQUIRED_GAIN * now => axes[position] = longer,
            _ => return,
        }
    }
}

/// How many times a block holds a node that depends on these coordinates.
fn copies<'a>(axes: impl Iterator<Item = &'a Axis>, depends: u16) -> f64 {
    axes.filter(|axis| depends & axis.bit() != 0).map(|axis| axis.block as f64).product()
}

fn time_per_index(usage: &Usage, axes: &[Axis]) -> f64 {
    let time: f64 = usage
        .weights
        .iter()
        .map(|(&depends, weight)| weight.time * copies(axes.iter(), depends))
        .sum();
    let in_blocks =
        ((time + ITEM_TIME) / copies(axes.iter(), u16::MAX)).max(BYTE_TIME * usage.bytes as f64);
    let repeats: f64 =
        axes.iter().map(|axis| 1.0 + axis.overlap() as f64 / axis.extent as f64).product();
    let share: f64 = axes.iter().map(|axis| 1.0 - axis.fringe_share()).product();
    // The fringe shares nothing, and holds up the work-items beside it.
    share * repeats * in_blocks + (1.0 - share) * 2.0 * (usage.cost() + ITEM_TIME)
}
