//! The recording that a closure's operations are added to, with its limits and its scopes.
//!
//! Operators cannot fail: the first mistake is kept, nothing more is recorded, and the call returns it.

use std::cell::Cell;

use bytemuck::cast_slice;
use smallvec::SmallVec;

use super::ir::check::OverflowCheck;
use super::ir::graph::Graph;
use super::ir::job::{Effect, Formula, Job};
use super::ir::operation::{Level, NodeId, Operation};
use super::ir::place::{Place, Site};
use super::ir::region::{Nodes, Region, RegionKind};
use super::ir::scalar::Scalar;
use crate::element::QuantizationInfo;
use crate::error::problem::ExpressionProblem;
use crate::error::{Error, Result, check_limit};
use crate::layout::Axes;

/// The most operations in one expression.
const MAX_NODES: usize = 1 << 15;

/// The most operations of an expression whose recorder a thread keeps for its next call.
const MAX_KEPT_NODES: usize = 1 << 11;

/// The longest chain of operations in which each uses the one before. Compilers recurse along it.
const MAX_DEPTH: u32 = 1 << 11;

/// How many loops, branches or reductions an expression may have, and how deeply they may nest. A
/// compiler's time grows faster than their number.
struct RegionLimits {
    count: (&'static str, usize),
    nesting: (&'static str, usize),
}

/// The limits on loops, on branches and on reductions, in that order. At the deepest nesting that
/// they allow, fewer than 64 index variables are in scope.
const REGION_LIMITS: [RegionLimits; 3] = [
    RegionLimits {
        count: ("an expression's number of loops", 128),
        nesting: ("the nesting of loops", 8),
    },
    RegionLimits {
        count: ("an expression's number of branches", 256),
        nesting: ("the nesting of branches", 32),
    },
    RegionLimits {
        count: ("an expression's number of parallel values", 64),
        nesting: ("the nesting of parallel values", 4),
    },
];

thread_local! {
    static RECORDINGS: Cell<u64> = const { Cell::new(0) };
}

/// Identifies the recording of one `compute` closure, to tell its `Expr`s from another's. It is
/// unique only within a thread, which no `Expr` can leave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct RecordingId(u64);

impl RecordingId {
    /// The id of no recording.
    pub(super) const NONE: Self = Self(u64::MAX);

    #[inline]
    pub(super) fn new() -> Self {
        Self(RECORDINGS.replace(RECORDINGS.get() + 1))
    }
}

/// The quantization scales and offsets of one input or output array.
pub(super) struct Scales {
    pub operand: u32,
    pub values: QuantizationInfo,
}

pub(super) const CHANNEL_WORDS: usize = 3;

/// The table that a kernel reads a quantization from: a row of the bits of the channels' scales,
/// one of the scales' reciprocals, and one of the offsets.
pub(super) fn channel_words(values: &QuantizationInfo) -> Vec<u32> {
    let reciprocals: Vec<f32> = values.scales().iter().map(|scale| scale.recip()).collect();
    [cast_slice::<_, u32>(values.scales()), cast_slice(&reciprocals), cast_slice(values.offsets())]
        .concat()
}

/// What a `compute` closure did, with the numbers and shapes that it used.
pub(super) struct Recording {
    /// The recorder sets its graph, its integers and its shapes. Its site, its effect and its
    /// operands are still the previous call's, until the new call overwrites them.
    pub job: Job,
    /// The bits of each number that is always a kernel argument, indexed by `Operation::Argument`.
    pub arguments: Vec<u64>,
    /// The per-channel quantization scales that the closure reads. Each table becomes an extra
    /// input, after the call's own arrays.
    pub tables: Vec<Scales>,
}

/// What a recording must know of its call before the closure runs.
pub(super) struct Setting {
    pub id: RecordingId,
    pub num_operands: usize,
    /// The shape that the closure is evaluated over.
    pub shape: Axes,
    pub scales: Vec<Scales>,
}

#[derive(Clone, Copy)]
struct Position {
    /// The length of the longest chain of operations that ends at the node.
    depth: u32,
    /// The `id` of the innermost scope that the node is in, or 0.
    scope: u32,
}

/// A loop, a reduction or one side of a branch, while it is being recorded.
struct Scope {
    id: u32,
    region: NodeId,
    /// Whether the scope is a loop, a branch or a reduction, as a position in `REGION_LIMITS`.
    kind: usize,
    /// How many index variables are visible inside the scope.
    levels: Level,
}

pub(super) struct Recorder {
    id: RecordingId,
    num_operands: u32,
    checks_overflow: bool,
    scales: Vec<Scales>,
    pub recording: Recording,
    positions: Vec<Position>,
    open_scopes: Vec<Scope>,
    num_scopes: u32,
    num_regions: [usize; REGION_LIMITS.len()],
    /// The nodes of the scalar pieces of every array or struct value, one value after another.
    words: Vec<NodeId>,
    mistake: Option<Box<Error>>,
}

impl Recorder {
    #[cold]
    pub(super) fn new(checks_overflow: bool) -> Self {
        let effect = Effect::Store(SmallVec::new());
        let job = Job {
            formula: Formula { site: Site::of_caller(), graph: Graph::default(), effect },
            integers: SmallVec::new(),
            operands: Vec::new(),
            shape: Axes::default(),
            overs: Vec::new(),
        };
        Self {
            id: RecordingId::NONE,
            num_operands: 0,
            checks_overflow,
            scales: Vec::new(),
            recording: Recording { job, arguments: Vec::new(), tables: Vec::new() },
            positions: Vec::new(),
            open_scopes: Vec::new(),
            num_scopes: 0,
            num_regions: Default::default(),
            words: Vec::new(),
            mistake: None,
        }
    }

    /// Forgets the last recording, but keeps its lists' memory, and begins one for `setting`.
    #[inline]
    pub(super) fn begin(&mut self, Setting { id, num_operands, shape, scales }: Setting) {
        let Recording { job, arguments, tables } = &mut self.recording;
        job.formula.graph.clear();
        job.integers.clear();
        job.overs.clear();
        job.shape = shape;
        arguments.clear();
        tables.clear();
        self.positions.clear();
        self.open_scopes.clear();
        self.words.clear();
        (self.id, self.num_operands, self.scales) = (id, num_operands as u32, scales);
        (self.num_scopes, self.num_regions, self.mistake) = Default::default();
    }

    /// Ends the recording, and returns the first mistake in it.
    #[inline]
    pub(super) fn end(&mut self) -> Result<()> {
        self.check_innermost(None);
        self.mistake.take().map_or(Ok(()), |mistake| Err(*mistake))
    }

    #[inline]
    pub(super) fn has_failed(&self) -> bool {
        self.mistake.is_some()
    }

    /// Whether the recorder's lists are too large to be worth keeping for the next call.
    #[inline]
    pub(super) fn is_large(&self) -> bool {
        self.positions.len().max(self.words.len()) > MAX_KEPT_NODES
    }

    #[inline]
    pub(super) fn graph(&mut self) -> &mut Graph {
        &mut self.recording.job.formula.graph
    }

    #[inline]
    pub(super) fn id(&self) -> RecordingId {
        self.id
    }

    #[inline]
    pub(super) fn scalar_of(&self, node: NodeId) -> Scalar {
        self.recording.job.graph()[node].scalar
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

    /// Fails unless `id` is this recording's, which catches an `Expr` or an `Input` from another
    /// closure.
    #[inline]
    pub(super) fn check_owns(&mut self, id: RecordingId) -> Option<()> {
        if id == self.id { Some(()) } else { self.refuse_escaped() }
    }

    /// Returns `node`, or fails if the loop, branch or reduction that it was made in has ended.
    #[inline]
    pub(super) fn in_scope(&mut self, node: NodeId) -> Option<NodeId> {
        match self.positions[node.index()].scope {
            0 => Some(node),
            id if self.open_scopes.iter().any(|scope| scope.id == id) => Some(node),
            _ => self.refuse_escaped(),
        }
    }

    #[inline(never)]
    fn check_limit(&mut self, what: &'static str, found: usize, limit: usize) -> Option<()> {
        check_limit(what, found, limit).map_or_else(|mistake| self.fail(mistake), Some)
    }

    /// Fails unless the expression has room for one more node, at the end of a chain of `depth`.
    #[cold]
    fn check_size(&mut self, depth: u32) -> Option<()> {
        let nodes = self.positions.len() + 1;
        self.check_limit("an expression's number of operations", nodes, MAX_NODES)?;
        self.check_limit("an expression's depth", depth as usize, MAX_DEPTH as usize)
    }

    /// Adds a node, whose operands are in scope.
    #[inline(always)]
    pub(super) fn push(&mut self, scalar: Scalar, operation: Operation) -> Option<NodeId> {
        // Where this is inlined the operation is known, and only its own uses are looked at.
        let mut deepest = 0;
        let deepen = |used: NodeId| deepest = deepest.max(self.positions[used.index()].depth);
        self.recording.job.graph().visit_uses(operation, deepen);
        self.push_at_depth(scalar, operation, deepest + 1)
    }

    #[inline]
    fn push_at_depth(
        &mut self,
        scalar: Scalar,
        operation: Operation,
        depth: u32,
    ) -> Option<NodeId> {
        if self.positions.len() >= MAX_NODES || depth > MAX_DEPTH {
            self.check_size(depth)?;
        }
        let scope = self.open_scopes.last().map_or(0, |scope| scope.id);
        self.positions.push(Position { depth, scope });
        Some(self.graph().push(scalar, operation))
    }

    /// Has the kernel test the newest node for overflow, if it is of integers and the check is on.
    #[inline]
    pub(super) fn check_overflow(&mut self, node: NodeId, site: Option<Site>) {
        if self.checks_overflow && !self.scalar_of(node).is_float() {
            self.add_overflow_check(node, site);
        }
    }

    #[cold]
    fn add_overflow_check(&mut self, node: NodeId, site: Option<Site>) {
        let axes = (0..self.recording.job.shape.len()).map(Some).collect();
        let checks = &mut self.graph().checks;
        checks.push(OverflowCheck { node, number: checks.len(), axes, site });
    }

    /// Adds a node that refers to an array element, whose indices are in scope.
    #[inline]
    pub(super) fn locate(&mut self, place: Place) -> Option<NodeId> {
        let operation = self.graph().locate(place);
        self.push(Scalar::BOOL, operation)
    }

    pub(super) fn integer(&mut self, scalar: Scalar, bits: u64) -> Option<NodeId> {
        self.recording.job.integers.push(bits);
        self.push(scalar, Operation::Integer(self.recording.job.integers.len() as u32 - 1))
    }

    pub(super) fn argument(&mut self, scalar: Scalar, bits: u64) -> Option<NodeId> {
        self.recording.arguments.push(bits);
        self.push(scalar, Operation::Argument(self.recording.arguments.len() as u32 - 1))
    }

    /// The nesting depth that the first index variable of a loop or reduction gets if it opens now.
    pub(super) fn level(&self) -> Level {
        self.open_scopes.last().map_or(self.recording.job.shape.len(), |scope| scope.levels)
    }

    /// Stores the shape that a reduction ranges over, and returns its position in
    /// `Job::overs`.
    pub(super) fn keep_over(&mut self, over: Axes) -> usize {
        self.recording.job.overs.push(over);
        self.recording.job.overs.len() - 1
    }

    /// Starts recording a loop, branch or reduction, whose inputs are in scope. Returns the node
    /// that opens it.
    pub(super) fn open(&mut self, kind: RegionKind) -> Option<NodeId> {
        let (position, rank) = match &kind {
            RegionKind::Loop { .. } => (0, 1),
            RegionKind::Branch { .. } => (1, 0),
            RegionKind::Parallel(parallel) => (2, parallel.rank),
        };
        let RegionLimits { count, nesting } = REGION_LIMITS[position];
        let around = self.open_scopes.iter().filter(|scope| scope.kind == position).count();
        self.check_limit(nesting.0, around + 1, nesting.1)?;
        self.num_regions[position] += 1;
        self.check_limit(count.0, self.num_regions[position], count.1)?;

        let (level, end) = (self.level(), self.graph().end());
        let operation = self.graph().open(Region { level, end, kind, yields: Nodes::new() });
        let region = self.push(Scalar::BOOL, operation)?;
        self.num_scopes += 1;
        let scope = Scope { id: self.num_scopes, region, kind: position, levels: level + rank };
        self.open_scopes.push(scope);
        Some(region)
    }

    /// Fails unless `region` is the innermost open loop, branch or reduction or, for `None`, none
    /// is open. Only a panic that the closure has caught can leave another open.
    fn check_innermost(&mut self, region: Option<NodeId>) -> Option<()> {
        if self.open_scopes.last().map(|scope| scope.region) == region {
            return Some(());
        }
        let reason = "a loop, a branch or a parallel value was left by a panic";
        self.refuse(ExpressionProblem::Escaped, reason.into())
    }

    /// Ends the first side of a branch, which gives `yields`, and starts the second.
    pub(super) fn turn_to_other_side(&mut self, branch: NodeId, yields: Nodes) -> Option<()> {
        self.check_innermost(Some(branch))?;
        self.num_scopes += 1;
        self.open_scopes.last_mut()?.id = self.num_scopes;
        let end = self.graph().end();
        let region = self.graph().region_mut(branch);
        region.yields = yields;
        if let RegionKind::Branch { otherwise, .. } = &mut region.kind {
            *otherwise = end;
        }
        Some(())
    }

    /// Ends the loop, branch or reduction at `opening`, whose body produces `yields`. A loop stops
    /// early at the first iteration in which `stops_unless` is false.
    pub(super) fn close(
        &mut self,
        opening: NodeId,
        yields: Nodes,
        stops_unless: Option<NodeId>,
    ) -> Option<()> {
        self.check_innermost(Some(opening))?;
        self.open_scopes.pop();
        let end = self.graph().end();
        let region = self.recording.job.formula.graph.region_mut(opening);
        region.end = end;
        region.yields.extend(yields);
        if let RegionKind::Loop { go_on, .. } = &mut region.kind {
            *go_on = stops_unless;
        }
        // A chain of operations goes on through a region, into the results that use its opening.
        let deepest = region.outputs().map(|node| self.positions[node.index()].depth).max();
        let depth = &mut self.positions[opening.index()].depth;
        *depth = (*depth).max(deepest.unwrap_or(0));
        Some(())
    }

    /// Stores the nodes of the scalar pieces of one array or struct value, and returns the position
    /// of the first, for `kept_word`.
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

    /// The number of the extra input that holds the per-channel quantization scales of the array
    /// numbered `operand`. That input is added at its first use.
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
