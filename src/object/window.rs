//! What generated views wrap.

use std::marker::PhantomData;

use super::{ClObjectMut, Handle, HandleMut};
use crate::element::Element;
use crate::error::problem::LayoutProblem;
use crate::error::{Error, Result};
use crate::layout::{Axes, Padding, TensorInfo};
use crate::memory::{Narrowing, View, ViewMut};

/// Where a window of rank `N` is asked to be. Making a view from it checks it.
#[derive(Clone, Copy)]
pub struct Place<const N: usize> {
    origin: Axes,
    shape: Axes,
    parent_shape: Axes,
}

impl<const N: usize> Place<N> {
    /// A window in a parent of rank `P`.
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

    /// All of something.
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

/// A shared view.
#[derive(Clone)]
pub struct Window<'p, T, const N: usize> {
    handle: Handle<'p, T, N>,
    place: Place<N>,
}

impl<'p, T: Element, const N: usize> Window<'p, T, N> {
    /// A window of `parent`.
    pub fn new<const P: usize>(parent: Handle<'p, T, P>, place: Place<N>) -> Result<Self> {
        Self::within(&parent.view, place)
    }

    pub(super) fn within(parent: &View<'p>, place: Place<N>) -> Result<Self> {
        Ok(Self { handle: Handle::new(parent.narrow(place.narrowing())?), place })
    }

    /// All of a view that has elements of `T` and `N` axes.
    pub(crate) fn whole(view: View<'p>) -> Self {
        Self {
            place: Place::whole(view.layout().shape()),
            handle: Handle::new(view.without_padding()),
        }
    }

    /// The right to read it, for as long as the parent is borrowed.
    #[inline]
    pub fn handle(&self) -> Handle<'p, T, N> {
        self.handle.clone()
    }

    /// Where it is.
    pub fn place(&self) -> &Place<N> {
        &self.place
    }
}

/// An exclusive view.
pub struct WindowMut<'p, T, const N: usize> {
    pub(crate) handle: HandleMut<'p, T, N>,
    place: Place<N>,
}

impl<'p, T: Element, const N: usize> WindowMut<'p, T, N> {
    /// A window of `parent`.
    pub fn new<const P: usize>(parent: HandleMut<'p, T, P>, place: Place<N>) -> Result<Self> {
        Ok(Self { handle: HandleMut::new(parent.view.narrow(place.narrowing())?), place })
    }

    /// All of a view that has elements of `T` and `N` axes.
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

    /// The same window, to read.
    pub fn as_window(&self) -> Window<'_, T, N> {
        Window { handle: self.handle(), place: self.place }
    }

    /// The same window, for a shorter time.
    pub fn reborrow(&mut self) -> WindowMut<'_, T, N> {
        WindowMut { place: self.place, handle: self.handle_mut() }
    }

    /// The right to read it.
    #[inline]
    pub fn handle(&self) -> Handle<'_, T, N> {
        Handle::new(self.handle.view.as_view())
    }

    /// The right to write it.
    #[inline]
    pub fn handle_mut(&mut self) -> HandleMut<'_, T, N> {
        HandleMut::new(self.handle.view.reborrow())
    }

    /// Where it is.
    pub fn place(&self) -> &Place<N> {
        &self.place
    }
}

/// Holds only for `T = Self`. It words the error for a child whose element is not its parent's.
#[diagnostic::on_unimplemented(
    message = "the parent holds `{Self}`, so its child cannot hold `{T}`",
    label = "write `element: {Self}`",
    note = "`view().cast()` reinterprets a child's bytes"
)]
pub trait ParentHolds<T>: Sized {
    /// Changes nothing, and so proves that the types are one.
    fn same<O>(lineage: Lineage<O, Self>) -> Lineage<O, T>;
}

#[diagnostic::do_not_recommend]
impl<T> ParentHolds<T> for T {
    fn same<O>(lineage: Lineage<O, T>) -> Lineage<O, T> {
        lineage
    }
}

/// How to get views of `T` from an owner of type `O`, whose rank the macro cannot name.
pub struct Lineage<O, T> {
    view: fn(&O) -> View<'_>,
    view_mut: fn(&mut O) -> ViewMut<'_>,
    element: PhantomData<fn() -> T>,
}

impl<O, T: Element> Lineage<O, T> {
    /// Also returns the parent's shape, which settles `P`.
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

    /// Compiles only if the child's element `U` is the parent's.
    pub fn holding<U>(self) -> Lineage<O, U>
    where
        T: ParentHolds<U>,
    {
        T::same(self)
    }

    /// A shared window of `parent`.
    pub fn window<'p, const N: usize>(
        &self,
        parent: &'p O,
        place: Place<N>,
    ) -> Result<Window<'p, T, N>> {
        Window::within(&(self.view)(parent), place)
    }
}

/// An exclusive view that can lend its parent. Holding both a handle and the parent would alias,
/// so it holds the parent and cuts the window anew for each operation.
pub struct ChildMut<'p, O, T, const N: usize> {
    parent: &'p mut O,
    lineage: Lineage<O, T>,
    place: Place<N>,
}

const STEADY: &str = "a parent's hand-written `ClObject` changed shape under its child";

impl<'p, O, T: Element, const N: usize> ChildMut<'p, O, T, N> {
    /// A window of `parent`.
    pub fn new(parent: &'p mut O, lineage: Lineage<O, T>, place: Place<N>) -> Result<Self> {
        lineage.window(parent, place)?;
        Ok(Self { parent, lineage, place })
    }

    /// The same window, to read.
    pub fn as_window(&self) -> Window<'_, T, N> {
        self.lineage.window(self.parent, self.place).expect(STEADY)
    }

    /// The same window, for a shorter time.
    pub fn reborrow(&mut self) -> ChildMut<'_, O, T, N> {
        ChildMut { parent: self.parent, lineage: Lineage { ..self.lineage }, place: self.place }
    }

    /// The right to read it.
    pub fn handle(&self) -> Handle<'_, T, N> {
        self.as_window().handle
    }

    /// The right to write it.
    pub fn handle_mut(&mut self) -> HandleMut<'_, T, N> {
        HandleMut::new(
            (self.lineage.view_mut)(self.parent).narrow(self.place.narrowing()).expect(STEADY),
        )
    }

    /// Where it is.
    pub fn place(&self) -> &Place<N> {
        &self.place
    }

    /// The owner.
    pub fn parent(&self) -> &O {
        self.parent
    }
}
