//! Finding the indices that follow coordinates at even steps.

use smallvec::{SmallVec, smallvec};

use crate::compute::bounds::proof::Proof;
use crate::compute::ir::flow::Flow;
use crate::compute::ir::graph::Graph;
use crate::compute::ir::operation::{Binary, Level, NodeId, Operation};

type Terms = SmallVec<[(Level, f64); 2]>;

/// For each node, how much its value changes for a step of each index variable that it is linear
/// in. `x / 8` changes by an eighth. This only guides a plan, so it may ignore wrapping and
/// rounding.
pub(super) struct Steps(Vec<Terms>);

impl Steps {
    pub fn of(graph: &Graph, flow: &Flow, proof: &Proof) -> Self {
        let mut steps = Self(Vec::with_capacity(graph.nodes.len()));
        for node in graph.all() {
            let terms = steps.terms(graph[node].operation, flow, proof);
            steps.0.push(terms.filter(|_| !graph[node].scalar.is_float()).unwrap_or_default());
        }
        steps
    }

    pub fn along(&self, node: NodeId, level: Level) -> Option<f64> {
        self.0[node.index()].iter().find(|term| term.0 == level).map(|term| term.1)
    }

    fn terms(&self, operation: Operation, flow: &Flow, proof: &Proof) -> Option<Terms> {
        let constant = |node: NodeId| Some(proof.range(node)?.only_value()? as f64);
        let scaled = |node: NodeId, factor: f64| -> Terms {
            self.0[node.index()].iter().map(|&(level, step)| (level, step * factor)).collect()
        };
        Some(match operation {
            Operation::Coordinate(level) => smallvec![(level as Level, 1.0)],
            Operation::Channel { index, .. } => scaled(index, 1.0),
            Operation::Binary(operation @ (Binary::Add | Binary::Sub), a, b) => {
                let sign = if operation == Binary::Add { 1.0 } else { -1.0 };
                let step = |node: NodeId, level: Level| match flow.depends(node) >> level & 1 {
                    0 => Some(0.0),
                    _ => self.along(node, level),
                };
                let levels = self.0[a.index()].iter().chain(&self.0[b.index()]).map(|term| term.0);
                let mut terms: Terms = levels
                    .filter_map(|level| Some((level, step(a, level)? + sign * step(b, level)?)))
                    .collect();
                terms.sort_by_key(|term| term.0);
                terms.dedup();
                terms
            }
            Operation::Binary(Binary::Mul, a, b) => match constant(b) {
                Some(factor) => scaled(a, factor),
                None => scaled(b, constant(a)?),
            },
            Operation::Binary(Binary::Div, a, b) => {
                scaled(a, constant(b).filter(|&by| by != 0.0)?.recip())
            }
            Operation::Binary(Binary::Shr, a, b) => scaled(a, (-constant(b)?).exp2()),
            _ => return None,
        })
    }
}
