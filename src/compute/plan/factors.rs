//! Computing a factor of `dot` in a launch of its own, in place of a parallel value that it uses.
//!
//! A normalised vector times a matrix is an example. Once its norm needs a launch, that launch may as
//! well write the whole vector, which spares each row of the matrix the work.

use rustc_hash::FxHashMap;

use super::planner::Planner;
use super::split::Split;
use super::staging::Candidate;
use crate::compute::ir::flow::{levels_in, needed_by};
use crate::compute::ir::operation::{Level, NodeId, Operation};
use crate::compute::ir::place::{Edge, Place};
use crate::compute::ir::region::{Combine, Nodes};
use crate::compute::ir::scalar::Scalar;

/// What a node computes, in terms of the first nodes that equal its operands.
#[derive(PartialEq, Eq, Hash)]
enum Meaning {
    Place { operand: u32, indices: Nodes, edge: Option<Edge> },
    Other { scalar: Scalar, operation: Operation, is_checked: bool },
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
        // A general plan must not depend on extents, so it shares no factors.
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
            self.graph.body(dot.value).contains(&factor)
                && dot.uses & !self.flow.depends(factor) != 0
                && self.is_only_a_factor(factor)
                && self.is_bounded_by_a_read(factor, dot.value)
        };
        let candidate = |&value: &NodeId| Candidate {
            value,
            uses: self.flow.depends(value) & self.varying(&extents),
            around: None,
            extents: extents.clone(),
        };
        self.graph.region(dot.value).yields.iter().filter(is_worth_keeping).map(candidate).collect()
    }

    /// Whether a factor of `dot` has no more values than some array that it reads has elements. The
    /// windows of a convolution have far more. It looks only at the formula, as a general plan must.
    fn is_bounded_by_a_read(&self, factor: NodeId, dot: NodeId) -> bool {
        let (graph, is_needed) = (self.graph, needed_by(self.graph, &[factor], |_| true));
        // The bounds check holds an index variable that is a whole index to the array's extent.
        let has_each_variable = |place: &Place| {
            let is_index = |level: Level| {
                let variable = Operation::Coordinate(level as u32);
                place.indices.iter().any(|&index| graph[index].operation == variable)
            };
            place.edge.is_none() && levels_in(self.flow.depends(factor)).all(is_index)
        };
        graph.outermost(graph.body(dot)).any(|node| {
            is_needed[node.index()]
                && matches!(graph[node].operation, Operation::Place(_))
                && has_each_variable(graph.place(node))
        })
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
                other => Meaning::Other {
                    scalar: self.graph[node].scalar,
                    operation: other.map_uses(first),
                    is_checked: self.graph.check_of(node).is_some(),
                },
            };
            first_equal.push(*seen.entry(meaning).or_insert(node));
        }
        first_equal
    }
}
