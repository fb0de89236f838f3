//! Random programs. Positions are fractions, so that every step suits every shape.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

pub const ELEMENT_SIZES: [usize; 6] = [1, 2, 3, 4, 8, 12];

/// Three queues of one context, then one of another.
pub const NUM_QUEUES: usize = 4;
pub const FOREIGN_QUEUE: usize = NUM_QUEUES - 1;

/// Top, right, bottom and left.
pub type Margins = [usize; 4];

#[derive(Clone, Debug)]
pub struct Plan {
    pub shape: Vec<usize>,
    pub margins: Margins,
    pub start: Start,
    pub steps: Vec<OwnerStep>,
}

#[derive(Clone, Copy, Debug)]
pub enum Start {
    Zeros,
    FromSlice,
    FromVec,
}

#[derive(Clone, Debug)]
pub enum OwnerStep {
    Clear,
    CopyFromBytes,
    Compare,
    SetQueue(usize),
    View(Step),
}

/// Something to do with an exclusive view.
#[derive(Clone, Debug)]
pub enum Step {
    Window {
        cuts: [(Index, Index); 6],
        drop_axis: bool,
        then: Vec<Step>,
    },
    /// With `hold`, the first half stays mapped while the second's steps run.
    Split {
        axis: Index,
        at: Index,
        hold: Option<(Map, End)>,
        then: Vec<(bool, Step)>,
    },
    Reshape {
        rank: usize,
        factors: [Index; 6],
        then: Vec<Step>,
    },
    AddAxes {
        count: Index,
        then: Vec<Step>,
    },
    Cast {
        element_size: usize,
        then: Vec<Step>,
    },
    Map(Map, End),
    Fill {
        uniform: bool,
    },
    Clear,
    CopyFromSlice,
    CopyFromNew {
        queue: usize,
        margins: Margins,
    },
    CopyBetweenHalves {
        axis: Index,
        backwards: bool,
    },
    /// With `by_pointer`, a contiguous view goes to a plain pointer.
    Bump {
        queue: usize,
        by_pointer: bool,
    },
    Read(Read),
    /// A read guard lives through the reads.
    MapRead(Wait, End, Vec<Read>),
}

/// Something to do with a shared view.
#[derive(Clone, Debug)]
pub enum Read {
    Map(Wait, End),
    ToVec,
    Prefetch,
    Expose,
    CopyToNew { queue: usize, margins: Margins },
    Gather { queue: usize },
}

#[derive(Clone, Copy, Debug)]
pub enum Map {
    Keep(Wait),
    Overwrite,
}

/// How a map becomes a guard, if it does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wait {
    Block,
    Later,
    Poll,
    Await,
    DropPending,
    ForgetPending,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    Drop,
    Unmap,
    Forget,
}

pub fn small_shapes(rank: usize) -> impl Strategy<Value = Vec<usize>> {
    let longest: usize = [70, 20, 7, 5, 4, 3][rank - 1];
    vec(prop_oneof![1 => 0..=1usize, 15 => 2..=longest], rank)
}

/// Shapes of 5 to 7 MiB, which are past every size at which the library changes its method.
pub fn large_shapes(rank: usize, element_size: usize) -> impl Strategy<Value = Vec<usize>> {
    let longest = [0, 600, 25, 8, 5, 4][rank - 1];
    (vec(2..=longest.max(2usize), rank - 1), 5usize << 20..7 << 20).prop_map(
        move |(outer, bytes)| {
            let row = bytes / element_size / outer.iter().product::<usize>();
            [outer, vec![row]].concat()
        },
    )
}

pub fn plans(shapes: impl Strategy<Value = Vec<usize>>) -> impl Strategy<Value = Plan> {
    let step = prop_oneof![
        1 => Just(OwnerStep::Clear),
        1 => Just(OwnerStep::CopyFromBytes),
        2 => Just(OwnerStep::Compare),
        2 => own_queue().prop_map(OwnerStep::SetQueue),
        16 => steps().prop_map(OwnerStep::View),
    ];
    let start = select(&[Start::Zeros, Start::FromSlice, Start::FromVec][..]);
    (shapes, margins(), start, vec(step, 1..10)).prop_map(|(shape, margins, start, steps)| Plan {
        shape,
        margins,
        start,
        steps,
    })
}

fn steps() -> impl Strategy<Value = Step> {
    let leaf = prop_oneof![
        5 => (map(), end()).prop_map(|(map, end)| Step::Map(map, end)),
        3 => any::<bool>().prop_map(|uniform| Step::Fill { uniform }),
        1 => Just(Step::Clear),
        2 => Just(Step::CopyFromSlice),
        2 => (0..NUM_QUEUES, margins())
            .prop_map(|(queue, margins)| Step::CopyFromNew { queue, margins }),
        2 => any::<(Index, bool)>()
            .prop_map(|(axis, backwards)| Step::CopyBetweenHalves { axis, backwards }),
        4 => (own_queue(), any::<bool>()).prop_map(|(queue, by_pointer)| Step::Bump { queue, by_pointer }),
        6 => reads().prop_map(Step::Read),
        2 => (wait(), end(), vec(reads(), 1..3))
            .prop_map(|(wait, end, reads)| Step::MapRead(wait, end, reads)),
    ];
    leaf.prop_recursive(4, 24, 3, |step| {
        let then = || vec(step.clone(), 1..4);
        let hold = prop::option::of((map(), end()));
        prop_oneof![
            3 => (any::<[(Index, Index); 6]>(), prop::bool::weighted(0.3), then())
                .prop_map(|(cuts, drop_axis, then)| Step::Window { cuts, drop_axis, then }),
            3 => (any::<(Index, Index)>(), hold, vec((any::<bool>(), step.clone()), 1..5))
                .prop_map(|((axis, at), hold, then)| Step::Split { axis, at, hold, then }),
            1 => (1..=6usize, any::<[Index; 6]>(), then())
                .prop_map(|(rank, factors, then)| Step::Reshape { rank, factors, then }),
            1 => (any::<Index>(), then()).prop_map(|(count, then)| Step::AddAxes { count, then }),
            2 => (select(&ELEMENT_SIZES[..]), then())
                .prop_map(|(element_size, then)| Step::Cast { element_size, then }),
        ]
    })
}

fn reads() -> impl Strategy<Value = Read> {
    prop_oneof![
        6 => (wait(), end()).prop_map(|(wait, end)| Read::Map(wait, end)),
        3 => Just(Read::ToVec),
        4 => Just(Read::Prefetch),
        1 => Just(Read::Expose),
        4 => (0..NUM_QUEUES, margins())
            .prop_map(|(queue, margins)| Read::CopyToNew { queue, margins }),
        4 => own_queue().prop_map(|queue| Read::Gather { queue }),
    ]
}

pub fn own_queue() -> impl Strategy<Value = usize> {
    0..FOREIGN_QUEUE
}

pub fn margins() -> impl Strategy<Value = Margins> {
    prop_oneof![Just([0; 4]), prop::array::uniform4(0..4usize)]
}

fn map() -> impl Strategy<Value = Map> {
    prop_oneof![3 => wait().prop_map(Map::Keep), 1 => Just(Map::Overwrite)]
}

fn wait() -> impl Strategy<Value = Wait> {
    use self::Wait::*;
    select(&[Block, Block, Block, Later, Poll, Await, DropPending, ForgetPending][..])
}

pub fn end() -> impl Strategy<Value = End> {
    select(&[End::Drop, End::Drop, End::Unmap, End::Forget][..])
}
