//! Several values that enter or leave a region together.

use bytemuck::NoUninit;

use super::value::{Expr, WordList};
use crate::compute::ir::operation::{NodeId, Operation};
use crate::compute::ir::scalar::Words;
use crate::compute::recorder::Recorder;

/// What [`fold`](crate::compute::fold) carries from one step to the next: an [`Expr`], or a tuple
/// or an array of states.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the state of a loop",
    label = "expected an `Expr`, or a tuple or an array of them",
    note = "a plain number becomes one with `compute::constant`"
)]
pub trait State: sealed::State {}

#[diagnostic::do_not_recommend]
impl<S: sealed::State> State for S {}

pub(super) fn words_of(state: &impl State, recorder: &mut Recorder) -> Option<WordList> {
    let mut words = WordList::new();
    state.list_words(recorder, &mut words).map(|()| words)
}

/// The expressions for the state of the loop `region` at the start of a step. `region` is `None`
/// only if recording the user's closure has already failed.
pub(super) fn carried_by<S: State>(region: Option<NodeId>) -> S {
    let mut slots = 0..;
    S::from_operations(&mut || Some(Operation::Carried { region: region?, slot: slots.next()? }))
}

/// The expressions for the results of `region`, a loop, branch or reduction that has been recorded.
/// `region` is `None` only if recording the user's closure has already failed.
pub(super) fn results_of<S: State>(region: Option<NodeId>) -> S {
    let mut slots = 0..;
    S::from_operations(&mut || Some(Operation::Result { region: region?, slot: slots.next()? }))
}

// Nothing outside can name the trait, so its methods are as private as their types.
#[allow(private_interfaces)]
mod sealed {
    use super::*;

    pub trait State {
        fn list_words(&self, recorder: &mut Recorder, words: &mut WordList) -> Option<()>;

        /// Builds a loop's state or results, recording the operation that `next` gives for each of
        /// its scalars in turn.
        fn from_operations(next: &mut dyn FnMut() -> Option<Operation>) -> Self;
    }

    impl<T: NoUninit> State for Expr<T> {
        fn list_words(&self, recorder: &mut Recorder, words: &mut WordList) -> Option<()> {
            self.words(recorder).map(|own| words.extend(own))
        }

        fn from_operations(next: &mut dyn FnMut() -> Option<Operation>) -> Self {
            let Words { scalar, count } = Words::of::<T>();
            Self::from_words(|recorder| {
                (0..count).map(|_| recorder.push(scalar, next()?)).collect()
            })
        }
    }

    impl<S: State, const C: usize> State for [S; C] {
        fn list_words(&self, recorder: &mut Recorder, words: &mut WordList) -> Option<()> {
            self.iter().try_for_each(|each| each.list_words(recorder, words))
        }

        fn from_operations(next: &mut dyn FnMut() -> Option<Operation>) -> Self {
            std::array::from_fn(|_| S::from_operations(next))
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

                fn from_operations(next: &mut dyn FnMut() -> Option<Operation>) -> Self {
                    ($($each::from_operations(next),)*)
                }
            }
        }};
    }

    tuples!(A B C D E F G H I J K L);
}
