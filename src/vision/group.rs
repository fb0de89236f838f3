//! Merging the overlapping hits of one object into one box, by OpenCV's rules.

use disjoint::DisjointSet;

use super::Detection;

/// How far two boxes' edges may differ, as a share of their size.
const TOLERANCE: f64 = 0.2;

/// A set of similar hits.
struct Group {
    mean: Detection,
    members: usize,
}

/// One box for each set of more than `threshold` similar hits, except those inside a stronger one.
pub(super) fn group(mut hits: Vec<Detection>, threshold: usize) -> Vec<Detection> {
    if threshold == 0 {
        return hits;
    }
    hits.sort_unstable_by_key(|hit| (hit.width, hit.height, hit.y, hit.x));
    let mut labelled: Vec<_> = label_similar(&hits).into_iter().zip(hits).collect();
    labelled.sort_unstable_by_key(|&(label, _)| label);
    let sets = labelled.chunk_by(|a, b| a.0 == b.0).filter(|set| set.len() > threshold);
    let groups: Vec<_> = sets.map(|set| Group::of(set.iter().map(|(_, hit)| hit))).collect();
    let stands = |group: &&Group| {
        !groups.iter().any(|other| !std::ptr::eq(*group, other) && other.hides(group))
    };
    groups.iter().filter(stands).map(|group| group.mean).collect()
}

/// Gives the same label to hits that a chain of similar hits joins.
///
/// `hits` is sorted into rows of one size and one `y`. Comparing rows first, then bisecting them,
/// keeps this quick when a low threshold makes every window a hit.
fn label_similar(hits: &[Detection]) -> Vec<usize> {
    let rows = hits.chunk_by(|a, b| (a.width, a.height, a.y) == (b.width, b.height, b.y));
    let rows: Vec<_> =
        rows.scan(0, |next, row| Some((std::mem::replace(next, *next + row.len()), row))).collect();
    let mut sets = DisjointSet::with_len(hits.len());
    for (index, &(start, row)) in rows.iter().enumerate() {
        for &(other_start, other) in &rows[index..] {
            let (a, b) = (row[0], other[0]);
            let slack = (TOLERANCE * (a.width + a.height.min(b.height)) as f64 * 0.5) as usize;
            if a.y.abs_diff(b.y).max((a.y + a.height).abs_diff(b.y + b.height)) > slack {
                continue;
            }
            for (i, a) in row.iter().enumerate() {
                // `b` is no narrower, so its left edge is the first to stray left, and its right to stray right.
                let first = other.partition_point(|b| b.x + slack < a.x);
                let near =
                    other[first..].iter().take_while(|b| b.x + b.width <= a.x + a.width + slack);
                for j in first..first + near.count() {
                    sets.join(start + i, other_start + j);
                }
            }
        }
    }
    (0..hits.len()).map(|index| sets.root_of(index)).collect()
}

impl Group {
    fn of<'a>(hits: impl ExactSizeIterator<Item = &'a Detection> + Clone) -> Self {
        let members = hits.len();
        let mean = |field: fn(&Detection) -> usize| {
            let sum: f64 = hits.clone().map(|hit| field(hit) as f64).sum();
            (sum / members as f64).round_ties_even() as usize
        };
        let mean = Detection {
            x: mean(|hit| hit.x),
            y: mean(|hit| hit.y),
            width: mean(|hit| hit.width),
            height: mean(|hit| hit.height),
            score: hits.clone().map(|hit| hit.score).fold(f32::NEG_INFINITY, f32::max),
        };
        Self { mean, members }
    }

    /// Whether `inner` lies within this group's box, give or take, and has less support.
    fn hides(&self, inner: &Self) -> bool {
        let spans = |start: usize, length: usize, inner_start: usize, inner_length: usize| {
            let margin = (length as f64 * TOLERANCE).round_ties_even() as usize;
            start <= inner_start + margin && inner_start + inner_length <= start + length + margin
        };
        let (a, b) = (self.mean, inner.mean);
        (self.members > inner.members.max(3) || inner.members < 3)
            && spans(a.x, a.width, b.x, b.width)
            && spans(a.y, a.height, b.y, b.height)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hit(x: usize, y: usize, width: usize, score: f32) -> Detection {
        Detection { x, y, width, height: 2 * width, score }
    }

    #[test]
    fn a_group_has_the_mean_box_and_the_best_score() {
        let hits = vec![
            hit(8, 0, 64, -3.0),
            hit(16, 8, 64, -1.0),
            hit(9, 4, 67, -2.0),
            hit(300, 0, 64, 9.0),
        ];
        assert_eq!(group(hits.clone(), 2), [hit(11, 4, 65, -1.0)]);
        assert_eq!(group(hits.clone(), 3), []);
        assert_eq!(group(hits.clone(), 0), hits);
    }

    #[test]
    fn a_box_inside_one_with_more_support_is_dropped() {
        let (small, large) = (hit(40, 40, 64, 1.0), hit(0, 0, 200, 0.5));
        assert_eq!(group([[small; 3].as_slice(), &[large; 4]].concat(), 2), [large]);
        assert_eq!(group([[small; 4], [large; 4]].concat(), 2), [small, large]);
    }

    #[test]
    fn labels_are_those_of_comparing_every_pair() {
        let mut hits: Vec<_> =
            (0..400).map(|n| hit(n * n % 331, n * 37 % 23 * 8, 40 + n % 7 * 5, 0.0)).collect();
        hits.sort_unstable_by_key(|hit| (hit.width, hit.height, hit.y, hit.x));
        let edges = |hit: &Detection| [hit.x, hit.y, hit.x + hit.width, hit.y + hit.height];
        let pairs = || (0..hits.len()).flat_map(|i| (0..i).map(move |j| (i, j)));
        let mut expected = DisjointSet::with_len(hits.len());
        for (i, j) in pairs() {
            let (a, b) = (&hits[i], &hits[j]);
            let slack = 0.2 * (a.width.min(b.width) + a.height.min(b.height)) as f64 * 0.5;
            if edges(a).into_iter().zip(edges(b)).all(|(a, b)| a.abs_diff(b) as f64 <= slack) {
                expected.join(i, j);
            }
        }
        let labels = label_similar(&hits);
        assert!(
            pairs().any(|(i, j)| expected.is_joined(i, j))
                && !pairs().all(|(i, j)| expected.is_joined(i, j))
        );
        assert!(pairs().all(|(i, j)| (labels[i] == labels[j]) == expected.is_joined(i, j)));
    }
}
