//! Taking arrays and structs apart and putting them together.
//!
//! Their values are lists of words, so a part is whole words, or bits of one.

use std::ptr;

use disqualified::ShortName;

use super::number::Arithmetic;
use super::operators::IntoExpr;
use super::value::{Expr, Index, WordList};
use crate::compute::ir::operation::{Binary, NodeId, Operation, Unary};
use crate::compute::ir::place::Site;
use crate::compute::ir::scalar::{Scalar, Words, bits_below};
use crate::compute::recorder::Recorder;
use crate::element::Element;
use crate::error::problem::ExpressionProblem;

impl<T: Element, const C: usize> Expr<[T; C]> {
    /// The array's channels, as an expression each. An array of expressions converts back with
    /// `.into()`.
    ///
    /// ```
    /// use cltensor::{Tensor, compute};
    ///
    /// let mut pixels = Tensor::from_slice([1], &[[1u8, 2, 3]])?;
    /// compute::update(&mut pixels, (), |pixel, _, ()| {
    ///     let [r, g, b] = pixel.channels();
    ///     [b, g, r].into()
    /// })?;
    /// assert_eq!(pixels.to_vec()?, [[3, 2, 1]]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn channels(self) -> [Expr<T>; C] {
        std::array::from_fn(|channel| self.part(channel * size_of::<T>()))
    }

    /// The array of what `f` makes of each channel, as `map` of a Rust array gives.
    ///
    /// ```
    /// use cltensor::{Tensor, compute};
    ///
    /// let bytes = Tensor::from_slice([1], &[[0u8, 51, 255]])?;
    /// let floats = compute::tensor([1], &bytes, |i, bytes| {
    ///     bytes.at(i).map(|channel| (channel.cast::<f32>() - 51.0) * 0.5)
    /// })?;
    /// assert_eq!(floats.to_vec()?, [[-25.5, 0.0, 102.0]]);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn map<U: Element>(self, f: impl FnMut(Expr<T>) -> Expr<U>) -> Expr<[U; C]> {
        self.channels().map(f).into()
    }

    /// The array's item at `index`. The call fails unless it can show, before the kernel runs, that
    /// `index` is always in `0..C`.
    ///
    /// The kernel selects among all `C` items. To index a long array, `cast` the view to its
    /// numbers instead.
    pub fn channel(self, index: impl IntoExpr<i64>) -> Expr<T> {
        let index: Index = index.into();
        let index = Index::from_operation(|recorder| {
            Some(Operation::Channel { index: index.node(recorder)?, count: C as u32 })
        });
        choose(index, 0, &self.channels())
    }
}

/// The one of `choices`, numbered from `first`, that `index` names.
fn choose<T: Element>(index: Index, first: usize, choices: &[Expr<T>]) -> Expr<T> {
    match choices {
        [] => T::zeroed().into(),
        [only] => *only,
        _ => {
            let (low, high) = choices.split_at(choices.len() / 2);
            let middle = first + low.len();
            index.lt(middle).select(choose(index, first, low), choose(index, middle, high))
        }
    }
}

impl<T: Element, const C: usize> From<[Expr<T>; C]> for Expr<[T; C]> {
    fn from(channels: [Expr<T>; C]) -> Self {
        Self::from_channels(&channels)
    }
}

impl<T: Arithmetic> Expr<T> {
    /// An operation on two numbers, or on each channel of two arrays of them.
    #[inline]
    #[track_caller]
    pub(super) fn channel_by_channel(self, operation: Binary, other: Self) -> Self {
        let site = Some(Site::of_caller());
        if Scalar::of::<T>().is_some() {
            return self.checked(operation, other, site);
        }
        let offsets = (0..size_of::<T>()).step_by(size_of::<T::Channel>());
        let channel =
            |offset| self.part::<T::Channel>(offset).checked(operation, other.part(offset), site);
        Self::from_channels(&offsets.map(channel).collect::<Vec<Expr<T::Channel>>>())
    }
}

impl<T: Element> Expr<T> {
    /// The array expression whose items are `channels`.
    fn from_channels<C: Element>(channels: &[Expr<C>]) -> Self {
        Self::from_words(|recorder| {
            let (word, own) = (Words::of::<T>().scalar, Words::of::<C>().scalar);
            let mut words = WordList::new();
            for channel in channels {
                for part in channel.words(recorder)? {
                    for piece in pieces(0, own.size(), word.size()) {
                        let bits = shift(recorder, Binary::Shr, part, piece.in_part)?;
                        words.push(convert(recorder, Unary::Cast, bits, word)?);
                    }
                }
            }
            Some(words)
        })
    }

    /// The field that `find` picks, at any depth. `find` runs on the host, to show where it is.
    ///
    /// ```
    /// use cltensor::{Element, Tensor, compute};
    ///
    /// #[derive(Clone, Copy, Element)]
    /// #[repr(C)]
    /// struct Body { position: f32, speed: f32 }
    ///
    /// let mut bodies = Tensor::from_slice([1], &[Body { position: 1.0, speed: 4.0 }])?;
    /// compute::update(&mut bodies, (), |body, _, ()| {
    ///     let moved = body.field(|b| &b.position) + 0.5 * body.field(|b| &b.speed);
    ///     body.with(|b| &b.position, moved)
    /// })?;
    /// assert_eq!(bodies.to_vec()?[0].position, 3.0);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn field<F: Element>(self, find: impl Fn(&T) -> &F) -> Expr<F> {
        match offset_of(find) {
            Some(offset) => self.part(offset),
            None => Expr::from_words(refuse_field::<T, F>),
        }
    }

    /// A copy in which the field that `find` picks is `value`. See [`field`](Self::field).
    pub fn with<F: Element>(self, find: impl Fn(&T) -> &F, value: impl IntoExpr<F>) -> Self {
        let Some(offset) = offset_of(find) else { return Self::from_words(refuse_field::<T, F>) };
        let (value, word_size): (Expr<F>, _) = (value.into(), Words::of::<T>().scalar.size());
        Self::from_words(|recorder| {
            let mut words = self.words(recorder)?;
            for (start, new) in Words::of::<F>().offsets().zip(value.words(recorder)?) {
                for piece in pieces(offset + start, Words::of::<F>().scalar.size(), word_size) {
                    let word = &mut words[piece.word];
                    *word = move_bits(
                        recorder,
                        (new, piece.in_part),
                        (*word, piece.in_word),
                        piece.size,
                    )?;
                }
            }
            Some(words)
        })
    }

    /// The `F` that is `offset` bytes into this value. The offset must be inside it, and aligned.
    fn part<F: Element>(&self, offset: usize) -> Expr<F> {
        let (own, wanted) = (Words::of::<T>().scalar, Words::of::<F>().scalar);
        Expr::from_words(|recorder| {
            let extract = |start| {
                let mut part = None;
                for piece in pieces(offset + start, wanted.size(), own.size()) {
                    let word = self.word(recorder, piece.word)?;
                    let bits = shift(recorder, Binary::Shr, word, piece.in_word)?;
                    let bits =
                        convert(recorder, Unary::Cast, bits, Scalar::unsigned(wanted.size()))?;
                    let bits = shift(recorder, Binary::Shl, bits, piece.in_part)?;
                    part =
                        Some(part.map_or(Some(bits), |part| {
                            combine(recorder, Binary::Or, part, bits)
                        })?);
                }
                convert(recorder, Unary::Reinterpret, part?, wanted)
            };
            Words::of::<F>().offsets().map(extract).collect()
        })
    }
}

/// The offset of the field that `find` picks. `None` unless it picks the same place in two
/// different values, and that place is inside `T` and aligned.
fn offset_of<T: Element, F: Element>(find: impl Fn(&T) -> &F) -> Option<usize> {
    let [offset, other] = [0, u8::MAX].map(|byte| {
        let mut value = T::zeroed();
        bytemuck::bytes_of_mut(&mut value).fill(byte);
        ptr::from_ref(find(&value)).addr().wrapping_sub(ptr::from_ref(&value).addr())
    });
    let is_inside = offset.checked_add(size_of::<F>()).is_some_and(|end| end <= size_of::<T>());
    let is_aligned = align_of::<F>() <= align_of::<T>() && offset.is_multiple_of(align_of::<F>());
    (offset == other && is_inside && is_aligned).then_some(offset)
}

fn refuse_field<T, F>(recorder: &mut Recorder) -> Option<WordList> {
    let reason = format!(
        "the closure of `field` or `with` must pick the same `{}` inside every `{}`, as `|p| &p.x` \
         does, and no more aligned than the whole",
        ShortName::of::<F>(),
        ShortName::of::<T>()
    );
    recorder.refuse(ExpressionProblem::Field, reason)
}

/// Where a field overlaps one of the equal-sized scalars that its struct or array is held in.
struct Piece {
    word: usize,
    size: usize,
    /// How many bits lie below this piece in the scalar of the whole struct or array that holds it.
    in_word: usize,
    /// How many bits lie below this piece in the field's own scalar.
    in_part: usize,
}

/// Cuts a field of `part_size` bytes at `offset` where it crosses from one scalar of `word_size`
/// bytes to the next. There is one piece, except where a 64-bit number is aligned to only 32 bits.
fn pieces(offset: usize, part_size: usize, word_size: usize) -> impl Iterator<Item = Piece> {
    let size = part_size.min(word_size);
    (0..part_size).step_by(size).map(move |start| Piece {
        word: (offset + start) / word_size,
        size,
        in_word: bits_below((offset + start) % word_size, size, word_size),
        in_part: bits_below(start, size, part_size),
    })
}

/// Records an expression for `target` with `size` of its bytes replaced by bytes of `source`.
/// `from` and `to` are the bit positions of the bytes in each.
fn move_bits(
    recorder: &mut Recorder,
    (source, from): (NodeId, usize),
    (target, to): (NodeId, usize),
    size: usize,
) -> Option<NodeId> {
    let scalar = recorder.scalar_of(target);
    let word = Scalar::unsigned(scalar.size());
    let bits = shift(recorder, Binary::Shr, source, from)?;
    let mut bits = convert(recorder, Unary::Cast, bits, word)?;
    if size < word.size() {
        let others = recorder.integer(word, !(((1 << (8 * size)) - 1) << to))?;
        let old = convert(recorder, Unary::Reinterpret, target, word)?;
        let kept = combine(recorder, Binary::And, old, others)?;
        let moved = shift(recorder, Binary::Shl, bits, to)?;
        bits = combine(recorder, Binary::Or, kept, moved)?;
    }
    convert(recorder, Unary::Reinterpret, bits, scalar)
}

/// Records a shift of `node`'s bits, as an unsigned integer, by `count` in the direction `way`.
fn shift(recorder: &mut Recorder, way: Binary, node: NodeId, count: usize) -> Option<NodeId> {
    let word = Scalar::unsigned(recorder.scalar_of(node).size());
    let bits = convert(recorder, Unary::Reinterpret, node, word)?;
    if count == 0 {
        return Some(bits);
    }
    let count = recorder.integer(word, count as u64)?;
    combine(recorder, way, bits, count)
}

fn combine(recorder: &mut Recorder, operation: Binary, a: NodeId, b: NodeId) -> Option<NodeId> {
    recorder.push(recorder.scalar_of(a), Operation::Binary(operation, a, b))
}

fn convert(recorder: &mut Recorder, how: Unary, node: NodeId, to: Scalar) -> Option<NodeId> {
    if recorder.scalar_of(node) == to {
        Some(node)
    } else {
        recorder.push(to, Operation::Unary(how, node))
    }
}
