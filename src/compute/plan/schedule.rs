//! Every choice about one launch, as plain data.

use super::sizes::{Size, Sizes};
use crate::compute::bounds::facts::Specialization;
use crate::compute::bounds::range::Range;
use crate::compute::ir::operand::Operand;
use crate::compute::ir::operation::{Level, NodeId};
use crate::compute::kernel::statement::Hint;
use crate::element::DataType;

/// A schedule, and the numbers that fit it to one job.
pub(in crate::compute) struct Plan {
    pub schedule: Schedule,
    pub sizes: Sizes,
    pub work_groups: usize,
    /// The range of each coordinate within a map's blocks, if the blocks may keep clear of a
    /// border.
    pub interior: Option<Vec<Range>>,
}

/// The launches of one job, in order, and the temporaries that they share.
pub(in crate::compute) struct Sequence {
    pub temporaries: Vec<Operand>,
    /// Each plan, with the temporaries that follow the job's operands in its launch.
    pub launches: Vec<(Plan, Vec<usize>)>,
}

impl From<Plan> for Sequence {
    fn from(plan: Plan) -> Self {
        Self { temporaries: Vec::new(), launches: vec![(plan, Vec::new())] }
    }
}

/// The decisions of a plan that shape its kernel's source. It holds none of its job's sizes, so
/// jobs of many sizes have the same schedule.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Schedule {
    /// The work-items in a work-group.
    pub group: usize,
    pub style: Style,
    /// The loop over the terms of each parallel value, except one that is a tiled product.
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
    /// Whether addresses are computed in 64 bits, in which a CPU's compiler sees runs more easily.
    pub has_long_addresses: bool,
    /// Whether several steps of a closure's long loops are written out at once.
    pub unrolls_loops: bool,
    /// Whether floats are added atomically by NVIDIA's instruction, and not by a loop of exchanges.
    pub has_float_atomics: bool,
    /// Whether every offset is clamped into its operand, for a driver that may do a read that the
    /// kernel skips. The proof covers only the reads that are not skipped.
    pub forces_offsets: bool,
    /// Whether the work-groups may be shared among several launches, to keep each of those short.
    pub may_run_in_slices: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Strategy {
    /// Each work-item works alone.
    Map(Map),
    /// A team of work-items computes parallel values, and then the elements that share them.
    Row(Row),
    /// A work-group computes a tile of a product, from tiles of its factors in local memory.
    Product(Box<Product>),
    /// Work-items share out the indices, and write wherever the data says.
    Scatter(Scatter),
    /// A team finds the running totals of a part of some rows.
    Scan(Scan),
    /// One step of a merge sort.
    Sort(Sort),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Map {
    /// The axes that the work-items divide, outermost first. A coordinate that has no axis is 0.
    pub axes: Vec<Axis>,
    pub items: Size,
    /// Whether there is code for the indices outside the blocks.
    pub has_remainder: bool,
}

/// The values of one coordinate, cut into blocks. A work-item does the lanes of a block together,
/// in unrolled code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Axis {
    pub level: Level,
    pub block: usize,
    pub ends: Ends,
    /// The loop in which one work-item does several blocks.
    pub run: Option<Run>,
    /// How many work-items do the axis's blocks, and how many there are with those of the
    /// remainder.
    pub block_items: Size,
    pub items: Size,
    /// How many neighbouring positions along the axis go to neighbouring work-items, and how many
    /// such tiles there are.
    pub tile: usize,
    pub tiles: Size,
}

/// How the blocks of an axis meet its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Ends {
    /// One block is the whole axis, so the coordinate is a constant in each lane.
    Whole,
    /// The blocks fill the axis.
    Exact,
    /// The last block is moved back to end with the axis, and writes only what no other does.
    Overlap { last_start: Size },
    /// The blocks start at `lead`. The indices before and after them are done one at a time.
    Remainder { lead: Size, covered: Size, extent: Size },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Run {
    pub length: Size,
    pub blocks: Size,
    pub hint: Option<Hint>,
}

/// One digit of a number that counts the blocks of several axes in row-major order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Digit {
    pub level: Level,
    pub block: usize,
    /// How many blocks the axis has, or `None` if one block is all of it.
    pub radix: Option<Size>,
    /// Where the first block starts, if not at 0.
    pub lead: Option<Size>,
}

/// A loop over the indices of a shape, whose steps are divided among some work-items, its workers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Walk {
    /// The loops, in order: one over the blocks, and then one over any remainder of each row.
    pub stretches: Vec<Stretch>,
    pub workers: Size,
    pub dealing: Dealing,
    /// How many separate partial results a worker keeps until its last step, as the lanes of a
    /// vector.
    pub accumulators: usize,
    pub shared_factor: Option<SharedFactor>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Dealing {
    /// There is one worker.
    Alone,
    /// Neighbouring workers take neighbouring steps.
    Interleaved,
    /// Each worker takes one contiguous range of steps.
    Runs,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Stretch {
    pub digits: Vec<Digit>,
    pub steps: Size,
    /// The most steps that any worker takes.
    pub steps_each: Size,
    pub repeat: Repeat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum Repeat {
    Loop(Option<Hint>),
    /// A loop of loops of [`PLAIN_STEPS`], whose sums are added with their rounding errors carried
    /// along (Kahan's method). So the error of a float sum does not grow with its length.
    Compensated(Option<Hint>),
    /// The steps are unrolled, so that later code can reuse what they have read and computed.
    /// Unless `is_exact`, a worker may have fewer than `steps`.
    Unrolled {
        steps: usize,
        is_exact: bool,
    },
}

/// The most steps that a float sum takes in order.
pub(in crate::compute) const PLAIN_STEPS: usize = 16;

/// One factor of a dot product is `scale * rest`, where `scale` is the same for `run` terms in a
/// row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct SharedFactor {
    pub scale: NodeId,
    pub rest: NodeId,
    /// The dot product's other factor.
    pub other: NodeId,
    pub run: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Row {
    /// The parallel values that a team computes together, in order.
    pub values: Vec<NodeId>,
    /// The loops that have some of those values in their bodies. A team takes their steps together,
    /// and is then a whole work-group.
    pub loops: Vec<NodeId>,
    /// The axes of the coordinates that the values depend on. Each team has one block of them.
    pub axes: Vec<Axis>,
    pub blocks: Size,
    /// `None` if a team is one work-item.
    pub team: Option<Team>,
    /// The team's loop over the coordinates that the values do not depend on, if there are any.
    pub rest: Option<Walk>,
    /// Whether the closure reads the element that it replaces.
    pub reads_target: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Team {
    /// The work-items in a team, and the teams in a work-group. Both are powers of two.
    pub members: Size,
    pub teams: Size,
    /// Whether a team's members are neighbours in their work-group. If not, the teams are.
    pub are_neighbours: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Product {
    /// The region whose result the product is.
    pub value: NodeId,
    pub terms: Terms,
    /// The coordinates that both factors use, and that of a partial product's parts.
    pub batch: Vec<Digit>,
    /// The rows and the columns.
    pub sides: [Side; 2],
    /// The number of terms.
    pub depth: Size,
    /// How many terms are in local memory at a time.
    pub step: usize,
    /// The number of steps, and how many are in each part.
    pub steps: Size,
    pub steps_each: Size,
    pub is_partial: bool,
    /// Whether the depth is a multiple of `step`.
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

/// The rows or the columns of a product, numbered in row-major order, and the factor that uses
/// them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Side {
    pub factor: NodeId,
    pub count: Size,
    /// The most rows or columns in a tile.
    pub tile: usize,
    pub tiles: Size,
    /// Whether the count is a multiple of `tile`.
    pub is_exact: bool,
    /// The factor's coordinates along the side and along the depth. Their blocks are the runs that
    /// it is read in.
    pub digits: [Vec<Digit>; 2],
    /// Whether the factor's neighbours in memory are along the depth.
    pub is_depth_fast: bool,
    /// How many work-items of a group read side by side in that direction.
    pub fast_items: usize,
    /// The coordinates along the side, for writing the results.
    pub result_digits: Vec<Digit>,
}

/// What multiplies the tiles. Each pair is for the rows and for the columns.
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
    /// The loop over the job's indices, which all work-items of the launch share.
    pub walk: Walk,
    pub bins: Option<LocalBins>,
}

/// A work-group's own copy of the target, which is far quicker to add to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct LocalBins {
    pub count: Size,
    pub capacity: usize,
    /// How many counters each bin has. Neighbours take them in turn, so equal values never wait for
    /// one another.
    pub copies: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Scan {
    /// The axes of the coordinates that are not scanned. Each team has one block of them.
    pub axes: Vec<Axis>,
    pub blocks: Size,
    /// `None` if a team is one work-item.
    pub team: Option<Team>,
    /// The extent of the scanned axis.
    pub length: Size,
    /// In each step, a member has `runs` runs of `run` terms in a row.
    pub run: usize,
    pub runs: usize,
    /// Whether the length is a multiple of `run`.
    pub is_exact: bool,
    pub steps_each: Size,
    /// If each row is cut into parts, how many, and the operand that holds their totals.
    pub parts: Option<(Size, usize)>,
    /// Whether the launch only writes the total of each part, for a later launch to start from.
    pub finds_totals: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Sort {
    pub step: SortStep,
    /// The items that a work-item has in its registers.
    pub each: usize,
    pub rows: Size,
    pub row_digits: Vec<Digit>,
    /// Where the input items are, and how many a row has. The first launch has no source, and makes
    /// its items from the keys.
    pub source: Option<Items>,
    pub count: Size,
    /// Where the sorted runs go, and the most items in each. The last launch has `None`, and writes
    /// the job's target.
    pub target: Option<Items>,
    pub new_length: Size,
}

/// The temporaries that hold a sort's items: one for each word, from this operand on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Items {
    pub first_operand: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) enum SortStep {
    /// Each team sorts one of the `tiles` of a row.
    Tiles {
        tiles: Size,
        team: Option<Team>,
    },
    Merge(Merge),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::compute) struct Merge {
    /// The length of the runs, how many pairs of them a row has, and how many shares each pair has.
    pub length: Size,
    pub pairs: Size,
    pub shares: Size,
    /// The items in a share, if one work-item merges each share. With `None`, a work-group does.
    pub direct: Option<Size>,
}

/// How many indices one block has, over all of `digits`.
pub(in crate::compute) fn lanes_of(digits: &[Digit]) -> usize {
    digits.iter().map(|digit| digit.block).product()
}
