//! The recording that a closure's operations are added to.
//!
//! Operators have nowhere to take it as an argument, so it belongs to the thread. They cannot fail
//! either: the first mistake is kept, nothing more is recorded, and the call returns it.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;

use bytemuck::cast_slice;
use smallvec::SmallVec;

use super::ir::graph::{Graph, NodeId, Operation, Place};
use super::ir::scalar::Scalar;
use crate::element::QuantizationInfo;
use crate::error::problem::ExpressionProblem;
use crate::error::{Error, Result, check_limit};

/// The most operations in one expression.
pub(super) const MAX_NODES: usize = 1 << 15;

/// The longest chain of operations in which each uses the one before. Compilers recurse along it.
pub(super) const MAX_DEPTH: u32 = 1 << 11;

/// The most loops in one expression. A compiler's time grows faster than their number.
const MAX_LOOPS: usize = 128;

/// The most loops inside one another.
pub(super) const MAX_LOOP_DEPTH: usize = 8;

thread_local! {
    /// It has no destructor, so it can be used while the thread ends. `record` always empties it.
    static CURRENT: RefCell<ManuallyDrop<Option<Recorder>>> =
        const { RefCell::new(ManuallyDrop::new(None)) };
    static RECORDINGS: Cell<u64> = const { Cell::new(0) };
}

/// Tells one call's values from another's. None of them can leave its thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct RecordingId(u64);

impl RecordingId {
    #[inline]
    pub(super) fn new() -> Self {
        Self(RECORDINGS.replace(RECORDINGS.get() + 1))
    }
}

/// The scales of one quantized operand.
pub(super) struct Scales {
    pub operand: u32,
    pub values: QuantizationInfo,
}

pub(super) const CHANNEL_WORDS: usize = 3;

/// What a kernel gets of the channels: a row of the bits of their scales, one of the scales'
/// reciprocals, and one of their offsets.
pub(super) fn channel_words(values: &QuantizationInfo) -> Vec<u32> {
    let reciprocals: Vec<f32> = values.scales().iter().map(|scale| scale.recip()).collect();
    [cast_slice::<_, u32>(values.scales()), cast_slice(&reciprocals), cast_slice(values.offsets())]
        .concat()
}

/// What a closure did.
#[derive(Default)]
pub(super) struct Recording {
    pub graph: Graph,
    /// The bits of each `Operation::Integer`.
    pub integers: SmallVec<[u64; 8]>,
    /// The bits of each `Operation::Argument`.
    pub arguments: SmallVec<[u64; 8]>,
    /// Per-channel scales that it reads, as operands after the call's own.
    pub tables: Vec<Scales>,
}

#[derive(Clone, Copy)]
struct Position {
    depth: u32,
    /// The innermost loop that the node is in.
    owner: Option<NodeId>,
}

pub(super) struct Recorder {
    id: RecordingId,
    num_operands: u32,
    scales: Vec<Scales>,
    recording: Recording,
    positions: SmallVec<[Position; 32]>,
    open_loops: SmallVec<[NodeId; MAX_LOOP_DEPTH]>,
    num_loops: usize,
    /// The words of every value that has several, one value after another.
    words: Vec<NodeId>,
    mistake: Option<Box<Error>>,
}

/// Records what `closure` does. It gives `None` only after a mistake.
pub(super) fn record<R>(
    id: RecordingId,
    num_operands: usize,
    scales: Vec<Scales>,
    closure: impl FnOnce() -> Option<R>,
) -> Result<(Recording, R)> {
    /// A closure may make a call of its own, or panic.
    struct RestoreOnDrop(Option<Recorder>);

    impl Drop for RestoreOnDrop {
        fn drop(&mut self) {
            install(self.0.take());
        }
    }

    let _outer = RestoreOnDrop(install(Some(Recorder::new(id, num_operands as u32, scales))));
    let result = closure();
    with_recorder(|recorder| recorder.check_innermost(None));
    let recorder = install(None).expect("inner calls have put it back");
    match recorder.mistake {
        Some(mistake) => Err(*mistake),
        None => Ok((recorder.recording, result.expect("nothing went wrong"))),
    }
}

fn install(recorder: Option<Recorder>) -> Option<Recorder> {
    CURRENT.with_borrow_mut(|current| std::mem::replace(&mut **current, recorder))
}

/// Adds to the thread's recording. `None` if there is none, or it has a mistake. `add` must not run
/// a user's code.
#[inline]
pub(super) fn with_recorder<R>(add: impl FnOnce(&mut Recorder) -> Option<R>) -> Option<R> {
    CURRENT
        .with_borrow_mut(|current| current.as_mut().filter(|r| r.mistake.is_none()).and_then(add))
}

impl Recorder {
    fn new(id: RecordingId, num_operands: u32, scales: Vec<Scales>) -> Self {
        let mut recording = Recording::default();
        recording.graph.nodes.reserve(24);
        let (positions, open_loops, num_loops, words) = Default::default();
        Self {
            id,
            num_operands,
            scales,
            recording,
            positions,
            open_loops,
            num_loops,
            words,
            mistake: None,
        }
    }

    pub(super) fn id(&self) -> RecordingId {
        self.id
    }

    pub(super) fn scalar_of(&self, node: NodeId) -> Scalar {
        self.recording.graph[node].scalar
    }

    #[cold]
    pub(super) fn fail<T>(&mut self, mistake: Error) -> Option<T> {
        self.mistake.get_or_insert_with(|| mistake.into());
        None
    }

    #[cold]
    pub(super) fn refuse<T>(&mut self, problem: ExpressionProblem, reason: String) -> Option<T> {
        self.fail(Error::Expression { reason, problem })
    }

    #[cold]
    pub(super) fn refuse_escaped<T>(&mut self) -> Option<T> {
        let reason = "an `Expr` or an `Input` is used outside the closure or the loop that made it; \
                      make it where it is used, or return it as the loop's state";
        self.refuse(ExpressionProblem::Escaped, reason.into())
    }

    /// Fails unless something that was made in recording `id` belongs here.
    #[inline]
    pub(super) fn check_owns(&mut self, id: RecordingId) -> Option<()> {
        if id == self.id { Some(()) } else { self.refuse_escaped() }
    }

    /// Fails if the node's loop has ended.
    #[inline]
    pub(super) fn in_scope(&mut self, node: NodeId) -> Option<NodeId> {
        match self.positions[node.index()].owner {
            Some(owner) if !self.open_loops.contains(&owner) => self.refuse_escaped(),
            _ => Some(node),
        }
    }

    #[inline]
    fn check_limit(&mut self, what: &'static str, found: usize, limit: usize) -> Option<()> {
        check_limit(what, found, limit).map_or_else(|mistake| self.fail(mistake), Some)
    }

    /// Adds a node, whose operands are in scope.
    pub(super) fn push(&mut self, scalar: Scalar, operation: Operation) -> Option<NodeId> {
        let mut depth = 1;
        let deepen = |used: NodeId| depth = depth.max(self.positions[used.index()].depth + 1);
        self.recording.graph.visit_uses(operation, deepen);
        self.check_limit(
            "an expression's number of operations",
            self.positions.len() + 1,
            MAX_NODES,
        )?;
        self.check_limit("an expression's depth", depth as usize, MAX_DEPTH as usize)?;
        self.positions.push(Position { depth, owner: self.open_loops.last().copied() });
        Some(self.recording.graph.push(scalar, operation))
    }

    /// Adds a place, whose indices are in scope.
    pub(super) fn locate(&mut self, place: Place) -> Option<NodeId> {
        let operation = self.recording.graph.locate(place);
        self.push(Scalar::Bool, operation)
    }

    pub(super) fn integer(&mut self, scalar: Scalar, bits: u64) -> Option<NodeId> {
        self.recording.integers.push(bits);
        self.push(scalar, Operation::Integer(self.recording.integers.len() as u32 - 1))
    }

    pub(super) fn argument(&mut self, scalar: Scalar, bits: u64) -> Option<NodeId> {
        self.recording.arguments.push(bits);
        self.push(scalar, Operation::Argument(self.recording.arguments.len() as u32 - 1))
    }

    /// Gives the counter.
    pub(super) fn open_loop(&mut self, start: NodeId, end: NodeId) -> Option<NodeId> {
        self.check_limit("the nesting of loops", self.open_loops.len() + 1, MAX_LOOP_DEPTH)?;
        self.num_loops += 1;
        self.check_limit("an expression's number of loops", self.num_loops, MAX_LOOPS)?;
        let counter = self.push(Scalar::I64, Operation::Loop { start, end })?;
        self.positions[counter.index()].owner = Some(counter);
        self.open_loops.push(counter);
        Some(counter)
    }

    /// Fails unless `counter` is of the innermost open loop, and `None` of no loop. Only a panic
    /// that the closure has caught can leave another open.
    fn check_innermost(&mut self, counter: Option<NodeId>) -> Option<()> {
        if self.open_loops.last().copied() == counter {
            return Some(());
        }
        self.refuse(ExpressionProblem::Escaped, "a loop was left by a panic".into())
    }

    pub(super) fn close_loop(&mut self, counter: NodeId) -> Option<()> {
        self.check_innermost(Some(counter))?;
        self.open_loops.pop();
        self.push(Scalar::Bool, Operation::EndLoop).map(drop)
    }

    /// Keeps the words of one value, and says where they start.
    pub(super) fn keep_words(&mut self, words: &[NodeId]) -> Option<u32> {
        let first = self.words.len();
        self.check_limit(
            "an expression's words of arrays and structs",
            first + words.len(),
            32 * MAX_NODES,
        )?;
        self.words.extend_from_slice(words);
        Some(first as u32)
    }

    pub(super) fn kept_word(&self, position: usize) -> NodeId {
        self.words[position]
    }

    pub(super) fn scales_of(&mut self, operand: u32) -> Option<QuantizationInfo> {
        let found = self.scales.iter().find(|scales| scales.operand == operand);
        found.map(|scales| scales.values.clone()).or_else(|| self.fail(QuantizationInfo::missing()))
    }

    /// The operand that holds the per-channel `values` of another.
    pub(super) fn table_of(&mut self, operand: u32, values: QuantizationInfo) -> u32 {
        let tables = &mut self.recording.tables;
        let position =
            tables.iter().position(|table| table.operand == operand).unwrap_or_else(|| {
                tables.push(Scales { operand, values });
                tables.len() - 1
            });
        self.num_operands + position as u32
    }
}
