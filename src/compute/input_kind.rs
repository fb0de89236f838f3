//! How a kind with `input:` gives its parts to a call of `compute`.
//!
//! Nothing here is trusted. A kind can only lend handles that outlive the call, and gets back the
//! same [`Input`] that a part given alone would.

use super::expr::input::Input;
use crate::element::Element;
use crate::object::Handle;
use crate::object::parts::Repeated;

/// A [kind whose spec has `input:`](crate::cl_object#kinds-as-inputs), or a [`List`](crate::List).
///
/// It is for code that is generic over such kinds: for any `K: InputKind`, `&K` is an input of
/// every call, whose closure gets a `K::Input`. Only `cl_object!` implements it.
pub trait InputKind {
    /// What a closure gets for the kind: the struct that `input:` names.
    type Input;

    /// Adds each part to a call's inputs, and gives what the call's closure sees.
    #[doc(hidden)]
    fn bind<'a>(kind: &'a Self, call: &mut impl InputBinder<'a>) -> Self::Input;
}

/// A call of `compute` that is collecting its inputs, which are borrowed for `'a`.
pub trait InputBinder<'a> {
    /// Adds one array.
    fn array<T: Element, const N: usize>(&mut self, handle: Handle<'a, T, N>) -> Input<T, N>;

    /// Adds each array of a repeated part.
    fn repeated<T: Element, const N: usize>(
        &mut self,
        part: &'a Repeated<T, N>,
    ) -> Vec<Input<T, N>> {
        part.all::<Handle<'a, T, N>>().into_iter().map(|handle| self.array(handle)).collect()
    }
}
