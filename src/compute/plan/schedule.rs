//! Every choice about one launch, as plain data.

use super::sizes::{Size, Sizes};
use crate::compute::bounds::facts::Specialization;
use crate::compute::bounds::range::Range;
use crate::compute::ir::operand::Operand;
use crate::compute::ir::operation::{Level, NodeId};
use crate::compute::kernel::statement::Hint;
use crate::element::DataType;

/// How one kernel is launched: the decisions that shape its source, and the sizes that fit it to
/// one call.
pub(in crate::compute) struct Plan {
    pub schedule: Schedule,
    pub sizes: Sizes,
    pub work_groups: usize,
    /// For an elementwise kernel, the range of each index that the unrolled code covers, if that
    /// may spare the code its border tests.
    pub interior: Option<Vec<Range>>,
}

/// The kernel launches of one computation, in order, and the temporary buffers that they share.
pub(in crate::compute) struct Sequence {
    pub temporaries: Vec<Operand>,
    /// Each launch's plan, with the positions in `temporaries` of the buffers that it gets after
    /// the call's own arrays.
    pub launches: Vec<(Plan, Vec<usize>)>,
}

impl From<Plan> for Sequence {
    fn from(plan: Plan) -> Self {
        Self { temporaries: Vec::new(), launches: vec![(plan, Vec::new())] }
    }
}

/// The decisions that shape a kernel's source. It holds none of a call's sizes, so calls of many
/// sizes have the same schedule.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Schedule {
    /// The work-items in a work-group.
    pub group: usize,
    pub style: Style,
    /// Each reduction's node, with the loop over its terms. A tiled matrix product has no entry.
    pub walks: Vec<(NodeId, Walk)>,
    pub strategy: Strategy,
}

/// The choices that apply to all of a kernel's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Style {
    pub specialization: Specialization,
    /// The most lanes of a vector that neighbouring values are packed into. 1 packs none.
    pub vector_lanes: usize,
    /// Whether neighbouring accesses are joined where they are aligned.
    pub widens: bool,
    /// Whether addresses are computed in 64 bits, in which a CPU's compiler sees contiguous
    /// accesses more easily.
    pub has_long_addresses: bool,
    /// Whether the long loops of the user's closure are partly unrolled in the kernel's source.
    pub unrolls_loops: bool,
    /// Whether floats are added atomically by NVIDIA's instruction, and not by a loop of exchanges.
    pub has_float_atomics: bool,
    /// Whether every offset is clamped into its array, for a driver that may do a read that the
    /// kernel skips. The bounds check covers only the reads that are not skipped.
    pub forces_offsets: bool,
    /// Whether a kernel with barriers reads the memory that it also writes as `volatile`, for a
    /// driver that may otherwise do the read again after a barrier.
    pub has_volatile_reads: bool,
    /// Whether the work-groups may be shared among several launches, to keep each of those short.
    pub may_run_in_slices: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Strategy {
    /// Each work-item computes its output elements alone.
    Map(Map),
    /// Several work-items share reductions, and then write the outputs that use the results.
    Row(Row),
    /// A work-group computes a tile of a product, from tiles of its factors in local memory.
    Product(Box<Product>),
    /// Work-items share out the indices, and write wherever the data says.
    Scatter(Scatter),
    /// Work-items together compute a prefix scan of some rows, or of a part of them.
    Scan(Scan),
    /// One step of a merge sort.
    Sort(Sort),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Map {
    /// The axes that the work-items divide, outermost first. An index variable with no entry is 0.
    pub axes: Vec<Axis>,
    pub items: Size,
    /// Whether there is code for leftover indices, which the unrolled code does not cover.
    pub has_remainder: bool,
}

/// One axis of a kernel's index space, cut into blocks of `block` indices. A work-item computes a
/// block in unrolled code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Axis {
    pub level: Level,
    pub block: usize,
    /// How far apart a block's indices are, if they are not neighbours. Neighbouring blocks then
    /// start at neighbouring indices.
    pub spacing: Option<Size>,
    pub ends: Ends,
    /// The loop in which one work-item does several unrolled blocks of indices, if there is one.
    pub run: Option<Run>,
    /// How many work-items do the axis's unrolled blocks of indices.
    pub block_items: Size,
    /// How many work-items the axis has, including those for leftover indices.
    pub items: Size,
    /// How many neighbouring positions along the axis go to neighbouring work-items, as one tile.
    pub tile: usize,
    /// How many tiles, of `tile` work-items each, cover the axis.
    pub tiles: Size,
}

/// How an axis's unrolled blocks of indices meet its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Ends {
    /// The whole axis is unrolled, so its index is a constant in each copy of the code.
    Whole,
    /// The unrolled blocks of indices cover the axis exactly.
    Exact,
    /// The last unrolled block of indices is moved back to end with the axis, and writes only what
    /// no other does.
    Overlap { last_start: Size },
    /// Unrolled blocks cover `covered` indices from `lead` on. The indices before and after them
    /// are done one at a time.
    Remainder { lead: Size, covered: Size, extent: Size },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Run {
    pub length: Size,
    pub blocks: Size,
    pub hint: Option<Hint>,
}

/// One axis's digit in a mixed-radix counter, which numbers the unrolled blocks of indices of
/// several axes in row-major order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Digit {
    pub level: Level,
    pub block: usize,
    /// How many unrolled blocks of indices the axis has, or `None` if one block is all of it.
    pub radix: Option<Size>,
    /// The index at which the axis's first unrolled block starts, if not 0.
    pub lead: Option<Size>,
}

/// A loop over the indices of a shape, whose steps are divided among some work-items, its workers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Walk {
    /// The loops, in order: one over the unrolled blocks of indices, and then one over any indices
    /// left at the end of each row.
    pub stretches: Vec<Stretch>,
    pub workers: Size,
    pub dealing: Dealing,
    /// How many separate partial results a work-item keeps until its last iteration, as the lanes
    /// of a vector.
    pub accumulators: usize,
    pub shared_factor: Option<SharedFactor>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Dealing {
    /// One work-item does every iteration of the loop.
    Alone,
    /// Neighbouring work-items take neighbouring iterations of the loop.
    Interleaved,
    /// Each work-item takes one contiguous range of the loop's iterations.
    Runs,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Stretch {
    pub digits: Vec<Digit>,
    pub steps: Size,
    /// The most iterations of the loop that any one work-item does.
    pub steps_each: Size,
    pub repeat: Repeat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Repeat {
    Loop(Option<Hint>),
    /// A loop of loops of [`PLAIN_STEPS`], whose sums are added with their rounding errors carried
    /// along (Kahan's method). So the error of a float sum does not grow with its length.
    Compensated(Option<Hint>),
    /// The loop is unrolled, so that later code can reuse what it has read and computed. Unless
    /// `is_exact`, a work-item may have fewer than `steps` iterations.
    Unrolled {
        steps: usize,
        is_exact: bool,
    },
}

/// The most loop iterations that a sum of floats adds up plainly, without Kahan compensation.
pub(in crate::compute) const PLAIN_STEPS: usize = 16;

/// One factor of a dot product is `scale * rest`, where `scale` is the same for `run` terms in a
/// row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct SharedFactor {
    pub scale: NodeId,
    pub rest: NodeId,
    /// The dot product's factor that is not `scale * rest`.
    pub other: NodeId,
    pub run: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Row {
    /// The reductions that several work-items compute together, in order.
    pub values: Vec<NodeId>,
    /// The loops that have some of the shared reductions in their bodies. If there are any, a whole
    /// work-group shares each reduction, and goes through the loops in step.
    pub loops: Vec<NodeId>,
    /// The output axes that the reductions depend on. The work-items that share a reduction get one
    /// unrolled block of these indices.
    pub axes: Vec<Axis>,
    pub blocks: Size,
    /// The work-items that share each reduction, or `None` if one does it alone.
    pub team: Option<Team>,
    /// The loop, after the reductions, over the output axes that they do not depend on, if there
    /// are any.
    pub rest: Option<Walk>,
    /// Whether the user's closure reads the output element that it replaces.
    pub reads_target: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Team {
    /// How many work-items share one reduction, scan or sorted tile, as a team: a power of two.
    pub members: Size,
    /// How many teams, of `members` work-items each, a work-group has: a power of two.
    pub teams: Size,
    /// Whether the work-items that share a reduction have consecutive local ids. If not,
    /// consecutive ids belong to different teams.
    pub are_neighbours: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Product {
    /// The node of the reduction or loop that is computed as a matrix product.
    pub value: NodeId,
    pub terms: Terms,
    /// The batch axes, which both factors use, and the axis of the parts if the inner dimension is
    /// split (split-K).
    pub batch: Vec<Digit>,
    /// The rows and the columns of the matrix product's result.
    pub sides: [Side; 2],
    /// The matrix product's inner dimension (K): how many terms each result adds up.
    pub depth: Size,
    /// How much of the inner dimension (K) is in local memory at a time.
    pub step: usize,
    /// How many slices of `step` terms cover the inner dimension.
    pub steps: Size,
    /// How many slices of `step` terms one work-group does: fewer than `steps` with split-K.
    pub steps_each: Size,
    pub is_partial: bool,
    /// Whether the inner dimension, `depth`, is a multiple of `step`.
    pub is_depth_exact: bool,
    pub engine: Engine,
    pub reads_target: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Terms {
    /// `parallel::dot` of factors of this type.
    Dot(DataType),
    /// A loop that adds each rounded product to this node's value, in order.
    InOrder(NodeId),
}

/// The rows or the columns of a matrix product, numbered in row-major order, and the factor that
/// uses them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Side {
    pub factor: NodeId,
    pub count: Size,
    /// The most rows or columns in a tile.
    pub tile: usize,
    pub tiles: Size,
    /// Whether the number of rows or columns is a multiple of `tile`.
    pub is_exact: bool,
    /// The factor's axes along the rows or columns, and along the inner dimension. Each is unrolled
    /// by the number of consecutive elements that are read at once.
    pub digits: [Vec<Digit>; 2],
    /// Whether the factor is contiguous in memory along the product's inner dimension.
    pub is_depth_fast: bool,
    /// How many work-items of a group read side by side along the factor's contiguous direction.
    pub fast_items: usize,
    /// The output axes that make up the rows or the columns, for writing the results.
    pub result_digits: Vec<Digit>,
}

/// How the tiles of a matrix product are multiplied. Each array of two is `[rows, columns]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Engine {
    /// Each work-item keeps `each` results in its registers.
    Registers { each: [usize; 2] },
    /// Each warp keeps `each` results, and multiplies on the matrix units.
    MatrixUnits { each: [usize; 2] },
    /// One work-item of a CPU goes through a tile of `used` results, `each` at a time.
    Vectors { each: [usize; 2], used: [Size; 2] },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Scatter {
    /// The loop over the call's indices, which all work-items of the launch share.
    pub walk: Walk,
    pub bins: Option<LocalBins>,
}

/// A work-group's copy in local memory of a scatter's output, such as a histogram, which is far
/// quicker to add to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct LocalBins {
    pub count: Size,
    pub capacity: usize,
    /// How many counters each bin has. Neighbouring work-items use different ones, so that their
    /// atomic operations on one bin do not contend.
    pub copies: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Scan {
    /// The axes that are not scanned. The work-items that share a scan get one unrolled block of
    /// these indices.
    pub axes: Vec<Axis>,
    pub blocks: Size,
    /// The work-items that share the scan of a row, or `None` if one does it alone.
    pub team: Option<Team>,
    /// The extent of the scanned axis.
    pub length: Size,
    /// How many consecutive terms a work-item scans by itself, as one run.
    pub run: usize,
    /// How many runs of `run` consecutive terms a work-item scans in each loop iteration.
    pub runs: usize,
    /// Whether the scanned axis's `length` is a multiple of `run`.
    pub is_exact: bool,
    pub steps_each: Size,
    /// If each scanned row is cut into parts, how many, and the number of the array that holds
    /// their totals.
    pub parts: Option<(Size, usize)>,
    /// Whether the launch only writes the total of each part of a row, for a later launch to start
    /// its scans from.
    pub finds_totals: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Sort {
    pub step: SortStep,
    /// How many keys, with their positions, a work-item sorts or merges in its registers.
    pub each: usize,
    pub rows: Size,
    pub row_digits: Vec<Digit>,
    /// The buffers that this launch reads keys and positions from. The first launch has `None`, and
    /// computes the keys.
    pub source: Option<Items>,
    /// How many keys each row has at the start of this launch.
    pub count: Size,
    /// The buffers that this launch writes its sorted runs to. The last launch has `None`, and
    /// writes the call's output.
    pub target: Option<Items>,
    /// The most keys in each sorted run that this launch writes.
    pub new_length: Size,
}

/// The temporary buffers that hold a sort's keys and positions: one for each integer that such a
/// pair is packed into, numbered from `first_operand` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Items {
    pub first_operand: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum SortStep {
    /// Cuts each row into `tiles` pieces, and has the work-items of a `team` sort each piece.
    Tiles {
        tiles: Size,
        team: Option<Team>,
    },
    Merge(Merge),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Merge {
    /// The length of the sorted runs that are merged in pairs.
    pub length: Size,
    /// How many pairs of sorted runs each row has.
    pub pairs: Size,
    /// How many pieces the merged output of each pair of runs is cut into, to be made in parallel.
    pub shares: Size,
    /// The length of each piece of the merged output, if one work-item makes a piece. With `None`,
    /// a work-group does.
    pub direct: Option<Size>,
}

/// How many indices a work-item computes in unrolled code, over all the axes in `digits`.
pub(in crate::compute) fn lanes_of(digits: &[Digit]) -> usize {
    digits.iter().map(|digit| digit.block).product()
}
