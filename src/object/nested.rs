//! Views whose named parent is itself a view.
//!
//! Such a child holds its own copy of the parent, so that it borrows only the owner.

use std::any::TypeId;
use std::marker::PhantomData;

use super::window::{ParentHolds, Place, Window};
use super::{ClObject, ClObjectMut, Handle, HandleMut};
use crate::element::Element;
use crate::error::Result;

/// The read-only one of the two types that `cl_object!` generates for a view.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the shared type of a view",
    label = "name a view as its spec does, as in `parent: Layer<'_>`"
)]
pub trait SharedView {
    /// The view's exclusive type: `XMut` for a view `X`.
    type Exclusive;
    /// The [`Window`] type that the view wraps.
    type Window;

    /// The window that `view` wraps.
    fn window(view: &Self) -> &Self::Window;
}

/// An argument that a child view's constructor accepts as its parent, the view `V`: that view, or a
/// reference to it. A shared child also accepts a reference to the exclusive type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be lent as the parent `{V}`",
    label = "expected that view, or a reference to it",
    note = "a child that writes needs `&mut` of the parent's exclusive type"
)]
pub trait IntoParent<V> {
    /// Converts `self` to the parent view, which lives as long as `self`'s borrow.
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

/// The shape of a parent view. A call compiles only if the child's element `T` is the parent's.
pub fn shape_of_parent<T, U: Element + ParentHolds<T>, const P: usize>(
    parent: &Window<'_, U, P>,
) -> [usize; P] {
    parent.handle().shape()
}

/// Panics unless `T` and `U` are the same type. A trait bound would turn one wrong element into a
/// compile error for each method. [`shape_of_parent`] reports it once, so only hand-written code
/// can reach the panic.
fn assert_same_element<T: Element, U: Element>() {
    assert!(TypeId::of::<T>() == TypeId::of::<U>(), "a child's element is its parent's");
}

impl<'p, U: Element, const P: usize> Window<'p, U, P> {
    /// The window at `place` within this one. It borrows the object that owns the buffer, and not
    /// `self`.
    pub fn nested<T: Element, const N: usize>(&self, place: Place<N>) -> Result<Window<'p, T, N>> {
        assert_same_element::<T, U>();
        Window::within(&self.handle().view, place)
    }
}

/// An exclusive view whose parent is the exclusive view `V`. It holds the parent, and recomputes
/// its window for each operation.
pub struct NestedMut<V, T, const N: usize> {
    parent: V,
    place: Place<N>,
    element: PhantomData<T>,
}

const STEADY: &str = "a parent changed shape under its child";

impl<V, T: Element, const N: usize> NestedMut<V, T, N> {
    /// Makes the view at `place` in `parent`. Fails if it does not fit there.
    pub fn new<const P: usize>(parent: V, place: Place<N>) -> Result<Self>
    where
        V: ClObject<P>,
    {
        Window::<T, N>::within(&parent.handle().view, place)?;
        Ok(Self { parent, place, element: PhantomData })
    }

    /// A read-only window of the same elements.
    pub fn as_window<const P: usize>(&self) -> Window<'_, T, N>
    where
        V: ClObject<P>,
    {
        assert_same_element::<T, V::Element>();
        Window::within(&self.parent.handle().view, self.place).expect(STEADY)
    }

    /// Borrows the view's elements for reading.
    pub fn handle<const P: usize>(&self) -> Handle<'_, T, N>
    where
        V: ClObject<P>,
    {
        self.as_window().handle()
    }

    /// Borrows the view's elements for writing.
    pub fn handle_mut<const P: usize>(&mut self) -> HandleMut<'_, T, N>
    where
        V: ClObjectMut<P>,
    {
        assert_same_element::<T, V::Element>();
        HandleMut::new(self.parent.handle_mut().view.narrow(self.place.narrowing()).expect(STEADY))
    }

    /// Reborrows the view for a shorter lifetime, using `lend` to reborrow its parent.
    pub fn reborrow_with<'a, W>(
        &'a mut self,
        lend: impl FnOnce(&'a mut V) -> W,
    ) -> NestedMut<W, T, N> {
        NestedMut { parent: lend(&mut self.parent), place: self.place, element: PhantomData }
    }

    /// The view's origin and shape in its parent.
    pub fn place(&self) -> &Place<N> {
        &self.place
    }

    /// The parent view.
    pub fn parent(&self) -> &V {
        &self.parent
    }
}
