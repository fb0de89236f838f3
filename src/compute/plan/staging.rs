//! Which parallel values could be computed by launches of their own.

use std::ops::Range;

use super::planner::{Planner, count_of};
use super::split::Split;
use crate::compute::ir::flow::{Coordinates, levels_below, levels_in, needed_by};
use crate::compute::ir::operation::NodeId;
use crate::compute::ir::region::Combine;
use crate::layout::MAX_RANK;

/// The fewest terms for which it pays to give a reduction its own launch, and read its result back
/// from a temporary buffer.
pub(super) const MIN_TERMS: usize = 32;

/// A reduction, or a factor of `dot`, that could get launches of its own: its result is used, and it
/// is in no loop and no branch, so it always runs.
pub(super) struct Candidate {
    pub value: NodeId,
    /// The index variables that `value` depends on, except those that are known to be 0.
    pub uses: Coordinates,
    /// For a reduction inside another, the index variables that the outer one's terms are computed
    /// for.
    pub around: Option<Coordinates>,
    /// The extent of each index variable that is in scope at `value`.
    pub extents: Vec<usize>,
}

impl Candidate {
    pub fn split(&self, parts: usize) -> Split {
        let axes = levels_in(self.uses).map(|level| (level, self.extents[level])).collect();
        Split { value: self.value, equals: Vec::new(), depth: self.extents.len(), axes, parts }
    }
}

impl Planner<'_> {
    /// The reductions that could get launches of their own. Each comes after the ones that it uses,
    /// and after those inside it.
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

    /// Whether a reduction needs a launch of its own, because it would be too slow for one
    /// work-item to compute it at each combination of the index variables `around`.
    pub(super) fn is_slow_alone(&self, candidate: &Candidate, around: Coordinates) -> bool {
        let is_repeated = around & !candidate.uses != 0;
        is_repeated && !self.is_small
            || self.job.over(candidate.value).iter().product::<usize>() >= MIN_TERMS
    }

    /// Whether a reduction is like a matrix product: a dot product whose factors each use index
    /// variables that the other does not.
    pub(super) fn is_product(&self, candidate: &Candidate) -> bool {
        let uses = |side: usize| {
            self.flow.depends(self.graph.region(candidate.value).yields[side]) & candidate.uses
        };
        let is_dot = matches!(self.graph.parallel(candidate.value).combine, Combine::Dot(_));
        is_dot && !self.is_small && uses(0) & !uses(1) != 0 && uses(1) & !uses(0) != 0
    }

    /// Whether temporary buffers can hold a reduction's results, with `parts` partial results for
    /// each.
    pub(super) fn has_room_for(&self, candidate: &Candidate, parts: usize) -> bool {
        let bytes: usize =
            self.graph.result_types(candidate.value).iter().map(|scalar| scalar.size()).sum();
        candidate.uses.count_ones() as usize + usize::from(parts > 1) <= MAX_RANK
            && count_of(&candidate.extents, candidate.uses) * (parts * bytes) as f64
                <= self.hardware.temporary_bytes as f64
    }

    /// The reductions in `all` that both halves of `split` would compute. That must be avoided, as
    /// the two results might differ in their last bits.
    pub(super) fn values_of_both<'c>(
        &self,
        split: &Split,
        all: &'c [Candidate],
    ) -> impl Iterator<Item = &'c Candidate> + use<'c> {
        let by_producer = needed_by(self.graph, &[split.value], |_| true);
        let (by_consumer, end) = (split.kept_by_consumer(&self.job.formula), split.value);
        all.iter().filter(move |&&Candidate { value, .. }| {
            value < end && by_producer[value.index()] && by_consumer[value.index()]
        })
    }
}
