//! Finding the hits that are similar, without comparing every pair.
//!
//! Hits are sorted by size, then into rows of one `y`, then by `x`. The hits similar to a given one
//! then lie in one range of sizes, for each size in one range of rows, and in each row in one
//! range.

use std::ops::RangeInclusive;

use super::sets::Sets;
use crate::error::Result;
use crate::vision::detection::Candidate;
use crate::vision::refusals::try_collect;

/// How far two boxes' edges may differ, as a share of their size.
pub(super) const TOLERANCE: f64 = 0.2;

/// The detections that have one size and one `y`.
struct Row<'a> {
    hits: &'a [Candidate],
    /// The index of the row's first hit among all the sorted hits.
    start: usize,
    /// Whether the row's hits are all in one cluster, as they are when every window is a hit.
    is_one_set: bool,
}

/// Sorts `hits`, and clusters their indices: two hits share a set if a chain of similar hits links
/// them.
pub(super) fn join_similar(hits: &mut [Candidate]) -> Result<Sets> {
    hits.sort_unstable_by_key(|hit| (hit.width, hit.height, hit.y, hit.x));
    let mut sets = Sets::new(hits.len())?;
    let rows = hits.chunk_by(|a, b| (a.width, a.height, a.y) == (b.width, b.height, b.y));
    let mut start = 0;
    let rows = try_collect(
        rows.clone().count(),
        rows.map(|hits| {
            let mut row = Row { hits, start, is_one_set: false };
            join_rows(&row, &row, &mut sets);
            row.is_one_set = sets.label(start + hits.len() - 1) == start;
            start += hits.len();
            row
        }),
    )?;
    let sizes = rows.chunk_by(|a, b| a.size() == b.size());
    let sizes = try_collect(sizes.clone().count(), sizes)?;
    for (index, narrower) in sizes.iter().enumerate() {
        let a = &narrower[0].hits[0];
        let widest = a.width + 2 * slack(a, a);
        for wider in sizes[index..].iter().take_while(|rows| rows[0].hits[0].width <= widest) {
            join_sizes(narrower, wider, &mut sets);
        }
    }
    Ok(sets)
}

impl Row<'_> {
    fn size(&self) -> (i64, i64) {
        (self.hits[0].width, self.hits[0].height)
    }

    fn y(&self) -> i64 {
        self.hits[0].y
    }
}

/// How many pixels each edge of two similar boxes may differ by.
fn slack(a: &Candidate, b: &Candidate) -> i64 {
    (TOLERANCE * (a.width.min(b.width) + a.height.min(b.height)) as f64 * 0.5) as i64
}

/// The offsets from one box's start at which a similar box may start, along an axis on which the
/// second is `longer_by` pixels longer. Both edges must be within `slack`.
fn shifts(longer_by: i64, slack: i64) -> RangeInclusive<i64> {
    -slack - longer_by.min(0)..=slack - longer_by.max(0)
}

fn join_sizes(these: &[Row<'_>], those: &[Row<'_>], sets: &mut Sets) {
    let (a, b) = (&these[0].hits[0], &those[0].hits[0]);
    let shifts = shifts(b.height - a.height, slack(a, b));
    for row in these {
        let first = those.partition_point(|other| other.y() - row.y() < *shifts.start());
        for other in those[first..].iter().take_while(|other| other.y() - row.y() <= *shifts.end())
        {
            let are_joined = row.is_one_set
                && other.is_one_set
                && sets.label(row.start) == sets.label(other.start);
            if row.start < other.start && !are_joined {
                join_rows(row, other, sets);
            }
        }
    }
}

/// Joins the sets of every similar pair of hits from `row` and `other`. It takes time in proportion
/// to the two rows' lengths, however many of their pairs are similar.
fn join_rows(row: &Row<'_>, other: &Row<'_>, sets: &mut Sets) {
    let (a, b) = (&row.hits[0], &other.hits[0]);
    let shifts = shifts(b.width - a.width, slack(a, b));
    // The hits of `other` from `first` up to `end` are similar to the previous hit of `row`, and
    // are already in its set.
    let (mut first, mut end) = (0, 0);
    for (index, hit) in (row.start..).zip(row.hits) {
        let shift_to = |position: usize| other.hits.get(position).map(|near| near.x - hit.x);
        while shift_to(first).is_some_and(|shift| shift < *shifts.start()) {
            first += 1;
        }
        if first < end {
            sets.join(index, other.start + first);
        }
        end = end.max(first);
        while shift_to(end).is_some_and(|shift| shift <= *shifts.end()) {
            sets.join(index, other.start + end);
            end += 1;
        }
    }
}
