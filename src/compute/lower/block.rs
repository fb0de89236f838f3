//! The lanes that a work-item does at once, and the value of each node in each.
//!
//! A block has a dimension for each set of coordinates that takes several values in it. A node is
//! evaluated once for each combination of the dimensions that it depends on.

use std::ops::Range;
use std::rc::Rc;

use crate::compute::ir::flow::{Coordinates, levels_in};
use crate::compute::ir::operation::{Level, NodeId};
use crate::compute::kernel::builder::value::Value;

/// The most dimensions of a block: the indices that one work-item computes in unrolled code. Each
/// dimension is at least 2 long, and no block has 2¹⁶ indices.
const MAX_DIMENSIONS: usize = 16;

/// A bit set of the dimensions along which a work-item's code is unrolled.
pub(super) type Dimensions = u16;

/// One of the indices that a work-item computes in unrolled code, as its position along each
/// unrolled dimension.
pub(super) type Lane = [u16; MAX_DIMENSIONS];

/// A value for each lane: each index that a work-item computes in unrolled code. Lanes share a
/// value if they differ only in dimensions that the value does not depend on.
#[derive(Clone, Debug)]
pub(super) struct PerLane {
    strides: Lane,
    /// The values in row-major order: the dimension that was added last is innermost.
    pub values: Rc<[Value]>,
}

impl PerLane {
    pub fn uniform(value: Value) -> Self {
        Self { strides: Lane::default(), values: [value].into() }
    }

    pub fn at(&self, lane: &Lane) -> Value {
        let steps = lane.iter().zip(self.strides);
        self.values
            [steps.map(|(&step, stride)| usize::from(step) * usize::from(stride)).sum::<usize>()]
    }

    pub fn dimensions(&self) -> Dimensions {
        self.strides
            .iter()
            .enumerate()
            .map(|(dimension, &stride)| u16::from(stride != 0) << dimension)
            .sum()
    }
}

pub(super) struct Block {
    /// For each unrolled dimension, the positions that code is being emitted for: all, or for a
    /// while only one.
    active: Vec<Range<u16>>,
    /// The index variables that have values, each with its nesting level, oldest first. Any other
    /// is 0.
    coordinates: Vec<(Level, PerLane)>,
    /// For each node of the expression graph whose code is emitted: its value, the results of a
    /// loop, branch or reduction, or a loop's state while its body is emitted.
    nodes: Vec<Option<Vec<PerLane>>>,
    /// The nodes of the expression graph whose code has been emitted, oldest first.
    evaluated: Vec<NodeId>,
}

/// How many unrolled dimensions, index variables and emitted nodes a `Block` had at some point, so
/// that `Block::restore` can go back there.
pub(super) struct Mark([usize; 3]);

impl Block {
    pub fn new(num_nodes: usize) -> Self {
        Self {
            active: Vec::new(),
            coordinates: Vec::new(),
            nodes: vec![None; num_nodes],
            evaluated: Vec::new(),
        }
    }

    pub fn mark(&self) -> Mark {
        Mark([self.active.len(), self.coordinates.len(), self.evaluated.len()])
    }

    pub fn restore(&mut self, Mark([dimensions, coordinates, nodes]): Mark) {
        self.active.truncate(dimensions);
        self.coordinates.truncate(coordinates);
        self.evaluated.drain(nodes..).for_each(|node| self.nodes[node.index()] = None);
    }

    /// Adds a dimension along which code is unrolled `lanes` times, and returns its bit. If `lanes`
    /// is 1, adds nothing and returns 0.
    pub fn add_dimension(&mut self, lanes: usize) -> Dimensions {
        if lanes == 1 {
            return 0;
        }
        self.active.push(0..lanes as u16);
        1 << (self.active.len() - 1)
    }

    /// Gives the index variable at nesting `level` one of `values` for each combination of
    /// positions along the unrolled `dimensions`.
    pub fn bind_along(&mut self, level: Level, dimensions: Dimensions, values: Vec<Value>) {
        self.coordinates.push((level, self.per_lane(dimensions, values)));
    }

    /// Unrolls the index variable at nesting `level` over `values`, and returns the bit of the new
    /// unrolled dimension, or 0 for a single value.
    pub fn bind(&mut self, level: Level, values: impl Iterator<Item = Value>) -> Dimensions {
        let values: Vec<Value> = values.collect();
        let dimension = self.add_dimension(values.len());
        self.bind_along(level, dimension, values);
        dimension
    }

    pub fn coordinate(&self, level: Level) -> PerLane {
        let bound = self.coordinates.iter().rev().find(|bound| bound.0 == level);
        bound.map_or_else(|| PerLane::uniform(Value::index(0)), |bound| bound.1.clone())
    }

    /// The unrolled dimensions along which any index variable in `set` changes, except those that
    /// are held to one position for now.
    pub fn dimensions_of(&self, set: Coordinates) -> Dimensions {
        let all = levels_in(set).fold(0, |all, level| all | self.coordinate(level).dimensions());
        all & self.all_dimensions()
    }

    /// The unrolled dimensions that code is now being emitted for at more than one position.
    pub fn all_dimensions(&self) -> Dimensions {
        self.active
            .iter()
            .enumerate()
            .map(|(dimension, active)| u16::from(active.len() > 1) << dimension)
            .sum()
    }

    /// Sets the positions along an unrolled dimension that code is emitted for, and returns the old
    /// ones.
    pub fn activate(&mut self, dimension: usize, positions: Range<u16>) -> Range<u16> {
        std::mem::replace(&mut self.active[dimension], positions)
    }

    pub fn length(&self, dimension: usize) -> u16 {
        self.active[dimension].end
    }

    /// The lanes of the block that differ along `dimensions`, in row-major order. A lane is one of
    /// the indices that a work-item computes in unrolled code.
    pub fn lanes(&self, dimensions: Dimensions) -> Vec<Lane> {
        let mut lanes = vec![Lane::default()];
        for (dimension, active) in self.active.iter().enumerate() {
            let count = if dimensions >> dimension & 1 == 1 { active.len() } else { 1 };
            let along = |mut lane: Lane| {
                active.clone().take(count).map(move |position| {
                    lane[dimension] = position;
                    lane
                })
            };
            lanes = lanes.into_iter().flat_map(along).collect();
        }
        lanes
    }

    /// Makes `values` a table to look up by unrolled index. There must be one value for each index
    /// that [`lanes`](Self::lanes) lists for `dimensions`.
    pub fn per_lane(&self, dimensions: Dimensions, values: Vec<Value>) -> PerLane {
        let (mut strides, mut stride) = (Lane::default(), 1);
        for (dimension, active) in self.active.iter().enumerate().rev() {
            if dimensions >> dimension & 1 == 1 && active.len() > 1 {
                strides[dimension] = stride as u16;
                stride *= active.len();
            }
        }
        assert_eq!(stride, values.len(), "each lane has a value");
        PerLane { strides, values: values.into() }
    }

    pub fn has(&self, node: NodeId) -> bool {
        self.nodes[node.index()].is_some()
    }

    pub fn define(&mut self, node: NodeId, slots: Vec<PerLane>) {
        self.nodes[node.index()] = Some(slots);
        self.evaluated.push(node);
    }

    pub fn slots(&self, node: NodeId) -> &[PerLane] {
        self.nodes[node.index()].as_ref().expect("the node has been evaluated")
    }

    pub fn value(&self, node: NodeId, lane: &Lane) -> Value {
        self.slots(node)[0].at(lane)
    }

    /// The value of an expression's node at each of `lanes`, which are unrolled indices of a
    /// work-item.
    pub fn values(&self, node: NodeId, lanes: &[Lane]) -> Vec<Value> {
        lanes.iter().map(|lane| self.value(node, lane)).collect()
    }
}
