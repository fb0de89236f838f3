//! Which parallel values could be computed by launches of their own.

use std::ops::Range;

use super::planner::{Planner, count_of};
use super::split::Split;
use crate::compute::ir::flow::{Coordinates, levels_below, levels_in, needed_by};
use crate::compute::ir::operation::NodeId;
use crate::compute::ir::region::Combine;
use crate::layout::MAX_RANK;

/// The fewest terms for which it pays to write a result to a temporary and read it back.
pub(super) const MIN_TERMS: usize = 32;

/// A live parallel value that is in no loop and no branch, so that it runs whenever the job does.
pub(super) struct Candidate {
    pub value: NodeId,
    /// The coordinates that the value depends on, except those that are known to be 0.
    pub uses: Coordinates,
    /// For a value inside another, the coordinates that the other's terms are computed for.
    pub around: Option<Coordinates>,
    /// The extent of each coordinate that is open around it.
    extents: Vec<usize>,
}

impl Candidate {
    pub fn split(&self, parts: usize) -> Split {
        let axes = levels_in(self.uses).map(|level| (level, self.extents[level])).collect();
        Split { value: self.value, axes, parts }
    }
}

impl Planner<'_> {
    /// The parallel values that could be split off. Each comes after the values that it uses, and
    /// after those inside it.
    pub(super) fn candidates(&self) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        self.find_candidates(NodeId(0)..self.graph.end(), (&self.job.shape, None), &mut candidates);
        candidates
    }

    fn find_candidates(
        &self,
        nodes: Range<NodeId>,
        (extents, around): (&[usize], Option<Coordinates>),
        candidates: &mut Vec<Candidate>,
    ) {
        for value in self.values_in(nodes) {
            let (uses, inside) = (
                self.flow.depends(value) & self.varying(extents),
                [extents, &self.job.over(value)].concat(),
            );
            let terms = uses & !Coordinates::from(self.graph.parallel(value).is_partial)
                | self.varying(&inside) & !levels_below(extents.len());
            self.find_candidates(self.graph.body(value), (&inside, Some(terms)), candidates);
            candidates.push(Candidate { value, uses, around, extents: extents.to_vec() });
        }
    }

    /// Whether a value needs a launch of its own, because it would be too slow for one work-item to
    /// compute it at each combination of the coordinates `around`.
    pub(super) fn is_slow_alone(&self, candidate: &Candidate, around: Coordinates) -> bool {
        let is_repeated = around & !candidate.uses != 0;
        is_repeated && !self.is_small
            || self.job.over(candidate.value).iter().product::<usize>() >= MIN_TERMS
    }

    /// Whether a value is a dot product whose factors each have coordinates of their own.
    pub(super) fn is_product(&self, candidate: &Candidate) -> bool {
        let uses = |side: usize| {
            self.flow.depends(self.graph.region(candidate.value).yields[side]) & candidate.uses
        };
        let is_dot = matches!(self.graph.parallel(candidate.value).combine, Combine::Dot(_));
        is_dot && !self.is_small && uses(0) & !uses(1) != 0 && uses(1) & !uses(0) != 0
    }

    /// Whether a temporary can hold this many parts of each of a value's results.
    pub(super) fn has_room_for(&self, candidate: &Candidate, parts: usize) -> bool {
        let bytes: usize =
            self.graph.result_types(candidate.value).iter().map(|scalar| scalar.size()).sum();
        candidate.uses.count_ones() as usize + usize::from(parts > 1) <= MAX_RANK
            && count_of(&candidate.extents, candidate.uses) * (parts * bytes) as f64
                <= self.hardware.temporary_bytes as f64
    }

    /// The first value outside a candidate that the candidate needs, and that a temporary can hold.
    pub(super) fn first_used_by<'c>(
        &self,
        candidate: &Candidate,
        all: &'c [Candidate],
    ) -> Option<&'c Candidate> {
        let is_needed = needed_by(self.graph, &[candidate.value], |_| true);
        all.iter().find(|other| {
            other.value < candidate.value
                && is_needed[other.value.index()]
                && self.has_room_for(other, 1)
        })
    }
}
