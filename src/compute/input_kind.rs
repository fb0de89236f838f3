//! How a kind with `input:` gives its parts to a call of `compute`.
//!
//! Nothing here is trusted. A kind can only lend handles that outlive the call, and gets back the
//! same [`Input`] that a part given alone would.

use std::fmt::Debug;

use super::expr::input::Input;
use crate::element::Element;
use crate::object::Handle;
use crate::object::parts::Repeated;

/// A [kind whose spec has `input:`](crate::cl_object#kinds-as-inputs), or a [`List`](crate::List).
///
/// It is for code that is generic over such kinds: for any `K: InputKind`, `&K` is an input of
/// every call, whose closure gets a `K::Input`. Only `cl_object!` implements it.
pub trait InputKind {
    /// What a `compute` closure gets in place of the object: the struct that `input:` names in the
    /// object's `cl_object!` declaration.
    type Input: Clone + Debug;

    /// Adds each array of the object `kind` to the inputs of `call`, and returns what the call's
    /// closure sees of them.
    #[doc(hidden)]
    fn bind<'a>(kind: &'a Self, call: &mut impl InputBinder<'a>) -> Self::Input;
}

/// A call of `compute` that is collecting its inputs, which are borrowed for `'a`.
pub trait InputBinder<'a> {
    /// Adds one array to the call's inputs, and returns what the closure reads it through.
    fn array<T: Element, const N: usize>(&mut self, handle: Handle<'a, T, N>) -> Input<T, N>;

    /// Adds each array of `part`, an object's list of arrays, to the call's inputs, and returns
    /// what the closure reads them through.
    fn repeated<T: Element, const N: usize>(
        &mut self,
        part: &'a Repeated<T, N>,
    ) -> Vec<Input<T, N>> {
        part.all::<Handle<'a, T, N>>().into_iter().map(|handle| self.array(handle)).collect()
    }
}
