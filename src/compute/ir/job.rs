//! One call: an expression, the objects that it touches, and what becomes of its values.

use std::hash::{DefaultHasher, Hash, Hasher};

use smallvec::SmallVec;

use super::graph::Graph;
use super::operand::Operand;
use super::operation::{Binary, NodeId};
use super::place::Site;
use super::region::Nodes;
use super::scalar::Scalar;
use crate::layout::Axes;

/// One call of `compute`, reduced to what its bounds check, plan and kernel source depend on, so
/// that equal calls can share them. It leaves out the buffers, the views' offsets and the values of
/// `Operation::Argument`s.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Job {
    pub formula: Formula,
    /// The bits of each integer that the closure captured, indexed by `Operation::Integer`.
    pub integers: SmallVec<[u64; 8]>,
    /// The layouts of the arrays that are read or written: the inputs in order, then the outputs,
    /// any tables of quantization scales, and any temporaries.
    pub operands: Vec<Operand>,
    /// The index space: the expression is evaluated once for each index of this shape.
    pub shape: Axes,
    /// The shape that each reduction in the expression ranges over.
    pub overs: Vec<Axes>,
}

/// The expression of a call of `compute`, and what it writes, without the shapes and captured
/// numbers that change from call to call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::compute) struct Formula {
    /// Where the call is in the user's program.
    pub site: Site,
    pub graph: Graph,
    pub effect: Effect,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Effect {
    /// Overwrites every element of every output.
    Store(SmallVec<[Store; 4]>),
    Scatter(Scatter),
    Append(Append),
    Scan(Scan),
    Sort(Sort),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Store {
    pub place: NodeId,
    pub offset: u32,
    pub value: NodeId,
}

/// Combines `value` with the array element at `place`, unless that is out of bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Scatter {
    pub place: NodeId,
    pub value: NodeId,
    pub combine: Binary,
    /// The bits of the identity of `combine`.
    pub identity: u64,
}

/// Adds an item to a list where `condition` holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Append {
    pub condition: NodeId,
    /// The nodes that compute the item to be appended to the list, in the order of its bytes: one
    /// for a number, and one for each word of an array or a struct.
    pub words: Nodes,
    /// The position among the call's arrays of the one that holds the list's items. The next array
    /// holds the list's count.
    pub slots: u32,
}

/// A prefix scan: writes at `place` the combination of the values along `axis`, up to and including
/// this index's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Scan {
    pub place: NodeId,
    pub value: NodeId,
    pub combine: Binary,
    /// The bits of the identity of `combine`.
    pub identity: u64,
    pub axis: usize,
}

/// An argsort: fills each row of the array numbered `order` with the positions of the least keys
/// along the call's last axis. A key is a `U32` or a `U64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Sort {
    pub key: NodeId,
    pub order: u32,
}

impl Sort {
    /// The types of the integers that hold a key of type `key` and then its position. A 32-bit key
    /// shares one `U64` with its position.
    pub fn words(self, key: Scalar) -> &'static [Scalar] {
        if key == Scalar::U32 { &[Scalar::U64] } else { &[Scalar::U64, Scalar::U32] }
    }
}

impl Hash for Formula {
    /// Leaves out the graph's contents, which every call would pay for. One site seldom has many
    /// graphs of one size, and each of those costs a build, far more than a longer search does.
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.site, self.graph.nodes.len()).hash(hasher);
    }
}

impl Formula {
    /// A name for the expression, made of its source location and hash, that is equal in every
    /// process.
    pub fn name(&self) -> String {
        let mut hasher = DefaultHasher::new();
        (self.site, &self.graph, &self.effect).hash(&mut hasher);
        format!("{} {:x}", self.site.0, hasher.finish())
    }
}

impl Job {
    /// Whether the call can change no element, because its index space or its output is empty.
    pub fn does_nothing(&self) -> bool {
        let target = match self.formula.effect {
            Effect::Scatter(scatter) => self.operand_at(scatter.place).shape,
            Effect::Sort(sort) => self.operands[sort.order as usize].shape,
            _ => self.shape,
        };
        self.shape.contains(&0) || target.contains(&0)
    }

    #[inline]
    pub fn graph(&self) -> &Graph {
        &self.formula.graph
    }

    /// The shapes of the call's arrays, of its reductions, and of its own index space.
    pub fn shapes(&self) -> impl Iterator<Item = &Axes> {
        self.operands.iter().map(|operand| &operand.shape).chain(&self.overs).chain([&self.shape])
    }

    pub fn operand_at(&self, place: NodeId) -> &Operand {
        &self.operands[self.graph().place(place).operand as usize]
    }

    /// The shape that the reduction at the node `value` ranges over.
    pub fn over(&self, value: NodeId) -> Axes {
        self.overs[self.graph().parallel(value).over]
    }
}

impl Effect {
    /// A copy of the effect in which `map` has replaced each node that it uses.
    pub fn map_roots(&self, mut map: impl FnMut(NodeId) -> NodeId) -> Self {
        let mut effect = self.clone();
        let roots: Vec<&mut NodeId> = match &mut effect {
            Self::Store(stores) => {
                stores.iter_mut().flat_map(|store| [&mut store.place, &mut store.value]).collect()
            }
            Self::Scatter(Scatter { place, value, .. }) | Self::Scan(Scan { place, value, .. }) => {
                vec![place, value]
            }
            Self::Sort(Sort { key, .. }) => vec![key],
            Self::Append(Append { condition, words, .. }) => {
                std::iter::once(condition).chain(words).collect()
            }
        };
        roots.into_iter().for_each(|root| *root = map(*root));
        effect
    }

    /// The graph nodes that the write uses directly: its values, destinations, keys and conditions.
    pub fn roots(&self) -> Vec<NodeId> {
        let mut roots = Vec::new();
        self.map_roots(|root| {
            roots.push(root);
            root
        });
        roots
    }

    /// What a `Store` writes at each index. Other effects have no stores.
    pub fn stores(&self) -> &[Store] {
        match self {
            Self::Store(stores) => stores,
            _ => &[],
        }
    }
}

/// How many indices a shape has, or `usize::MAX` if it has more.
pub(in crate::compute) fn indices_of(shape: &[usize]) -> usize {
    shape.iter().fold(1, |all, &each| each.saturating_mul(all))
}
