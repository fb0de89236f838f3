//! Views whose named parent is itself a view.
//!
//! Such a child holds its own copy of the parent, so that it borrows only the owner.

use std::any::TypeId;
use std::marker::PhantomData;

use super::window::{ParentHolds, Place, Window};
use super::{ClObject, ClObjectMut, Handle, HandleMut};
use crate::element::Element;
use crate::error::Result;

/// The shared type of a view.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the shared type of a view",
    label = "name a view as its spec does, as in `parent: Layer<'_>`"
)]
pub trait SharedView {
    /// `XMut`.
    type Exclusive;
    /// A [`Window`].
    type Window;

    /// What it wraps.
    fn window(view: &Self) -> &Self::Window;
}

/// What a child can take for its parent, the view `V`: the view, or a reference to it. A shared child
/// also takes a reference to the exclusive type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be lent as the parent `{V}`",
    label = "expected that view, or a reference to it",
    note = "a child that writes needs `&mut` of the parent's exclusive type"
)]
pub trait IntoParent<V> {
    /// The view, for as long as `self` borrows.
    fn into_parent(self) -> V;
}

impl<V> IntoParent<V> for V {
    fn into_parent(self) -> V {
        self
    }
}

impl<V: SharedView + Clone> IntoParent<V> for &V {
    fn into_parent(self) -> V {
        self.clone()
    }
}

/// Compiles only if the child's element `T` is the parent's.
pub fn shape_of_parent<T, U: Element + ParentHolds<T>, const P: usize>(
    parent: &Window<'_, U, P>,
) -> [usize; P] {
    parent.handle().shape()
}

/// As a bound, this would turn one wrong element into an error for each method.
/// [`shape_of_parent`] reports it once, so only hand-written code gets here with two types.
fn assert_same_element<T: Element, U: Element>() {
    assert!(TypeId::of::<T>() == TypeId::of::<U>(), "a child's element is its parent's");
}

impl<'p, U: Element, const P: usize> Window<'p, U, P> {
    /// A window of this window.
    pub fn nested<T: Element, const N: usize>(&self, place: Place<N>) -> Result<Window<'p, T, N>> {
        assert_same_element::<T, U>();
        Window::within(&self.handle().view, place)
    }
}

/// An exclusive view that holds its parent, the exclusive view `V`, and cuts the window anew for
/// each operation.
pub struct NestedMut<V, T, const N: usize> {
    parent: V,
    place: Place<N>,
    element: PhantomData<T>,
}

const STEADY: &str = "a parent changed shape under its child";

impl<V, T: Element, const N: usize> NestedMut<V, T, N> {
    /// A window of `parent`.
    pub fn new<const P: usize>(parent: V, place: Place<N>) -> Result<Self>
    where
        V: ClObject<P>,
    {
        Window::<T, N>::within(&parent.handle().view, place)?;
        Ok(Self { parent, place, element: PhantomData })
    }

    /// The same window, to read.
    pub fn as_window<const P: usize>(&self) -> Window<'_, T, N>
    where
        V: ClObject<P>,
    {
        assert_same_element::<T, V::Element>();
        Window::within(&self.parent.handle().view, self.place).expect(STEADY)
    }

    /// The right to read it.
    pub fn handle<const P: usize>(&self) -> Handle<'_, T, N>
    where
        V: ClObject<P>,
    {
        self.as_window().handle()
    }

    /// The right to write it.
    pub fn handle_mut<const P: usize>(&mut self) -> HandleMut<'_, T, N>
    where
        V: ClObjectMut<P>,
    {
        assert_same_element::<T, V::Element>();
        HandleMut::new(self.parent.handle_mut().view.narrow(self.place.narrowing()).expect(STEADY))
    }

    /// The same window in the parent as `lend` lends it.
    pub fn reborrow_with<'a, W>(
        &'a mut self,
        lend: impl FnOnce(&'a mut V) -> W,
    ) -> NestedMut<W, T, N> {
        NestedMut { parent: lend(&mut self.parent), place: self.place, element: PhantomData }
    }

    /// Where it is.
    pub fn place(&self) -> &Place<N> {
        &self.place
    }

    /// The view that it is in.
    pub fn parent(&self) -> &V {
        &self.parent
    }
}
