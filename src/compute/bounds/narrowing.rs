//! What the condition of a branch says about the integers that it compares.

use rustc_hash::FxHashMap;

use super::range::Range;
use crate::compute::ir::graph::Graph;
use crate::compute::ir::job::Job;
use crate::compute::ir::operation::{Binary, NodeId, Operation};
use crate::compute::ir::place::Edge;
use crate::compute::ir::region::RegionKind;
use crate::compute::ir::scalar::Scalar;

/// The most sub-expressions of a branch's condition that are analysed to narrow the ranges of
/// integers. Any others are ignored.
const MAX_PARTS: usize = 256;

/// Value numbering: for each node, the first node that is an equal expression. Two such nodes have
/// one value wherever both are in scope.
pub(super) struct Classes(Vec<NodeId>);

#[derive(PartialEq, Eq, Hash)]
enum Likeness {
    Number(Scalar, u64),
    Place(u32, Option<Edge>, Vec<NodeId>),
    Operation(Scalar, Operation),
}

/// The ranges that branch conditions imply for some expressions, each keyed by the first node that
/// computes it.
#[derive(Clone, Default)]
pub(super) struct Constraints(FxHashMap<NodeId, Range>);

impl Classes {
    /// Groups the nodes that are equal expressions. `None` if there are no branches, as only their
    /// conditions need the groups.
    pub fn of(job: &Job) -> Option<Self> {
        let graph = job.graph();
        graph.regions.iter().find(|region| matches!(region.kind, RegionKind::Branch { .. }))?;
        let (mut classes, mut firsts) = (Vec::<NodeId>::new(), FxHashMap::default());
        for node in graph.all() {
            let (scalar, class) = (graph[node].scalar, |used: NodeId| classes[used.index()]);
            // Coordinates of regions side by side get one class, which is right because a
            // constraint ends with the region that it was found in.
            let likeness = match graph[node].operation {
                Operation::Integer(index) => Likeness::Number(scalar, job.integers[index as usize]),
                Operation::Place(_) => {
                    let place = graph.place(node);
                    let indices = place.indices.iter().copied().map(class).collect();
                    Likeness::Place(place.operand, place.edge, indices)
                }
                other => Likeness::Operation(scalar, other.map_uses(class)),
            };
            classes.push(*firsts.entry(likeness).or_insert(node));
        }
        Some(Self(classes))
    }

    /// The ranges that follow if `condition` evaluates to `truth`, or `None` if it cannot. `range`
    /// gives each node's range as known so far.
    pub fn implied_by(
        &self,
        graph: &Graph,
        condition: NodeId,
        truth: bool,
        range: &dyn Fn(NodeId) -> Range,
    ) -> Option<Constraints> {
        Reader { classes: self, graph, range, parts_left: MAX_PARTS }.implied_by(condition, truth)
    }
}

struct Reader<'a> {
    classes: &'a Classes,
    graph: &'a Graph,
    range: &'a dyn Fn(NodeId) -> Range,
    parts_left: usize,
}

impl Reader<'_> {
    fn implied_by(&mut self, condition: NodeId, truth: bool) -> Option<Constraints> {
        let own = self.within(condition, Range::exactly(truth.into()))?;
        let Operation::Binary(operation, a, b) = self.graph[condition].operation else {
            return Some(own);
        };
        if self.parts_left == 0 || self.graph[a].scalar.is_float() {
            return Some(own);
        }
        self.parts_left -= 1;
        let implied = match (operation, truth) {
            (Binary::And, true) | (Binary::Or, false) => self.both((a, truth), (b, truth)),
            (Binary::And, false) | (Binary::Or, true) => {
                Constraints::or(self.implied_by(a, truth), self.implied_by(b, truth))
            }
            (Binary::Xor, _) => match (self.range)(b).only_value() {
                Some(flips) => self.implied_by(a, truth != (flips == 1)),
                None => Constraints::or(
                    self.both((a, !truth), (b, true)),
                    self.both((a, truth), (b, false)),
                ),
            },
            (Binary::Less, true) => self.ordered(a, b, 1),
            (Binary::Less, false) => self.ordered(b, a, 0),
            (Binary::LessOrEqual, true) => self.ordered(a, b, 0),
            (Binary::LessOrEqual, false) => self.ordered(b, a, 1),
            (Binary::Equal, true) => self.ordered(a, b, 0)?.and(self.ordered(b, a, 0)?),
            (Binary::Equal, false) => Constraints::or(self.ordered(a, b, 1), self.ordered(b, a, 1)),
            _ => return Some(own),
        };
        own.and(implied?)
    }

    fn both(&mut self, a: (NodeId, bool), b: (NodeId, bool)) -> Option<Constraints> {
        self.implied_by(a.0, a.1)?.and(self.implied_by(b.0, b.1)?)
    }

    /// The ranges that follow from `lesser + gap <= greater`, or `None` if that cannot hold.
    fn ordered(&self, lesser: NodeId, greater: NodeId, gap: i128) -> Option<Constraints> {
        let (low, high) = ((self.range)(lesser).low, (self.range)(greater).high);
        let of_lesser = self.within(lesser, Range { low, high: high - gap })?;
        of_lesser.and(self.within(greater, Range { low: low + gap, high })?)
    }

    fn within(&self, node: NodeId, range: Range) -> Option<Constraints> {
        let constraint = (self.classes.0[node.index()], range.meet((self.range)(node))?);
        Some(Constraints(FxHashMap::from_iter([constraint])))
    }
}

impl Constraints {
    /// The part of a node's range that the constraints allow, if they allow any.
    pub fn applied(&self, classes: &Classes, node: NodeId, range: Range) -> Option<Range> {
        self.0.get(&classes.0[node.index()]).map_or(Some(range), |known| known.meet(range))
    }

    /// The ranges that are known if both sets of constraints hold, or `None` if they contradict
    /// each other.
    pub fn and(mut self, other: Self) -> Option<Self> {
        for (class, range) in other.0 {
            let known = self.0.entry(class).or_insert(range);
            *known = known.meet(range)?;
        }
        Some(self)
    }

    /// The ranges that are known if `a` or `b` holds. `None` stands for an impossible case.
    fn or(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        a.into_iter().chain(b).reduce(|a, b| {
            let joined =
                |(class, range): (NodeId, Range)| Some((class, range.join(*b.0.get(&class)?)));
            Self(a.0.into_iter().filter_map(joined).collect())
        })
    }
}
