//! Owned and borrowed access to a buffer. The rest of `memory` trusts these three types.

use opencl3::types::cl_mem;

use super::Buffer;
use super::allocation::Allocation;
use super::batch::run;
use super::record::{Access, Usage};
use crate::element::{Element, ElementType, QuantizationInfo};
use crate::error::problem::SupportProblem;
use crate::error::{Error, Result};
use crate::layout::{Axes, Layout};
use crate::scheduler::Scheduler;

/// A buffer and the layout of its owner. All of its bytes are initialised.
pub(crate) struct Storage {
    buffer: Buffer,
    layout: Layout,
}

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

/// The right to write them: a view whose invariants exclude readers as well as writers.
pub(crate) struct ViewMut<'a>(View<'a>);

impl Storage {
    /// The caller writes every byte before anything else sees the buffer.
    fn uninitialised(scheduler: &Scheduler, layout: Layout) -> Result<Self> {
        scheduler.context().check()?;
        let size = layout.buffer_size();
        let allocation = (size > 0).then(|| Allocation::new(scheduler, size)).transpose()?;
        Ok(Self { buffer: Buffer::new(scheduler, allocation, size), layout })
    }

    pub(crate) fn zeroed(scheduler: &Scheduler, layout: Layout) -> Result<Self> {
        let mut storage = Self::uninitialised(scheduler, layout)?;
        storage.all_bytes_mut().zero_new_buffer()?;
        Ok(storage)
    }

    /// A buffer that holds `elements`, which are dense and row-major.
    pub(crate) fn from_slice<T: Element>(
        scheduler: &Scheduler,
        layout: Layout,
        elements: &[T],
    ) -> Result<Self> {
        layout.expect_elements(elements.len())?;
        // An in-place map would show the host the new buffer's bytes, so they must be set first.
        let staged = scheduler.transfer_path() == crate::TransferPath::Staged;
        let make = if staged && layout.fills_buffer() { Self::uninitialised } else { Self::zeroed };
        let mut storage = make(scheduler, layout)?;
        storage.view_mut().write(bytemuck::cast_slice(elements))?;
        Ok(storage)
    }

    /// Like `from_slice`, but takes the vector's memory as the buffer's where that saves the copy.
    pub(crate) fn from_vec<T: Element>(
        scheduler: &Scheduler,
        layout: Layout,
        elements: Vec<T>,
    ) -> Result<Self> {
        let size = layout.buffer_size();
        layout.expect_elements(elements.len())?;
        if size != size_of_val(&*elements) || !Allocation::can_adopt(scheduler.context(), &elements)
        {
            return Self::from_slice(scheduler, layout, &elements);
        }
        let allocation = Allocation::adopt(scheduler.context(), elements)?;
        Ok(Self { buffer: Buffer::new(scheduler, Some(allocation), size), layout })
    }

    /// # Safety
    /// As for `Tensor::from_cl_buffer`.
    pub(crate) unsafe fn from_cl_mem(
        scheduler: &Scheduler,
        layout: Layout,
        mem: cl_mem,
    ) -> Result<Self> {
        let size = layout.buffer_size();
        // SAFETY: the caller vouches that the object is live.
        let allocation = unsafe { Allocation::retain(scheduler.context(), mem, size) }?;
        let mut buffer = Buffer::new(scheduler, Some(allocation), size);
        buffer.record.get_mut().exposed = true;
        Ok(Self { buffer, layout })
    }

    pub(crate) fn set_scheduler(&mut self, scheduler: &Scheduler) -> Result<()> {
        self.buffer.set_scheduler(scheduler)
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }

    pub(crate) fn reshape(&mut self, shape: Axes) -> Result<()> {
        self.layout = self.layout.reshape_owner(shape)?;
        Ok(())
    }

    pub(crate) fn set_quantization(&mut self, quantization: QuantizationInfo) -> Result<()> {
        self.layout.set_quantization(quantization)
    }

    #[inline]
    pub(crate) fn view(&self) -> View<'_> {
        View { buffer: &self.buffer, layout: self.layout.clone(), is_part: false }
    }

    #[inline]
    pub(crate) fn view_mut(&mut self) -> ViewMut<'_> {
        ViewMut(self.view())
    }

    /// The whole buffer, padding included.
    pub(crate) fn all_bytes(&self) -> View<'_> {
        View { buffer: &self.buffer, layout: self.layout.all_bytes(), is_part: false }
    }

    pub(crate) fn all_bytes_mut(&mut self) -> ViewMut<'_> {
        ViewMut(self.all_bytes())
    }
}

/// A way to derive one layout from another without gaining a byte.
#[derive(Clone, Copy)]
pub(crate) enum Narrowing<'s> {
    Window { origin: &'s [usize], shape: &'s [usize] },
    Reshape(Axes),
    Cast(&'static ElementType),
}

impl<'a> View<'a> {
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

    /// Reading these elements, as the buffer's record sees it.
    #[inline]
    pub(crate) fn access(&self) -> Access<'a> {
        // An empty part owns no first byte, so it takes one that no part can have.
        let first =
            || if self.layout.num_elements() == 0 { usize::MAX } else { self.layout.offset() };
        Access {
            buffer: self.buffer,
            usage: Usage { writes: false, part: self.is_part.then(first) },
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
            claim.writes = true;
            run(self.buffer.scheduler(), std::slice::from_mut(&mut claim), |batch| batch.marker())?;
            claim.record.exposed = true;
        }
        Ok(self.buffer.raw())
    }
}

impl<'a> ViewMut<'a> {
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

    /// The elements, and writing them as the buffer's record sees it. The view must not be used
    /// to start another operation.
    #[inline]
    pub(crate) fn into_access(self) -> (View<'a>, Access<'a>) {
        let mut access = self.0.access();
        access.usage.writes = true;
        (self.0, access)
    }
}
