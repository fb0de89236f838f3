//! `Expr` itself, and its passage to and from the recording.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::NoUninit;
use disqualified::ShortName;
use smallvec::SmallVec;

use crate::compute::ir::operation::{Binary, Level, NodeId, Operation, Unary};
use crate::compute::ir::place::Site;
use crate::compute::ir::scalar::{Scalar, Words};
use crate::compute::record::with_recorder;
use crate::compute::recorder::{Recorder, RecordingId};
use crate::element::Element;

/// A value of `T` that the device will compute: a number, a `bool`, or any other element.
///
/// It has Rust's operators and method names, and Rust's results. A plain value converts into one
/// with `.into()`. Any other belongs to the closure or the loop that made it, and a call that uses
/// it elsewhere returns an error.
///
/// ```
/// use cltensor::compute::{self, Expr};
/// use cltensor::Tensor;
///
/// fn leaky_relu(x: Expr<f32>) -> Expr<f32> {
///     x.lt(0.0).select(0.25 * x, x)
/// }
///
/// let mut values = Tensor::from_slice([2], &[-2.0f32, 3.0])?;
/// compute::update(&mut values, (), |x, _, ()| leaky_relu(x))?;
/// assert_eq!(values.to_vec()?, [-0.5, 3.0]);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use = "an expression does nothing unless the closure's result uses it"]
pub struct Expr<T> {
    source: Source<T>,
    of_one_thread: PhantomData<*const ()>,
}

/// A position along an axis. It converts from `i64`, `i32` and `usize`.
pub type Index = Expr<i64>;

#[derive(Clone, Copy)]
enum Source<T> {
    Plain(T),
    Recorded(Recorded),
}

/// A value in a closure's recorded graph. It fits two registers, in which operators pass it.
#[derive(Clone, Copy)]
struct Recorded {
    recording: RecordingId,
    /// For a single scalar, its node. For an array or a struct, where the recorder's list of the
    /// scalars' nodes starts.
    position: u32,
}

impl Recorded {
    /// The value at the position that `add` records. Outside a `compute` closure, or after recording
    /// has failed, it is a value that no graph has.
    #[inline]
    fn new(add: impl FnOnce(&mut Recorder) -> Option<u32>) -> Self {
        with_recorder(|recorder| Some(Self { position: add(recorder)?, recording: recorder.id() }))
            .unwrap_or(Self { recording: RecordingId::NONE, position: 0 })
    }

    /// The node of a single scalar.
    #[inline]
    fn node(self, recorder: &mut Recorder) -> Option<NodeId> {
        recorder.check_owns(self.recording)?;
        recorder.in_scope(NodeId(self.position))
    }

    /// Records an operation on two scalars, whose result has the type `scalar`. It is not generic,
    /// so that each operator in a user's closure compiles to one short call.
    fn binary(self, other: Self, operation: Binary, scalar: Scalar, check: Check) -> Self {
        Self::new(|recorder| {
            let (left, right) = (self.node(recorder)?, other.node(recorder)?);
            let node = recorder.push(scalar, Operation::Binary(operation, left, right))?;
            if let Check::Overflow(site) = check {
                recorder.check_overflow(node, site);
            }
            Some(node.0)
        })
    }
}

/// What a debug build of Rust would test an operation for.
#[derive(Clone, Copy)]
enum Check {
    Nothing,
    /// The operation is tested for overflow. The `Site` is where the user wrote it, if they did.
    Overflow(Option<Site>),
}

pub(in crate::compute) type WordList = SmallVec<[NodeId; 4]>;

impl<T: NoUninit> Expr<T> {
    #[inline]
    fn new(source: Source<T>) -> Self {
        Self { source, of_one_thread: PhantomData }
    }

    /// Builds an expression from the graph nodes that `add` records: one for each of the scalar
    /// pieces that `Words::of::<T>()` splits a `T` into.
    #[inline]
    pub(in crate::compute) fn from_words(
        add: impl FnOnce(&mut Recorder) -> Option<WordList>,
    ) -> Self {
        Self::new(Source::Recorded(Recorded::new(|recorder| match *add(recorder)? {
            [only] => Some(only.0),
            ref words => recorder.keep_words(words),
        })))
    }

    /// Like [`from_words`](Self::from_words), where `add` records the piece with the given number.
    #[inline]
    pub(in crate::compute) fn from_each_word(
        mut add: impl FnMut(&mut Recorder, usize) -> Option<NodeId>,
    ) -> Self {
        match Words::of::<T>().count {
            1 => Self::from_node(|recorder| add(recorder, 0)),
            count => {
                Self::from_words(|recorder| (0..count).map(|word| add(recorder, word)).collect())
            }
        }
    }

    /// Records the operation that `describe` gives, as an expression. `T` must be a single scalar.
    #[inline]
    pub(in crate::compute) fn from_operation(
        describe: impl FnOnce(&mut Recorder) -> Option<Operation>,
    ) -> Self {
        Self::from_node(|recorder| {
            let operation = describe(recorder)?;
            recorder.push(Words::of::<T>().scalar, operation)
        })
    }

    /// Wraps the graph node that `add` records as an expression. `T` must be a single scalar.
    #[inline]
    pub(in crate::compute) fn from_node(add: impl FnOnce(&mut Recorder) -> Option<NodeId>) -> Self {
        Self::new(Source::Recorded(Recorded::new(|recorder| Some(add(recorder)?.0))))
    }

    /// This single scalar as a value of the graph. A plain number is recorded first.
    #[inline]
    fn recorded(self) -> Recorded {
        match self.source {
            Source::Plain(value) => Self::captured(value),
            Source::Recorded(recorded) => recorded,
        }
    }

    #[inline(never)]
    fn captured(value: T) -> Recorded {
        Recorded::new(|recorder| Some(Self::capture(&value, recorder, 0)?.0))
    }

    /// The graph node for piece number `word` of this value, which is held as one or more scalars.
    #[inline]
    pub(in crate::compute) fn word(&self, recorder: &mut Recorder, word: usize) -> Option<NodeId> {
        match self.source {
            Source::Plain(ref value) => Self::capture(value, recorder, word),
            Source::Recorded(recorded) if Words::of::<T>().count == 1 => recorded.node(recorder),
            Source::Recorded(Recorded { recording, position }) => {
                recorder.check_owns(recording)?;
                recorder.in_scope(recorder.kept_word(position as usize + word))
            }
        }
    }

    /// Records piece number `word` of a plain value.
    #[inline(never)]
    fn capture(value: &T, recorder: &mut Recorder, word: usize) -> Option<NodeId> {
        let scalar = Words::of::<T>().scalar;
        let bytes = &bytemuck::bytes_of(value)[word * scalar.size()..][..scalar.size()];
        // Only an integer's value can help the proof or the compiler.
        if Scalar::of::<T>().is_some_and(|scalar| !scalar.is_float()) {
            recorder.integer(scalar, scalar.bits_of(bytes))
        } else {
            recorder.argument(scalar, scalar.bits_of(bytes))
        }
    }

    pub(in crate::compute) fn words(&self, recorder: &mut Recorder) -> Option<WordList> {
        (0..Words::of::<T>().count).map(|word| self.word(recorder, word)).collect()
    }

    /// The graph node of this value, which must be a single scalar.
    #[inline]
    pub(in crate::compute) fn node(self, recorder: &mut Recorder) -> Option<NodeId> {
        self.word(recorder, 0)
    }

    #[inline]
    pub(in crate::compute) fn unary<U: NoUninit>(self, operation: Unary) -> Expr<U> {
        Expr::from_operation(|recorder| Some(Operation::Unary(operation, self.node(recorder)?)))
    }

    #[inline]
    pub(in crate::compute) fn binary<U: NoUninit>(self, operation: Binary, other: Self) -> Expr<U> {
        self.combine(operation, other, Check::Nothing)
    }

    #[inline]
    fn combine<U: NoUninit>(self, operation: Binary, other: Self, check: Check) -> Expr<U> {
        let (left, right, scalar) = (self.recorded(), other.recorded(), Words::of::<U>().scalar);
        Expr::new(Source::Recorded(left.binary(right, operation, scalar, check)))
    }

    /// Like [`binary`](Self::binary), for an operation that a debug build of Rust tests for
    /// overflow. `site` is where the user wrote it.
    #[inline]
    pub(in crate::compute) fn checked(
        self,
        operation: Binary,
        other: Self,
        site: Option<Site>,
    ) -> Self {
        self.combine(operation, other, Check::Overflow(site))
    }

    /// Like [`from_operation`](Self::from_operation), for an operation that may overflow.
    #[inline]
    pub(in crate::compute) fn from_checked_operation(
        site: Option<Site>,
        describe: impl FnOnce(&mut Recorder) -> Option<Operation>,
    ) -> Self {
        Self::from_node(|recorder| {
            let operation = describe(recorder)?;
            let node = recorder.push(Words::of::<T>().scalar, operation)?;
            recorder.check_overflow(node, site);
            Some(node)
        })
    }
}

/// A plain value as an expression of that very type. `Expr::from(1i32)` could also be an [`Index`].
///
/// ```
/// use cltensor::compute::{self, constant, fold};
///
/// let factorials = compute::tensor([4], (), |[n], ()| {
///     fold(1, n + 1, constant(1i32), |product, k| product * k.cast::<i32>())
/// })?;
/// assert_eq!(factorials.to_vec()?, [1, 1, 2, 6]);
/// # Ok::<(), cltensor::Error>(())
/// ```
pub fn constant<T: Element>(value: T) -> Expr<T> {
    value.into()
}

/// Expressions for `N` consecutive index variables, from nesting level `first` on. The output's
/// axes have the first levels, and each loop or reduction adds its own.
#[inline]
pub(in crate::compute) fn coordinates<const N: usize>(first: Level) -> [Index; N] {
    std::array::from_fn(|axis| {
        Index::from_operation(|_| Some(Operation::Coordinate((first + axis) as u32)))
    })
}

impl<T: Element> From<T> for Expr<T> {
    #[inline]
    fn from(value: T) -> Self {
        Self::new(Source::Plain(value))
    }
}

impl From<bool> for Expr<bool> {
    fn from(value: bool) -> Self {
        Self::new(Source::Plain(value))
    }
}

impl From<i32> for Index {
    #[inline]
    fn from(value: i32) -> Self {
        i64::from(value).into()
    }
}

/// Converts the number as `as i64` does.
impl From<usize> for Index {
    #[inline]
    fn from(value: usize) -> Self {
        (value as i64).into()
    }
}

/// Shows only the type, as the value exists only on the device.
impl<T> fmt::Debug for Expr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Expr<{}>", ShortName::of::<T>())
    }
}

static_assertions::assert_not_impl_any!(Index: Send, Sync);
