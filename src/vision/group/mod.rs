//! Merging the overlapping hits of one object into one box, by OpenCV's rules.

mod nested;
mod sets;
mod similar;

use super::detection::Candidate;
use super::refusals::try_collect;
use crate::error::Result;
use nested::{Group, outermost};
use similar::join_similar;

/// Merges each cluster of more than `threshold` similar hits into one box, and drops the boxes that
/// lie inside a stronger one, as OpenCV's `groupRectangles` does. A threshold of 0 returns the hits
/// unchanged.
pub(super) fn group(mut hits: Vec<Candidate>, threshold: usize) -> Result<Vec<Candidate>> {
    if threshold == 0 {
        return Ok(hits);
    }
    let mut sets = join_similar(&mut hits)?;
    let labelled = hits.iter().enumerate().map(|(index, hit)| (sets.label(index), hit));
    let mut labelled = try_collect(hits.len(), labelled)?;
    labelled.sort_unstable_by_key(|&(label, _)| label);
    let sets = labelled.chunk_by(|a, b| a.0 == b.0).filter(|set| set.len() > threshold);
    let groups = sets.clone().map(|set| merge(set.iter().map(|&(_, hit)| hit)));
    outermost(&try_collect(sets.count(), groups)?)
}

fn merge<'a>(hits: impl ExactSizeIterator<Item = &'a Candidate> + Clone) -> Group {
    let members = hits.len();
    let mean = |field: fn(&Candidate) -> i64| {
        let sum: f64 = hits.clone().map(|hit| field(hit) as f64).sum();
        (sum / members as f64).round_ties_even() as i64
    };
    let mean = Candidate {
        x: mean(|hit| hit.x),
        y: mean(|hit| hit.y),
        width: mean(|hit| hit.width),
        height: mean(|hit| hit.height),
        score: hits.clone().map(|hit| hit.score).fold(f32::NEG_INFINITY, f32::max),
    };
    Group { mean, members }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::sets::Sets;
    use super::*;

    fn group(hits: Vec<Candidate>, threshold: usize) -> Vec<Candidate> {
        super::group(hits, threshold).unwrap()
    }

    fn hit(x: i64, y: i64, width: i64, score: f32) -> Candidate {
        Candidate { x, y, width, height: 2 * width, score }
    }

    /// Boxes of several sizes in rows. The larger the seed, the fewer of them are similar.
    fn scattered(seed: u64) -> Vec<Candidate> {
        let (mut random, spread) = (Rng::with_seed(seed), 20 + 6 * seed as i64);
        let hit = |_| Candidate {
            x: random.i64(-spread..spread),
            y: random.i64(-4..4) * 5,
            width: 20 + 5 * random.i64(0..5),
            height: 20 + 6 * random.i64(0..3),
            score: 0.0,
        };
        (0..200).map(hit).collect()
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
    fn sets_are_those_of_comparing_every_pair() -> Result<()> {
        let edges = |hit: &Candidate| [hit.x, hit.y, hit.x + hit.width, hit.y + hit.height];
        for seed in 0..20 {
            let mut hits = scattered(seed);
            let (mut found, mut expected) = (join_similar(&mut hits)?, Sets::new(hits.len())?);
            for (i, j) in (0..hits.len()).flat_map(|i| (0..i).map(move |j| (i, j))) {
                let (a, b) = (&hits[i], &hits[j]);
                let slack = 0.2 * (a.width.min(b.width) + a.height.min(b.height)) as f64 * 0.5;
                if edges(a).into_iter().zip(edges(b)).all(|(a, b)| a.abs_diff(b) as f64 <= slack) {
                    expected.join(i, j);
                }
            }
            let labels = |sets: &mut Sets| Vec::from_iter((0..200).map(|index| sets.label(index)));
            assert_eq!(labels(&mut found), labels(&mut expected), "seed {seed}");
        }
        Ok(())
    }

    #[test]
    fn hidden_groups_are_those_of_comparing_every_pair() -> Result<()> {
        for seed in [0, 10, 100, 1000] {
            let groups = scattered(seed).into_iter().zip((2..7).cycle());
            let groups: Vec<_> = groups.map(|(mean, members)| Group { mean, members }).collect();
            let hides =
                |outer: &Group, inner: &Group| !std::ptr::eq(outer, inner) && outer.hides(inner);
            let stand =
                groups.iter().filter(|&inner| !groups.iter().any(|outer| hides(outer, inner)));
            assert_eq!(outermost(&groups)?, Vec::from_iter(stand.map(|group| group.mean)));
        }
        Ok(())
    }
}
