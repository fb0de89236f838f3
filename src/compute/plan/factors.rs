//! Computing a factor of `dot` in a launch of its own, in place of a parallel value that it uses.
//!
//! A normalised vector times a matrix is an example. Once its norm needs a launch, that launch may as
//! well write the whole vector, which spares each row of the matrix the work.

use rustc_hash::FxHashMap;

use super::planner::Planner;
use super::split::Split;
use super::staging::Candidate;
use super::usage::Usage;
use crate::compute::ir::flow::needed_by;
use crate::compute::ir::operation::{NodeId, Operation};
use crate::compute::ir::place::{Edge, Place};
use crate::compute::ir::region::{Combine, Nodes};
use crate::compute::ir::scalar::Scalar;

/// What a node computes, in terms of the first nodes that equal its operands.
#[derive(PartialEq, Eq, Hash)]
enum Meaning {
    Place { operand: u32, indices: Nodes, edge: Option<Edge> },
    Other(Scalar, Operation),
}

impl Planner<'_> {
    /// The first factor of a dot product in `candidates` that uses the reduction `value` and is worth
    /// a temporary buffer, and the split that computes it along with the factors that equal it.
    pub(super) fn factor_using(
        &self,
        value: NodeId,
        candidates: &[Candidate],
    ) -> Option<(Candidate, Split)> {
        let mut factors = candidates.iter().flat_map(|dot| self.reused_factors(dot));
        let uses_value =
            |factor: &Candidate| needed_by(self.graph, &[factor.value], |_| true)[value.index()];
        let (factor, first_equal) = (factors.find(uses_value)?, self.first_equal_nodes());
        // Equal extents cannot be asked of a plan that must suit any.
        let is_equal = |other: &Candidate| {
            !self.is_general
                && first_equal[other.value.index()] == first_equal[factor.value.index()]
                && other.extents == factor.extents
        };
        let equals = factors.filter(is_equal).map(|other| other.value).collect();
        let split = Split { equals, ..factor.split(1) };
        Some((factor, split))
    }

    /// The factors of `dot` that several of its results share, if it is a dot product.
    fn reused_factors(&self, dot: &Candidate) -> Vec<Candidate> {
        let parallel = self.graph.parallel(dot.value);
        if parallel.is_partial || !matches!(parallel.combine, Combine::Dot(_)) {
            return Vec::new();
        }
        let extents = [&dot.extents[..], &self.job.over(dot.value)].concat();
        let is_worth_keeping = |&&factor: &&NodeId| {
            let depends = self.flow.depends(factor);
            // A factor with more axes than any array that it reads is far larger than those, as the
            // windows of a convolution are.
            let has_as_many_axes = |&place: &NodeId| {
                self.flow.depends(place) == depends
                    && self.graph.place(place).indices.len() >= depends.count_ones() as usize
            };
            self.graph.body(dot.value).contains(&factor)
                && dot.uses & !depends != 0
                && self.is_only_a_factor(factor)
                && Usage::of(self, &[factor], &[]).places.iter().any(has_as_many_axes)
        };
        let candidate = |&value: &NodeId| Candidate {
            value,
            uses: self.flow.depends(value) & self.varying(&extents),
            around: None,
            extents: extents.clone(),
        };
        self.graph.region(dot.value).yields.iter().filter(is_worth_keeping).map(candidate).collect()
    }

    /// Whether nothing but its dot product uses `factor`. Another user might need its range for the
    /// bounds check, and a temporary buffer's elements have none.
    fn is_only_a_factor(&self, factor: NodeId) -> bool {
        let outputs = self.graph.regions.iter().flat_map(|region| region.outputs());
        let mut uses = outputs.filter(|&node| node == factor).count();
        for node in self.graph.all() {
            let count = |used| uses += usize::from(used == factor);
            self.graph.visit_uses(self.graph[node].operation, count);
        }
        uses == 1
    }

    /// For each node, the first that does the same operations on the same index variables.
    fn first_equal_nodes(&self) -> Vec<NodeId> {
        let (mut first_equal, mut seen) = (Vec::<NodeId>::new(), FxHashMap::default());
        for node in self.graph.all() {
            let first = |used: NodeId| first_equal[used.index()];
            let meaning = match self.graph[node].operation {
                Operation::Place(_) => {
                    let &Place { operand, ref indices, edge, .. } = self.graph.place(node);
                    let indices = indices.iter().copied().map(first).collect();
                    Meaning::Place { operand, indices, edge }
                }
                other => Meaning::Other(self.graph[node].scalar, other.map_uses(first)),
            };
            first_equal.push(*seen.entry(meaning).or_insert(node));
        }
        first_equal
    }
}
