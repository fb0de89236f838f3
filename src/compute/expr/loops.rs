//! Counted loops on the device.

use bytemuck::NoUninit;

use super::number::Number;
use super::operators::IntoExpr;
use super::value::{Expr, Index, WordList};
use crate::compute::ir::graph::{NodeId, Operation};
use crate::compute::ir::scalar::Words;
use crate::compute::record::{Recorder, with_recorder};

/// What [`fold`] carries from one step to the next: an [`Expr`], or a tuple or an array of states.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the state of a loop",
    label = "expected an `Expr`, or a tuple or an array of them",
    note = "a plain number becomes one with `Expr::from`"
)]
pub trait State: sealed::State {}

#[diagnostic::do_not_recommend]
impl<S: sealed::State> State for S {}

/// Runs `step` on the device for each `k` in `start..end`, and gives the last state.
///
/// The closure itself runs once. The bounds may differ from one element to the next, and may be
/// read from data.
///
/// ```
/// use cltensor::compute::{self, Expr, fold};
/// use cltensor::Tensor;
///
/// let fibonacci = compute::tensor([6], (), |[n], ()| {
///     fold(0, n, (Expr::from(0u32), Expr::from(1u32)), |(a, b), _| (b, a + b)).0
/// })?;
/// assert_eq!(fibonacci.to_vec()?, [0, 1, 1, 2, 3, 5]);
/// # Ok::<(), cltensor::Error>(())
/// ```
pub fn fold<S: State>(
    start: impl IntoExpr<i64>,
    end: impl IntoExpr<i64>,
    init: S,
    step: impl FnOnce(S, Index) -> S,
) -> S {
    let (start, end): (Index, Index) = (start.into(), end.into());
    let opened = with_recorder(|recorder| {
        let (start, end) = (start.node(recorder)?, end.node(recorder)?);
        let mut variables = words_of(&init, recorder)?;
        for word in &mut variables {
            *word = recorder.push(recorder.scalar_of(*word), Operation::Variable(*word))?;
        }
        Some((recorder.open_loop(start, end)?, variables))
    });
    let (counter, variables) = opened.unzip();
    let variables = variables.unwrap_or_default();
    let current = || S::get(&mut variables.iter().copied());

    let next = step(current(), Index::from_node(|_| counter));
    with_recorder(|recorder| {
        for (&variable, value) in variables.iter().zip(words_of(&next, recorder)?) {
            recorder.push(recorder.scalar_of(value), Operation::Set { variable, value })?;
        }
        recorder.close_loop(counter?)
    });
    current()
}

/// Adds up `term(k)` on the device for each `k` in `0..count`, in order.
///
/// One work-item does the whole loop. For few long sums, [`reduce`](crate::compute::reduce) is
/// faster and more accurate.
pub fn sum_over<T: Number>(
    count: impl IntoExpr<i64>,
    term: impl FnOnce(Index) -> Expr<T>,
) -> Expr<T> {
    fold(0, count, Expr::whole(0), |sum, k| sum + term(k))
}

fn words_of(state: &impl State, recorder: &mut Recorder) -> Option<WordList> {
    let mut words = WordList::new();
    state.list_words(recorder, &mut words).map(|()| words)
}

// Nothing outside can name the trait, so its methods are as private as their types.
#[allow(private_interfaces)]
mod sealed {
    use super::*;

    pub trait State {
        fn list_words(&self, recorder: &mut Recorder, words: &mut WordList) -> Option<()>;

        /// The state that the next of `variables` hold now.
        fn get(variables: &mut dyn Iterator<Item = NodeId>) -> Self;
    }

    impl<T: NoUninit> State for Expr<T> {
        fn list_words(&self, recorder: &mut Recorder, words: &mut WordList) -> Option<()> {
            self.words(recorder).map(|own| words.extend(own))
        }

        fn get(variables: &mut dyn Iterator<Item = NodeId>) -> Self {
            let Words { scalar, count } = Words::of::<T>();
            Self::from_words(|recorder| {
                (0..count)
                    .map(|_| recorder.push(scalar, Operation::Get(variables.next()?)))
                    .collect()
            })
        }
    }

    impl<S: State, const C: usize> State for [S; C] {
        fn list_words(&self, recorder: &mut Recorder, words: &mut WordList) -> Option<()> {
            self.iter().try_for_each(|each| each.list_words(recorder, words))
        }

        fn get(variables: &mut dyn Iterator<Item = NodeId>) -> Self {
            std::array::from_fn(|_| S::get(variables))
        }
    }

    macro_rules! tuples {
        () => {};
        ($first:ident $($rest:ident)*) => {
            tuples!(@one $first $($rest)*);
            tuples!($($rest)*);
        };
        (@one $($each:ident)*) => {paste::paste! {
            impl<$($each: State),*> State for ($($each,)*) {
                fn list_words(&self, recorder: &mut Recorder, words: &mut WordList) -> Option<()> {
                    let ($([<$each:lower>],)*) = self;
                    $([<$each:lower>].list_words(recorder, words)?;)*
                    Some(())
                }

                fn get(variables: &mut dyn Iterator<Item = NodeId>) -> Self {
                    ($($each::get(variables),)*)
                }
            }
        }};
    }

    tuples!(A B C D E F G H I J K L);
}
