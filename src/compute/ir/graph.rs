//! An expression, as a tree of regions whose leaves are operations on scalars.

use std::ops::{Index, Range};

use super::check::OverflowCheck;
use super::operation::{Binary, NodeId, Operation, Unary};
use super::place::Place;
use super::region::{Combine, Parallel, Region};
use super::scalar::Scalar;

/// A recorded expression. Its nodes are in the order in which they were recorded, so the body of a
/// loop, branch or reduction follows the node that opens it. A node uses only earlier ones.
///
/// A graph holds none of the closure's numbers, so it is the same whatever they are.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Graph {
    pub nodes: Vec<Node>,
    pub places: Vec<Place>,
    pub regions: Vec<Region>,
    /// The overflow tests, sorted by node. There are none unless `CLTENSOR_CHECK_OVERFLOW` is set.
    pub checks: Vec<OverflowCheck>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Node {
    /// The type of the node's value. It means nothing for a node that has none.
    pub scalar: Scalar,
    pub operation: Operation,
}

impl Graph {
    /// The position that the next node will get.
    #[inline]
    pub fn end(&self) -> NodeId {
        NodeId(self.nodes.len() as u32)
    }

    /// Empties the graph, and keeps its memory.
    pub fn clear(&mut self) {
        let Self { nodes, places, regions, checks } = self;
        nodes.clear();
        places.clear();
        regions.clear();
        checks.clear();
    }

    /// Adds a node, whose operands are in the graph already.
    #[inline]
    pub fn push(&mut self, scalar: Scalar, operation: Operation) -> NodeId {
        let node = self.end();
        self.nodes.push(Node { scalar, operation });
        node
    }

    /// Adds a reference to an array element to `places`, and returns the operation that stands for
    /// it.
    #[inline]
    pub fn locate(&mut self, place: Place) -> Operation {
        self.places.push(place);
        Operation::Place(self.places.len() as u32 - 1)
    }

    /// Adds a loop, branch or reduction to `regions`, and returns the operation that opens it.
    pub fn open(&mut self, region: Region) -> Operation {
        self.regions.push(region);
        Operation::Region(self.regions.len() as u32 - 1)
    }

    /// Every node, including those inside loops, branches and reductions.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        between(NodeId(0)..self.end())
    }

    /// The nodes of a range, skipping the body of each loop, branch or reduction that opens in it.
    pub fn outermost(&self, nodes: Range<NodeId>) -> impl Iterator<Item = NodeId> {
        let mut next = nodes.start;
        std::iter::from_fn(move || {
            let node = Some(next).filter(|&node| node < nodes.end)?;
            next = self.as_region(node).map_or(NodeId(node.0 + 1), |region| region.end);
            Some(node)
        })
    }

    /// The array element that an `Operation::Place` node refers to.
    pub fn place(&self, node: NodeId) -> &Place {
        match self[node].operation {
            Operation::Place(place) => &self.places[place as usize],
            other => unreachable!("{other:?} is not a place"),
        }
    }

    /// The position in `regions` of the loop, branch or reduction that `node` opens, if any.
    pub fn region_number(&self, node: NodeId) -> Option<usize> {
        match self[node].operation {
            Operation::Region(region) => Some(region as usize),
            _ => None,
        }
    }

    pub fn as_region(&self, node: NodeId) -> Option<&Region> {
        self.region_number(node).map(|number| &self.regions[number])
    }

    pub fn region(&self, node: NodeId) -> &Region {
        self.as_region(node).expect("the node opens a region")
    }

    pub fn region_mut(&mut self, node: NodeId) -> &mut Region {
        let number = self.region_number(node).expect("the node opens a region");
        &mut self.regions[number]
    }

    pub fn parallel(&self, node: NodeId) -> Parallel {
        self.region(node).as_parallel().expect("the node opens a parallel value")
    }

    /// The types of the results of the reduction that the node `value` opens, or the node's own type
    /// if it opens nothing.
    pub fn result_types(&self, value: NodeId) -> Vec<Scalar> {
        match self.as_region(value).map(|_| self.parallel(value).combine) {
            None => vec![self[value].scalar],
            Some(Combine::Dot(factor)) => vec![Combine::sum_of_products(factor)],
            _ => self.region(value).yields.iter().map(|&term| self[term].scalar).collect(),
        }
    }

    /// The test for overflow that a node has, if it has one.
    pub fn check_of(&self, node: NodeId) -> Option<&OverflowCheck> {
        Some(&self.checks[self.checks.binary_search_by_key(&node, |check| check.node).ok()?])
    }

    /// The operands of a node that is tested for overflow, as the user wrote them. An `abs` has its
    /// one operand twice.
    pub fn checked_operands(&self, node: NodeId) -> [NodeId; 2] {
        match self[node].operation {
            // A shift's count is cast to the type of what is shifted, which may drop its high bits.
            Operation::Binary(Binary::Shl | Binary::Shr, a, count) => match self[count].operation {
                Operation::Unary(Unary::Cast, written) => [a, written],
                _ => [a, count],
            },
            Operation::Binary(_, a, b) => [a, b],
            Operation::Unary(_, a) => [a, a],
            other => unreachable!("{other:?} cannot overflow"),
        }
    }

    /// The nodes inside the loop, branch or reduction that `node` opens.
    pub fn body(&self, node: NodeId) -> Range<NodeId> {
        NodeId(node.0 + 1)..self.region(node).end
    }

    /// Calls `visit` with each earlier node that an operation uses.
    #[inline(always)]
    pub fn visit_uses(&self, operation: Operation, mut visit: impl FnMut(NodeId)) {
        match operation {
            Operation::Place(place) => {
                self.places[place as usize].indices.iter().copied().for_each(visit)
            }
            Operation::Region(region) => {
                self.regions[region as usize].inputs().into_iter().for_each(visit)
            }
            _ => {
                operation.map_uses(|used| {
                    visit(used);
                    used
                });
            }
        }
    }
}

impl Index<NodeId> for Graph {
    type Output = Node;

    #[inline]
    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node.index()]
    }
}

/// Every node of a range.
pub(in crate::compute) fn between(
    nodes: Range<NodeId>,
) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator {
    (nodes.start.0..nodes.end.0).map(NodeId)
}
