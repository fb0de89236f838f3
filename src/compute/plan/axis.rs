//! One axis of a plan, and merging neighbours into one.

use std::ops::Range;

use super::flow::Coordinates;
use super::usage::Usage;
use crate::compute::ir::job::{Job, MAX_CHANNELS};

/// The values of one coordinate. From `lead` on come `blocks` blocks, for which code is unrolled.
/// The indices before and after them are the fringe, and are done one at a time.
///
/// Invariant: `blocks >= 1` and `block <= extent`. The blocks end within the extent, except that with
/// no fringe the last may pass it. That one is moved back, and writes only what no other does.
#[derive(Clone, Copy, Debug)]
pub(in crate::compute) struct Axis {
    pub coordinate: usize,
    /// It is past the coordinate's own extent if the axis has taken in those outside it.
    pub extent: usize,
    pub block: usize,
    pub lead: usize,
    pub blocks: usize,
    /// Whether its one block is all of it, so that the coordinate is a constant in each lane.
    pub is_whole: bool,
    /// Whether it is of a kind that may have a fringe. If not, it has none.
    pub may_have_fringe: bool,
    /// How many blocks one work-item loops over, if it loops.
    pub run: Option<usize>,
    /// Whether that loop should do several of a CPU's vectors at once.
    pub is_interleaved: bool,
    /// How many neighbours along it are kept in neighbouring work-items: a power of two.
    pub tile: usize,
}

impl Axis {
    /// One index at a time.
    pub(in crate::compute) fn plain(coordinate: usize, extent: usize) -> Self {
        let (is_whole, may_have_fringe) = (false, false);
        Self {
            coordinate,
            extent,
            block: 1,
            lead: 0,
            blocks: extent,
            is_whole,
            may_have_fringe,
            run: None,
            is_interleaved: false,
            tile: 1,
        }
    }

    pub(super) fn whole(self) -> Self {
        Self {
            block: self.extent,
            blocks: 1,
            is_whole: true,
            ..Self::plain(self.coordinate, self.extent)
        }
    }

    /// With as many blocks as fit `within` its extent, if any do.
    pub(super) fn in_blocks(self, block: usize, within: Range<usize>) -> Option<Self> {
        let blocks = within.end.min(self.extent).saturating_sub(within.start) / block;
        let may_have_fringe = block > 1 || within != (0..self.extent);
        (blocks > 0).then_some(Self { block, lead: within.start, blocks, may_have_fringe, ..self })
    }

    /// With blocks that cover it, if it is as long as one.
    pub(super) fn covered_by(self, block: usize) -> Option<Self> {
        let blocks = self.extent.div_ceil(block);
        (block <= self.extent).then_some(Self {
            block,
            lead: 0,
            blocks,
            may_have_fringe: false,
            ..self
        })
    }

    /// How many indices are outside the blocks.
    pub(in crate::compute) fn fringe(&self) -> usize {
        self.extent.saturating_sub(self.blocks * self.block)
    }

    /// How many indices are in both of the last two blocks.
    pub(in crate::compute) fn overlap(&self) -> usize {
        (self.blocks * self.block).saturating_sub(self.extent)
    }

    pub(super) fn fringe_share(&self) -> f64 {
        self.fringe() as f64 / self.extent as f64
    }

    /// How many work-items do its blocks.
    pub(in crate::compute) fn block_items(&self) -> usize {
        self.blocks.div_ceil(self.run.unwrap_or(1))
    }

    pub(in crate::compute) fn items(&self) -> usize {
        self.block_items() + self.fringe()
    }

    pub(super) fn bit(&self) -> Coordinates {
        1 << self.coordinate
    }

    /// Whether it is short enough to be unrolled whole.
    pub(super) fn is_short(&self) -> bool {
        self.extent <= MAX_CHANNELS
    }
}

/// A plain axis for each extent, whose coordinates count from `first`.
pub(in crate::compute) fn plain_axes(first: usize, extents: &[usize]) -> Vec<Axis> {
    (first..).zip(extents).map(|(coordinate, &extent)| Axis::plain(coordinate, extent)).collect()
}

/// Without the axes of one index, except the last if there are no others.
pub(super) fn without_units(mut axes: Vec<Axis>) -> Vec<Axis> {
    let last = axes.last().copied();
    axes.retain(|axis| axis.extent > 1);
    if axes.is_empty() { last.into_iter().collect() } else { axes }
}

/// Makes one axis of each run of them that every access goes through at an even step. The inner
/// coordinate then counts on past its extent, and the outer stays 0. Only a plain axis is taken in,
/// and only by one that has no fringe, so that blocks keep their order.
pub(super) fn merge(job: &Job, usage: &Usage, axes: Vec<Axis>) -> Vec<Axis> {
    let mut merged: Vec<Axis> = Vec::new();
    for outer in axes.into_iter().rev() {
        match merged.last_mut() {
            Some(inner)
                if outer.block == 1
                    && !inner.is_whole
                    && inner.fringe() == 0
                    && usage.continues(job, outer.coordinate, inner.coordinate, inner.extent) =>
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
