//! What generated views wrap.

use std::marker::PhantomData;

use super::{ClObjectMut, Handle, HandleMut};
use crate::element::Element;
use crate::error::problem::LayoutProblem;
use crate::error::{Error, Result};
use crate::layout::{Axes, Padding, TensorInfo};
use crate::memory::{Narrowing, View, ViewMut};

/// The requested origin and shape of a window of rank `N`. Its bounds are checked only when a view
/// is made from it.
#[derive(Clone, Copy)]
pub struct Place<const N: usize> {
    origin: Axes,
    shape: Axes,
    parent_shape: Axes,
}

impl<const N: usize> Place<N> {
    /// Describes a window at `origin` in a parent of rank `P`. Fails if `size` has padding.
    pub fn new<const P: usize>(
        parent_shape: [usize; P],
        origin: [usize; P],
        size: TensorInfo<N>,
    ) -> Result<Self> {
        const { assert!(N <= P, "a view cannot have more axes than its parent") };
        if size.padding() != Padding::NONE {
            return Err(Error::Layout {
                problem: LayoutProblem::Padding,
                reason: "a view cannot have padding: set it on the owner".into(),
            });
        }
        let (origin, parent_shape) = (Axes::new(origin), Axes::new(parent_shape));
        Ok(Self { origin, shape: Axes::new(size.shape()), parent_shape })
    }

    /// The origin and shape of a window that covers all of a parent of this shape.
    pub(crate) fn whole(shape: Axes) -> Self {
        Self { origin: Axes::zeros(shape.len()), shape, parent_shape: shape }
    }

    /// Where the window starts in its parent.
    pub fn origin(&self) -> &[usize] {
        &self.origin
    }

    /// The parent's shape.
    pub fn parent_shape(&self) -> &[usize] {
        &self.parent_shape
    }

    pub(super) fn narrowing(&self) -> Narrowing<'_> {
        Narrowing::Window { origin: &self.origin, shape: &self.shape }
    }
}

/// A read-only window of an object: what a generated shared view wraps.
#[derive(Clone)]
pub struct Window<'p, T, const N: usize> {
    handle: Handle<'p, T, N>,
    place: Place<N>,
}

impl<'p, T: Element, const N: usize> Window<'p, T, N> {
    /// Makes the window at `place` in `parent`. Fails if it does not fit there.
    pub fn new<const P: usize>(parent: Handle<'p, T, P>, place: Place<N>) -> Result<Self> {
        Self::within(&parent.view, place)
    }

    pub(super) fn within(parent: &View<'p>, place: Place<N>) -> Result<Self> {
        Ok(Self { handle: Handle::new(parent.narrow(place.narrowing())?), place })
    }

    /// A window over all of `view`, which must have elements of `T` and `N` axes.
    pub(crate) fn whole(view: View<'p>) -> Self {
        Self {
            place: Place::whole(view.layout().shape()),
            handle: Handle::new(view.without_padding()),
        }
    }

    /// A handle for reading the window, valid for as long as the parent is borrowed.
    #[inline]
    pub fn handle(&self) -> Handle<'p, T, N> {
        self.handle.clone()
    }

    /// The window's origin and shape in its parent.
    pub fn place(&self) -> &Place<N> {
        &self.place
    }
}

/// A writable window of an object: what a generated exclusive view wraps if its parent is any
/// `ClObject`.
pub struct WindowMut<'p, T, const N: usize> {
    pub(crate) handle: HandleMut<'p, T, N>,
    place: Place<N>,
}

impl<'p, T: Element, const N: usize> WindowMut<'p, T, N> {
    /// Makes the window at `place` in `parent`. Fails if it does not fit there.
    pub fn new<const P: usize>(parent: HandleMut<'p, T, P>, place: Place<N>) -> Result<Self> {
        Ok(Self { handle: HandleMut::new(parent.view.narrow(place.narrowing())?), place })
    }

    /// A window over all of `view`, which must have elements of `T` and `N` axes.
    pub(crate) fn whole(view: ViewMut<'p>) -> Self {
        Self {
            place: Place::whole(view.layout().shape()),
            handle: HandleMut::new(view.without_padding()),
        }
    }

    pub(crate) fn split(
        parent: HandleMut<'p, T, N>,
        axis: usize,
        index: usize,
    ) -> Result<[Self; 2]> {
        let whole = Place::whole(parent.view.layout().shape());
        let mut halves = parent.view.split(axis, index)?.map(|view| Self {
            place: Place { shape: view.layout().shape(), ..whole },
            handle: HandleMut::new(view),
        });
        halves[1].place.origin[axis] = index;
        Ok(halves)
    }

    pub(crate) fn into_shared(self) -> Window<'p, T, N> {
        Window { handle: Handle::new(self.handle.view.into_view()), place: self.place }
    }

    /// A read-only window of the same elements.
    pub fn as_window(&self) -> Window<'_, T, N> {
        Window { handle: self.handle(), place: self.place }
    }

    /// Reborrows the window for a shorter lifetime.
    pub fn reborrow(&mut self) -> WindowMut<'_, T, N> {
        WindowMut { place: self.place, handle: self.handle_mut() }
    }

    /// Borrows the window's elements for reading.
    #[inline]
    pub fn handle(&self) -> Handle<'_, T, N> {
        Handle::new(self.handle.view.as_view())
    }

    /// Borrows the window's elements for writing.
    #[inline]
    pub fn handle_mut(&mut self) -> HandleMut<'_, T, N> {
        HandleMut::new(self.handle.view.reborrow())
    }

    /// The window's origin and shape in its parent.
    pub fn place(&self) -> &Place<N> {
        &self.place
    }
}

/// Implemented only for `T = Self`. The trait exists to word the compile error for a child view
/// whose element is not its parent's.
#[diagnostic::on_unimplemented(
    message = "the parent holds `{Self}`, so its child cannot hold `{T}`",
    label = "write `element: {Self}`",
    note = "`view().cast()` reinterprets a child's bytes"
)]
pub trait ParentHolds<T>: Sized {
    /// Returns `lineage` unchanged, which converts the element type of its view-borrowing functions
    /// from `Self` to the equal `T`.
    fn same<O>(lineage: Lineage<O, Self>) -> Lineage<O, T>;
}

#[diagnostic::do_not_recommend]
impl<T> ParentHolds<T> for T {
    fn same<O>(lineage: Lineage<O, T>) -> Lineage<O, T> {
        lineage
    }
}

/// Functions that borrow views of `T` from an object of type `O`, which owns its buffer. They erase
/// the object's rank, which `cl_object!` cannot name.
pub struct Lineage<O, T> {
    view: fn(&O) -> View<'_>,
    view_mut: fn(&mut O) -> ViewMut<'_>,
    element: PhantomData<fn() -> T>,
}

impl<O, T: Element> Lineage<O, T> {
    /// The functions that borrow views from an object of type `O`, and `parent`'s shape, from which
    /// the compiler infers `P`.
    pub fn of<const P: usize>(parent: &O) -> (Self, [usize; P])
    where
        O: ClObjectMut<P, Element = T>,
    {
        let lineage = Self {
            view: |parent| parent.handle().view,
            view_mut: |parent| parent.handle_mut().view,
            element: PhantomData,
        };
        (lineage, parent.handle().shape())
    }

    /// Renames the element type to that of the view being made, `U`. A call compiles only if that
    /// is the parent's element.
    pub fn holding<U>(self) -> Lineage<O, U>
    where
        T: ParentHolds<U>,
    {
        T::same(self)
    }

    /// Makes the shared window at `place` in `parent`. Fails if it does not fit there.
    pub fn window<'p, const N: usize>(
        &self,
        parent: &'p O,
        place: Place<N>,
    ) -> Result<Window<'p, T, N>> {
        Window::within(&(self.view)(parent), place)
    }
}

/// An exclusive view that can lend its parent. Holding both a borrow of the elements and the parent
/// would alias, so it holds the parent and recomputes its window for each operation.
pub struct ChildMut<'p, O, T, const N: usize> {
    parent: &'p mut O,
    lineage: Lineage<O, T>,
    place: Place<N>,
}

const STEADY: &str = "a parent's hand-written `ClObject` changed shape under its child";

impl<'p, O, T: Element, const N: usize> ChildMut<'p, O, T, N> {
    /// Makes the view at `place` in `parent`. Fails if it does not fit there.
    pub fn new(parent: &'p mut O, lineage: Lineage<O, T>, place: Place<N>) -> Result<Self> {
        lineage.window(parent, place)?;
        Ok(Self { parent, lineage, place })
    }

    /// A read-only window of the same elements.
    pub fn as_window(&self) -> Window<'_, T, N> {
        self.lineage.window(self.parent, self.place).expect(STEADY)
    }

    /// Reborrows the view for a shorter lifetime.
    pub fn reborrow(&mut self) -> ChildMut<'_, O, T, N> {
        ChildMut { parent: self.parent, lineage: Lineage { ..self.lineage }, place: self.place }
    }

    /// Borrows the view's elements for reading.
    pub fn handle(&self) -> Handle<'_, T, N> {
        self.as_window().handle
    }

    /// Borrows the view's elements for writing.
    pub fn handle_mut(&mut self) -> HandleMut<'_, T, N> {
        HandleMut::new(
            (self.lineage.view_mut)(self.parent).narrow(self.place.narrowing()).expect(STEADY),
        )
    }

    /// The view's origin and shape in its parent.
    pub fn place(&self) -> &Place<N> {
        &self.place
    }

    /// The object that this is a view of.
    pub fn parent(&self) -> &O {
        self.parent
    }
}
