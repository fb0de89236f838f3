//! `View` and `ViewMut`: borrowed access to a buffer. The rest of `memory` trusts their invariants.

use opencl3::types::cl_mem;

use super::buffer::Buffer;
use super::claim::Access;
use super::hazards::Mode;
use super::open_mappings::Usage;
use crate::element::ElementType;
use crate::error::problem::SupportProblem;
use crate::error::{Error, Result};
use crate::layout::{Axes, Layout};

/// The right to read some elements of a buffer for `'a`.
///
/// Invariants:
/// 1. `layout` lies within `buffer`.
/// 2. Unless `is_part`, nothing writes any byte of the buffer while this can be used.
/// 3. If `is_part`, nothing writes the bytes of `layout`, and all other usable views are parts too.
#[derive(Clone)]
pub(crate) struct View<'a> {
    buffer: &'a Buffer,
    layout: Layout,
    is_part: bool,
}

/// The right to write some elements of a buffer: a `View` whose invariants exclude other readers as
/// well as writers.
pub(crate) struct ViewMut<'a>(View<'a>);

/// A way to derive one view's layout from another's, which never reaches a byte outside the
/// original.
#[derive(Clone, Copy)]
pub(crate) enum Narrowing<'s> {
    Window { origin: &'s [usize], shape: &'s [usize] },
    Reshape(Axes),
    Cast(&'static ElementType),
}

impl<'a> View<'a> {
    /// A view for the object that owns `buffer`, whose shared borrow keeps writers away.
    #[inline]
    pub(super) fn of_owner(buffer: &'a Buffer, layout: Layout) -> Self {
        Self { buffer, layout, is_part: false }
    }

    #[inline]
    pub(crate) fn buffer(&self) -> &'a Buffer {
        self.buffer
    }

    #[inline]
    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }

    pub(super) fn is_part(&self) -> bool {
        self.is_part
    }

    pub(crate) fn narrow(&self, narrowing: Narrowing<'_>) -> Result<Self> {
        let layout = match narrowing {
            Narrowing::Window { origin, shape } => self.layout.window(origin, shape)?,
            Narrowing::Reshape(shape) => self.layout.reshape(shape)?,
            Narrowing::Cast(element) => self.layout.cast(element)?,
        };
        Ok(Self { layout, ..*self })
    }

    pub(crate) fn without_padding(self) -> Self {
        Self { layout: self.layout.into_view(), ..self }
    }

    /// The request with which an operation locks the buffer to read this view's elements.
    #[inline]
    pub(crate) fn access(&self) -> Access<'a> {
        // An empty half of a split has no first byte, so it uses an offset that no other part can
        // have.
        let first =
            || if self.layout.num_elements() == 0 { usize::MAX } else { self.layout.offset() };
        Access {
            buffer: self.buffer,
            usage: Usage { part: self.is_part.then(first), mode: Mode::Read },
            overwrites_buffer: false,
        }
    }

    /// Hands the `cl_mem` to other code, after ordering the buffer's queue behind all its work.
    pub(crate) fn expose(&self) -> Result<cl_mem> {
        if self.buffer.raw().is_null() {
            return Err(Error::Unsupported {
                problem: SupportProblem::EmptyObject,
                reason: "an object of no bytes has no cl_mem".into(),
            });
        }
        let mut claim = self.access().claim()?;
        if !claim.record.exposed {
            claim.mode = Mode::Write;
            claim.run(|batch| batch.marker())?;
            claim.record.exposed = true;
        }
        Ok(self.buffer.raw())
    }
}

impl<'a> ViewMut<'a> {
    /// A mutable view for the object that owns `buffer`, whose exclusive borrow keeps other readers
    /// and writers away.
    #[inline]
    pub(super) fn of_owner(buffer: &'a mut Buffer, layout: Layout) -> Self {
        Self(View::of_owner(buffer, layout))
    }

    #[inline]
    pub(super) fn buffer(&self) -> &'a Buffer {
        self.0.buffer
    }

    #[inline]
    pub(crate) fn as_view(&self) -> View<'_> {
        self.0.clone()
    }

    #[inline]
    pub(crate) fn layout(&self) -> &Layout {
        &self.0.layout
    }

    #[inline]
    pub(crate) fn reborrow(&mut self) -> ViewMut<'_> {
        ViewMut(self.0.clone())
    }

    /// Gives up the right to write.
    pub(crate) fn into_view(self) -> View<'a> {
        self.0
    }

    pub(crate) fn narrow(self, narrowing: Narrowing<'_>) -> Result<Self> {
        self.0.narrow(narrowing).map(Self)
    }

    pub(crate) fn without_padding(self) -> Self {
        Self(self.0.without_padding())
    }

    pub(crate) fn split(self, axis: usize, index: usize) -> Result<[Self; 2]> {
        let halves = self.0.layout.split(axis, index)?;
        Ok(halves.map(|layout| Self(View { buffer: self.0.buffer, layout, is_part: true })))
    }

    /// Returns the view, and the request with which an operation locks the buffer to write its
    /// elements. The returned view must not be used to start another operation.
    #[inline]
    pub(crate) fn into_access(self) -> (View<'a>, Access<'a>) {
        let mut access = self.0.access();
        access.usage.mode = Mode::Write;
        (self.0, access)
    }

    /// Like [`into_access`](Self::into_access), for a `submit` that writes every element and reads
    /// none. That saves zeroing a recycled buffer first.
    #[inline]
    pub(crate) fn into_overwrite(self) -> (View<'a>, Access<'a>) {
        let (view, access) = self.into_access();
        let overwrites_buffer = !view.is_part && view.layout.fills_buffer();
        (view, Access { overwrites_buffer, ..access })
    }
}
