//! Cutting an axis into blocks, and merging neighbouring axes into one.

use std::ops::Range;

use super::schedule::{Axis, Digit, Ends, Run};
use super::sizes::Sizes;
use super::usage::Usage;
use crate::compute::ir::flow::{Coordinates, levels_in};
use crate::compute::ir::operand::MAX_CHANNELS;
use crate::compute::ir::operation::Level;
use crate::compute::kernel::statement::Hint;

/// An [`Axis`] while it is being planned, cut into blocks of indices that a work-item computes in
/// unrolled code. From index `lead` on come `blocks` blocks of `block` indices. The indices before
/// and after them are the remainder.
///
/// Invariant: `blocks >= 1` and `block <= extent`. The blocks end within the extent, except that
/// with no remainder the last may pass it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Cut {
    pub level: Level,
    /// The axis's length, times the lengths of any outer axes that were merged into it.
    pub extent: usize,
    pub block: usize,
    pub lead: usize,
    pub blocks: usize,
    pub is_whole: bool,
    /// Whether a block's indices are `blocks` apart, and not neighbours. The blocks then do not
    /// overlap.
    pub is_spread: bool,
    /// Whether the axis may have indices outside its unrolled blocks. If false, the blocks cover
    /// all of it.
    pub may_have_remainder: bool,
    /// How many unrolled blocks of indices one work-item loops over, if it loops, and the loop's
    /// hint to the compiler.
    pub run: Option<(usize, Option<Hint>)>,
    pub tile: usize,
}

impl Cut {
    /// An axis with no blocking: each work-item does one index.
    pub fn plain(level: Level, extent: usize) -> Self {
        let (is_whole, may_have_remainder) = (false, false);
        Self {
            level,
            extent,
            block: 1,
            lead: 0,
            blocks: extent,
            is_whole,
            is_spread: false,
            may_have_remainder,
            run: None,
            tile: 1,
        }
    }

    pub fn whole(self) -> Self {
        Self {
            block: self.extent,
            blocks: 1,
            is_whole: true,
            ..Self::plain(self.level, self.extent)
        }
    }

    /// The axis with as many unrolled blocks of `block` indices as fit in the range `within`, or
    /// `None` if none does. The other indices are done one at a time.
    pub fn in_blocks(self, block: usize, within: Range<usize>) -> Option<Self> {
        let blocks = within.end.min(self.extent).saturating_sub(within.start) / block;
        let may_have_remainder = block > 1 || within != (0..self.extent);
        (blocks > 0).then_some(Self {
            block,
            lead: within.start,
            blocks,
            may_have_remainder,
            ..self
        })
    }

    /// The axis wholly covered by unrolled blocks of `block` indices. `None` if it is shorter than
    /// one block, or if the last two blocks would overlap and `may_overlap` is false.
    pub fn covered_by(self, block: usize, may_overlap: bool) -> Option<Self> {
        let blocks = self.extent.div_ceil(block);
        (block <= self.extent && (may_overlap || self.extent.is_multiple_of(block)))
            .then_some(Self { block, lead: 0, blocks, may_have_remainder: false, ..self })
    }

    /// This axis with the indices of each unrolled block as far apart as they can be, and not side by
    /// side. `None` if the axis's last two blocks overlap.
    pub fn spread(self) -> Option<Self> {
        (self.overlap() == 0).then_some(Self { is_spread: true, ..self })
    }

    /// How many of the axis's indices no unrolled block covers.
    pub fn remainder(&self) -> usize {
        self.extent.saturating_sub(self.blocks * self.block)
    }

    /// How many indices the last two unrolled blocks share, where the last is moved back to end
    /// with the axis.
    pub fn overlap(&self) -> usize {
        (self.blocks * self.block).saturating_sub(self.extent)
    }

    pub fn remainder_share(&self) -> f64 {
        self.remainder() as f64 / self.extent as f64
    }

    /// How many work-items do the axis's unrolled blocks, not counting those for leftover indices.
    pub fn block_items(&self) -> usize {
        self.blocks.div_ceil(self.run.map_or(1, |run| run.0))
    }

    pub fn items(&self) -> usize {
        // Starting a CPU's work-item costs far more than one index, so each takes a block's worth.
        self.block_items()
            + self.remainder().div_ceil(if self.run.is_some() { self.block } else { 1 })
    }

    /// Whether the axis is short enough to be unrolled whole.
    pub fn is_short(&self) -> bool {
        self.extent <= MAX_CHANNELS
    }

    /// Converts to an `Axis`, whose counts are added to `sizes` to become kernel arguments. If
    /// `is_aligned`, the kernel may rely on the alignment of the first unrolled block's start.
    pub fn axis(&self, sizes: &mut Sizes, is_aligned: bool) -> Axis {
        let modulus = if is_aligned { 1 << self.block.trailing_zeros() } else { 1 };
        let ends = match self {
            Self { is_whole: true, .. } => Ends::Whole,
            Self { may_have_remainder: true, .. } => Ends::Remainder {
                lead: sizes.offset(self.lead, modulus),
                covered: sizes.count(self.blocks * self.block),
                extent: sizes.count(self.extent),
            },
            _ if self.overlap() > 0 => {
                Ends::Overlap { last_start: sizes.offset(self.extent - self.block, 1) }
            }
            _ => Ends::Exact,
        };
        let spacing = self.is_spread.then(|| sizes.count(self.blocks));
        let run = |(length, hint): (usize, _)| Run {
            length: sizes.count(length.min(self.blocks)),
            blocks: sizes.count(self.blocks),
            hint,
        };
        Axis {
            level: self.level,
            block: self.block,
            spacing,
            ends,
            run: self.run.map(run),
            block_items: sizes.count(self.block_items()),
            items: sizes.count(self.items()),
            tile: self.tile,
            tiles: sizes.count(self.items().div_ceil(self.tile)),
        }
    }

    pub fn digit(&self, sizes: &mut Sizes) -> Digit {
        Digit {
            level: self.level,
            block: self.block,
            radix: (!self.is_whole).then(|| sizes.count(self.blocks)),
            lead: (self.lead > 0).then(|| sizes.offset(self.lead, 1)),
        }
    }
}

pub(super) fn digits(cuts: &[Cut], sizes: &mut Sizes) -> Vec<Digit> {
    cuts.iter().map(|cut| cut.digit(sizes)).collect()
}

/// How many indices a work-item computes in unrolled code, over all the axes in `cuts`.
pub(super) fn lanes(cuts: &[Cut]) -> usize {
    cuts.iter().map(|cut| cut.block).product()
}

/// An axis with no unrolling for each extent, with nesting levels that count up from `first`.
pub(super) fn plain_cuts(first: Level, extents: &[usize]) -> Vec<Cut> {
    (first..).zip(extents).map(|(level, &extent)| Cut::plain(level, extent)).collect()
}

/// An axis with no unrolling for each index variable in `set`, of a shape with these extents.
pub(super) fn plain_cuts_of(set: Coordinates, extents: &[usize]) -> Vec<Cut> {
    levels_in(set).map(|level| Cut::plain(level, extents[level])).collect()
}

/// Drops the axes of one index, except the last if there are no others.
pub(super) fn without_units(mut cuts: Vec<Cut>) -> Vec<Cut> {
    let last = cuts.last().copied();
    cuts.retain(|cut| cut.extent > 1);
    if cuts.is_empty() { last.into_iter().collect() } else { cuts }
}

/// Merges neighbouring axes wherever every access is contiguous across them. The inner index then
/// counts on past its extent, and the outer stays 0. The outer axis must not be unrolled, and the
/// inner must have no leftover indices, so that the order of the indices is kept.
pub(super) fn merge(usage: &Usage<'_>, cuts: Vec<Cut>) -> Vec<Cut> {
    let mut merged: Vec<Cut> = Vec::new();
    for outer in cuts.into_iter().rev() {
        match merged.last_mut() {
            Some(inner)
                if outer.block == 1
                    && !inner.is_whole
                    && inner.remainder() == 0
                    && usage.continues(outer.level, inner.level, inner.extent) =>
            {
                inner.extent *= outer.extent;
                inner.blocks *= outer.extent;
            }
            _ => merged.push(outer),
        }
    }
    merged.reverse();
    merged
}
