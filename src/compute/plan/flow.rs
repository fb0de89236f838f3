//! Which nodes are needed, and which coordinates each depends on.

use crate::compute::bounds::proof::Proof;
use crate::compute::ir::graph::{Graph, NodeId, Operation};
use crate::compute::ir::job::Job;

/// A set of coordinates, with a bit for each.
pub(in crate::compute) type Coordinates = u16;

/// An entry for each node.
pub(super) struct Flow {
    pub is_live: Vec<bool>,
    pub depends: Vec<Coordinates>,
}

impl Flow {
    pub(super) fn of(job: &Job, proof: &Proof) -> Self {
        let loops = loops_of_variables(&job.graph);
        Self { is_live: live_nodes(job, proof, &loops), depends: dependences(&job.graph, &loops) }
    }
}

/// For each node, the first loop that is not before it. That is a variable's own.
fn loops_of_variables(graph: &Graph) -> Vec<usize> {
    let (mut loops, mut next) = (vec![0; graph.nodes.len()], 0);
    for (node, recorded) in graph.iter().rev() {
        if matches!(recorded.operation, Operation::Loop { .. }) {
            next = node.index();
        }
        loops[node.index()] = next;
    }
    loops
}

/// A loop and all of its variables are live together.
fn live_nodes(job: &Job, proof: &Proof, loops: &[usize]) -> Vec<bool> {
    let mut is_wanted = vec![false; job.graph.nodes.len()];
    let mut is_live = is_wanted.clone();
    job.effect.visit_roots(|root| is_wanted[root.index()] = true);
    for (node, recorded) in job.graph.iter().rev() {
        let decides = match recorded.operation {
            Operation::Variable(_) => loops[node.index()],
            Operation::Set { variable, .. } => loops[variable.index()],
            _ => node.index(),
        };
        if is_wanted[decides] && proof.may_run(node) {
            is_live[node.index()] = true;
            job.graph.visit_uses(recorded.operation, |used| is_wanted[used.index()] = true);
            if let Operation::Get(variable) = recorded.operation {
                is_wanted[loops[variable.index()]] = true;
            }
        }
    }
    is_live
}

/// All of a loop's variables are taken to depend on whatever any does, so that the passes are as few
/// as loops are deep.
fn dependences(graph: &Graph, loops: &[usize]) -> Vec<Coordinates> {
    let mut depends = vec![0; graph.nodes.len()];
    let mut of_state = depends.clone();
    loop {
        let before = of_state.clone();
        for (node, recorded) in graph.iter() {
            let mut own = 0;
            graph.visit_uses(recorded.operation, |used| own |= depends[used.index()]);
            let mut join_state = |variable: NodeId| {
                of_state[loops[variable.index()]] |= own;
                of_state[loops[variable.index()]]
            };
            depends[node.index()] = match recorded.operation {
                Operation::Coordinate(axis) => 1 << axis,
                Operation::Variable(_) => join_state(node),
                Operation::Get(variable) | Operation::Set { variable, .. } => join_state(variable),
                Operation::Loop { .. } => {
                    join_state(node);
                    own
                }
                _ => own,
            };
        }
        if of_state == before {
            return depends;
        }
    }
}
