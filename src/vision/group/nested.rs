//! Dropping the groups that lie inside stronger ones, without comparing every pair.

use std::ops::Range;

use super::similar::TOLERANCE;
use crate::error::Result;
use crate::vision::detection::Candidate;
use crate::vision::refusals::try_collect;

/// A cluster of similar detections: their mean box, and how many they are.
pub(super) struct Group {
    pub(super) mean: Candidate,
    pub(super) members: usize,
}

/// A group's key in a spatial index of several grids. The group is in the grid whose cells are just
/// large enough to hold its `reach`, which is its box plus a margin.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cell {
    /// The base-2 logarithms of the height and width of the grid's cells.
    grid: [u32; 2],
    /// The row and column of the cell that holds the top left corner of the group's `reach`.
    position: [i64; 2],
}

/// The mean boxes of the groups that are not nested in another, as `Group::hides` decides.
pub(super) fn outermost(groups: &[Group]) -> Result<Vec<Candidate>> {
    let mut filed = try_collect(groups.len(), groups.iter().map(|group| (group.cell(), group)))?;
    filed.sort_unstable_by_key(|&(cell, _)| cell);
    // This list is short: there is at most one grid for each pair of logarithms.
    let grids: Vec<_> = filed.chunk_by(|a, b| a.0.grid == b.0.grid).collect();
    let is_hidden = |inner: &Group| {
        let mut near = grids.iter().flat_map(|grid| reaching(grid, &inner.mean));
        near.any(|other| !std::ptr::eq(other, inner) && other.hides(inner))
    };
    try_collect(
        groups.len(),
        groups.iter().filter(|group| !is_hidden(group)).map(|group| group.mean),
    )
}

/// The groups of one grid whose `reach` may hold the top left corner of `inner`: those that start
/// in that corner's cell, or one cell before it on either axis.
fn reaching<'a>(filed: &'a [(Cell, &Group)], inner: &Candidate) -> impl Iterator<Item = &'a Group> {
    let [height, width] = filed[0].0.grid;
    let (row, column) = (inner.y >> height, inner.x >> width);
    [row - 1, row].into_iter().flat_map(move |row| {
        let first = filed.partition_point(|(cell, _)| cell.position < [row, column - 1]);
        let near =
            filed[first..].iter().take_while(move |(cell, _)| cell.position <= [row, column]);
        near.map(|&(_, group)| group)
    })
}

impl Group {
    /// The rows and columns that the group's box covers, with a margin of `TOLERANCE` times its
    /// size on each side.
    fn reach(&self) -> [Range<i64>; 2] {
        let Candidate { x, y, width, height, .. } = self.mean;
        [(y, height), (x, width)].map(|(start, length)| {
            let margin = (length as f64 * TOLERANCE).round_ties_even() as i64;
            start - margin..start + length + margin
        })
    }

    fn cell(&self) -> Cell {
        let reach = self.reach();
        let grid = [0, 1].map(|axis| (reach[axis].end - reach[axis].start).ilog2() + 1);
        Cell { grid, position: [0, 1].map(|axis| reach[axis].start >> grid[axis]) }
    }

    /// Whether this group suppresses `inner`, by OpenCV's rule: `inner` lies within this group's
    /// `reach`, and has either fewer than 3 hits or fewer than this group.
    pub(super) fn hides(&self, inner: &Self) -> bool {
        let ([rows, columns], Candidate { x, y, width, height, .. }) = (self.reach(), inner.mean);
        (self.members > inner.members.max(3) || inner.members < 3)
            && (columns.start <= x && x + width <= columns.end)
            && (rows.start <= y && y + height <= rows.end)
    }
}
