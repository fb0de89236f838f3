//! Which nodes a formula needs, and which coordinates each depends on.

use super::graph::{Graph, between};
use super::job::Formula;
use super::operation::{Level, NodeId, Operation};
use super::region::{Region, RegionKind};

/// A set of index variables (coordinates), with a bit for each [`Level`].
pub(in crate::compute) type Coordinates = u64;

/// The set of the index variables whose nesting depth is less than `level`.
pub(in crate::compute) fn levels_below(level: Level) -> Coordinates {
    (1 << level) - 1
}

pub(in crate::compute) fn levels_in(set: Coordinates) -> impl Iterator<Item = Level> + Clone {
    (0..(Coordinates::BITS - set.leading_zeros()) as Level)
        .filter(move |level| set >> level & 1 == 1)
}

pub(in crate::compute) struct Flow {
    is_live: Vec<bool>,
    depends: Vec<Coordinates>,
    /// For each loop, branch or reduction, the nodes outside it that it uses.
    captures: Vec<Vec<NodeId>>,
    /// For each test for overflow, the index variables that decide whether it runs and what it
    /// finds.
    of_checks: Vec<Coordinates>,
}

impl Flow {
    pub fn of(formula: &Formula) -> Self {
        let graph = &formula.graph;
        let mut flow = Self {
            is_live: needed_by(graph, &formula.effect.roots(), |_| true),
            depends: Vec::with_capacity(graph.nodes.len()),
            captures: vec![Vec::new(); graph.regions.len()],
            of_checks: Vec::new(),
        };
        for node in graph.all() {
            let mut depends = 0;
            graph.visit_uses(graph[node].operation, |used| depends |= flow.depends(used));
            depends |= match graph[node].operation {
                Operation::Coordinate(level) => 1 << level,
                Operation::Carried { region, .. } => 1 << graph.region(region).level,
                Operation::Region(number) => flow.capture(graph, node, number as usize),
                _ => 0,
            };
            flow.depends.push(depends);
        }
        flow.of_checks = graph.checks.iter().map(|check| flow.depends(check.node)).collect();
        for region in
            graph.all().filter(|&node| !graph.checks.is_empty() && graph.as_region(node).is_some())
        {
            let (body, controlling) = (graph.body(region), flow.controlling(graph, region));
            let inside = graph
                .checks
                .iter()
                .zip(&mut flow.of_checks)
                .filter(|(check, _)| body.contains(&check.node));
            inside.for_each(|(_, coordinates)| *coordinates |= controlling);
        }
        flow
    }

    /// The index variables that an overflow at `node` depends on. A node that is not tested for
    /// overflow has none.
    pub fn of_overflow_at(&self, graph: &Graph, node: NodeId) -> Coordinates {
        graph
            .checks
            .binary_search_by_key(&node, |check| check.node)
            .map_or(0, |check| self.of_checks[check])
    }

    /// Whether `node` contributes to what the kernel writes, and so is not dead code.
    pub fn is_live(&self, node: NodeId) -> bool {
        self.is_live[node.index()]
    }

    /// The index variables that the node's value may change with. All results of a loop, branch or
    /// reduction are taken to depend on whatever any of them does.
    pub fn depends(&self, node: NodeId) -> Coordinates {
        self.depends[node.index()]
    }

    /// The outside nodes that the loop, branch or reduction at `region` uses, in order.
    pub fn captures(&self, graph: &Graph, region: NodeId) -> &[NodeId] {
        &self.captures[graph.region_number(region).expect("the node opens a region")]
    }

    /// The outer index variables that decide which nodes of the loop, branch or reduction at `node`
    /// run, and how often.
    pub fn controlling(&self, graph: &Graph, node: NodeId) -> Coordinates {
        let region = graph.region(node);
        let depends = match region.kind {
            RegionKind::Loop { start, end, go_on, .. } => {
                self.depends(start) | self.depends(end) | go_on.map_or(0, |go| self.depends(go))
            }
            RegionKind::Branch { condition, .. } => self.depends(condition),
            RegionKind::Parallel(parallel) => parallel.is_partial.into(),
        };
        depends & levels_below(region.level)
    }

    /// Notes which outside nodes the loop, branch or reduction at `opening` uses, and returns the
    /// outer index variables that it depends on.
    fn capture(&mut self, graph: &Graph, opening: NodeId, number: usize) -> Coordinates {
        let region = graph.region(opening);
        let (mut used, mut depends) = (Vec::new(), 0);
        for node in between(opening..region.end).filter(|&node| self.is_live(node)) {
            graph.visit_uses(graph[node].operation, |each| used.push(each));
            if let Operation::Coordinate(level) = graph[node].operation {
                depends |= 1 << level;
            } else if let Some(inner) = graph.as_region(node) {
                used.extend(inner.outputs());
                depends |= Coordinates::from(inner.as_parallel().is_some_and(|p| p.is_partial));
            }
        }
        used.retain(|&node| node < opening);
        used.sort_unstable();
        used.dedup();
        depends = used.iter().fold(depends, |all, &node| all | self.depends(node));
        self.captures[number] = used;
        depends & levels_below(region.level)
    }
}

/// Whether each node is one of `roots` or is used by one, however indirectly. What a node uses, and
/// the body that it opens, count only if `enters` accepts the node.
pub(in crate::compute) fn needed_by(
    graph: &Graph,
    roots: &[NodeId],
    enters: impl Fn(NodeId) -> bool,
) -> Vec<bool> {
    let mut is_needed = vec![false; graph.nodes.len()];
    let mut pending = roots.to_vec();
    while let Some(node) = pending.pop() {
        if std::mem::replace(&mut is_needed[node.index()], true) || !enters(node) {
            continue;
        }
        pending.extend(graph.as_region(node).into_iter().flat_map(Region::outputs));
        graph.visit_uses(graph[node].operation, |used| pending.push(used));
    }
    is_needed
}
