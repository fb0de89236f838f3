//! Joining the accesses of neighbouring words into wide, aligned ones.
//!
//! A wide access holds only bytes of elements that the kernel reads or writes anyway. So it is
//! inside the view, whatever the view's shape.

use std::collections::BTreeMap;
use std::mem;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::expression::{Access, Atom, Expression, Id, Instruction, Memory, Type};
use super::statement::{Kernel, Statement};
use crate::compute::ir::operand::WIDEST_ACCESS;
use crate::compute::ir::scalar::Scalar;

pub(in crate::compute) fn widen(kernel: &mut Kernel) {
    let mut body = mem::take(&mut kernel.body);
    widen_body(kernel, &mut body);
    kernel.body = body;
}

/// Loads or stores of one type, whose addresses are one variable plus constants. Nothing between
/// them forbids doing all the loads at the first, or all the stores at the last.
struct Neighbours {
    scalar: Scalar,
    is_store: bool,
    /// The position of each statement in its body, and its access.
    members: Vec<(usize, Access)>,
}

fn widen_body(kernel: &mut Kernel, body: &mut Vec<Statement>) {
    body.iter_mut().flat_map(Statement::bodies_mut).for_each(|inner| widen_body(kernel, inner));
    let mut replacements: FxHashMap<usize, Vec<Statement>> = FxHashMap::default();
    for neighbours in find_neighbours(kernel, body) {
        for (bytes, members) in neighbours.wide_accesses() {
            let (first, last) = (members[0].0, members[members.len() - 1].0);
            let access =
                Access { offset: bytes.start, element: (bytes.start, bytes.end), ..members[0].1 };
            let wide = wide_type(neighbours.scalar, (bytes.end - bytes.start) as usize);
            let mut words: Vec<(usize, &Statement)> = members
                .iter()
                .map(|&(position, own)| ((own.offset - bytes.start) as usize, &body[position]))
                .collect();
            words.sort_by_key(|word| word.0);
            let (position, statements) = match neighbours.is_store {
                true => (last, store(kernel, (access, wide), neighbours.scalar, &words)),
                false => (first, load(kernel, (access, wide), neighbours.scalar, &words)),
            };
            replacements.extend(members.iter().map(|member| (member.0, Vec::new())));
            replacements.insert(position, statements);
        }
    }
    if !replacements.is_empty() {
        for (position, statement) in mem::take(body).into_iter().enumerate() {
            match replacements.remove(&position) {
                Some(statements) => body.extend(statements),
                None => body.push(statement),
            }
        }
    }
}

fn find_neighbours(kernel: &Kernel, body: &[Statement]) -> Vec<Neighbours> {
    let mut found: Vec<Neighbours> = Vec::new();
    // For each memory, whether it was last written or read, and the neighbours since that changed.
    type Open = (bool, FxHashMap<(Option<Id>, Scalar), usize>);
    let mut open: FxHashMap<Memory, Open> = FxHashMap::default();
    for (position, statement) in body.iter().enumerate() {
        let (access, of, is_store) = match (statement, statement.access()) {
            (&Statement::Let(id, _), Some(access)) => (access, kernel.type_of(Atom::Id(id)), false),
            (&Statement::Store(access, of, _), _) => (access, of, true),
            (Statement::Let(..) | Statement::Variable(..) | Statement::Set(..), _) => continue,
            _ => {
                open.clear();
                continue;
            }
        };
        let (was_store, groups) = open.entry(access.memory).or_default();
        if mem::replace(was_store, is_store) != is_store {
            groups.clear();
        }
        if of.lanes == 1 {
            let group = *groups.entry((access.base, of.scalar)).or_insert_with(|| {
                found.push(Neighbours { scalar: of.scalar, is_store, members: Vec::new() });
                found.len() - 1
            });
            found[group].members.push((position, access));
        }
    }
    found
}

/// Loads or stores that may be joined into one, each with its statement's position in the body.
type Members = Vec<(usize, Access)>;

impl Neighbours {
    /// The byte range of each wide, aligned access that can replace scalar ones, with the accesses
    /// that it replaces, in program order.
    fn wide_accesses(&self) -> Vec<(Range<i64>, Members)> {
        let (spans, word) = (self.spans(), self.scalar.size() as i64);
        let (origin, alignment) = self.alignment(&spans);
        let mut accesses: BTreeMap<(i64, i64), Vec<_>> = BTreeMap::new();
        for &(position, access) in &self.members {
            let span = &spans[spans.partition_point(|span| span.end <= access.offset)];
            let widths =
                [16, 8, 4, 2].into_iter().filter(|&width| width <= alignment && width > word);
            let mut wide = widths.map(|width| {
                let start = access.offset - (access.offset - origin).rem_euclid(width);
                (start, start + width)
            });
            if let Some(bytes) = wide.find(|bytes| span.start <= bytes.0 && bytes.1 <= span.end) {
                accesses.entry(bytes).or_default().push((position, access));
            }
        }
        let is_whole = |((start, end), members): &((i64, i64), Vec<_>)| {
            !self.is_store || members.len() as i64 * word == end - start
        };
        accesses.into_iter().filter(is_whole).map(|((start, end), all)| (start..end, all)).collect()
    }

    /// The byte ranges that a joined access may touch, in order: the whole elements that are loaded
    /// from, or exactly the bytes that are stored.
    fn spans(&self) -> Vec<Range<i64>> {
        let bytes = |(_, access): &(usize, Access)| match self.is_store {
            true => (access.offset, access.offset + self.scalar.size() as i64),
            false => access.element,
        };
        let mut pieces: Vec<_> = self.members.iter().map(bytes).collect();
        pieces.sort_unstable();
        let mut spans: Vec<Range<i64>> = Vec::new();
        for (start, end) in pieces {
            match spans.last_mut() {
                Some(last) if start <= last.end => last.end = last.end.max(end),
                _ => spans.push(start..end),
            }
        }
        spans
    }

    /// A byte offset from the accesses' common base whose address is known to be aligned, and that
    /// alignment. Only a few cases are told apart, as each gives another source to build.
    fn alignment(&self, spans: &[Range<i64>]) -> (i64, i64) {
        let longest = spans.iter().map(|span| span.end - span.start).max().unwrap_or(1);
        let ideal: i64 = 1 << longest.min(WIDEST_ACCESS as i64).ilog2();
        let mut cases = [ideal, ideal.min(4)]
            .into_iter()
            .flat_map(|alignment| [(0, alignment), (spans[0].start, alignment)]);
        let is_aligned = |&(offset, alignment): &(i64, i64)| {
            let mut accesses = self.members.iter().map(|member| Access { offset, ..member.1 });
            accesses.all(|access| access.is_aligned_to(alignment as usize))
        };
        cases.find(is_aligned).unwrap_or((0, 1))
    }
}

/// The type for one access to `bytes` of consecutive scalars of type `word`. Narrow scalars are
/// packed into integers of up to 32 bits, the size of a GPU's registers.
fn wide_type(word: Scalar, bytes: usize) -> Type {
    let scalar = if word.size() >= 4 { word } else { Scalar::unsigned(bytes.min(4)) };
    Type { scalar, lanes: bytes / scalar.size() }
}

/// Adds a statement that declares a new value.
fn define(kernel: &mut Kernel, body: &mut Vec<Statement>, of: Type, value: Expression) -> Atom {
    let id = kernel.declare(of, None);
    body.push(Statement::Let(id, value));
    Atom::Id(id)
}

/// The statements that replace the scalar loads `words`: one wide load, and then the extraction of
/// each scalar from its byte offset.
fn load(
    kernel: &mut Kernel,
    (access, wide): (Access, Type),
    scalar: Scalar,
    words: &[(usize, &Statement)],
) -> Vec<Statement> {
    let (mut body, size) = (Vec::new(), wide.scalar.size());
    let chunk = define(kernel, &mut body, wide, Expression::new(Instruction::Load(access), &[]));
    for words in words.chunk_by(|a, b| a.0 / size == b.0 / size) {
        let lane = Expression::new(Instruction::Lane(words[0].0 / size), &[chunk]);
        let holder = match wide.lanes {
            _ if scalar == wide.scalar => None,
            1 => Some(chunk),
            _ => Some(define(kernel, &mut body, wide.scalar.into(), lane.clone())),
        };
        for &(offset, statement) in words {
            let narrow = |word| Expression::new(Instruction::Extract(offset % size), &[word]);
            body.push(Statement::Let(statement.declares()[0], holder.map_or(lane.clone(), narrow)));
        }
    }
    body
}

/// The statements that replace the scalar stores `words`, which are in address order, by one wide
/// store.
fn store(
    kernel: &mut Kernel,
    (access, wide): (Access, Type),
    scalar: Scalar,
    words: &[(usize, &Statement)],
) -> Vec<Statement> {
    let value = |word: &(usize, &Statement)| match *word.1 {
        Statement::Store(_, _, value) => value,
        _ => unreachable!("the words are stores"),
    };
    let (mut body, mut lanes): (_, Vec<Atom>) = (Vec::new(), words.iter().map(value).collect());
    if scalar != wide.scalar {
        let joined = lanes.chunks(wide.scalar.size() / scalar.size()).map(|narrow| {
            let word = Expression::new(Instruction::Concatenate(scalar), narrow);
            define(kernel, &mut body, wide.scalar.into(), word)
        });
        lanes = joined.collect();
    }
    let value = match lanes[..] {
        [only] => only,
        _ => define(kernel, &mut body, wide, Expression::new(Instruction::Vector, &lanes)),
    };
    body.push(Statement::Store(access, wide, value));
    body
}
