//! The owner of a buffer, and the ways to make one.

use opencl3::types::cl_mem;

use super::allocation::Allocation;
use super::buffer::Buffer;
use super::claim::Access;
use super::view::{View, ViewMut};
use crate::element::{Element, QuantizationInfo};
use crate::error::Result;
use crate::layout::{Axes, Layout};
use crate::scheduler::{Scheduler, TransferPath};

/// A buffer and the layout of the object that owns it. All of its bytes are initialised before they
/// are seen.
pub(crate) struct Storage {
    buffer: Buffer,
    layout: Layout,
}

/// The initial contents that new storage must have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Start {
    Zeros,
    Anything,
}

impl Storage {
    /// Takes a buffer from the pool, or else makes one.
    fn new(scheduler: &Scheduler, layout: Layout, start: Start) -> Result<Self> {
        let (context, size) = (scheduler.context(), layout.buffer_size());
        context.check()?;
        context.check_size(size)?;
        if size == 0 {
            return Ok(Self { buffer: Buffer::new(scheduler, None, 0), layout });
        }
        let pool = context.pool();
        let Some((allocation, hazards)) = pool.recycle(scheduler, size) else {
            return Self::in_new_memory(scheduler, layout, pool.allocate(context, size)?, start);
        };
        let mut buffer = Buffer::new(scheduler, Some(allocation), size);
        let record = buffer.record.get_mut();
        (record.hazards, record.needs_zeroing) = (hazards, start == Start::Zeros);
        Ok(Self { buffer, layout })
    }

    /// Makes storage from a new `allocation`, which is at least as large as `layout` and which no
    /// command has used.
    pub(super) fn in_new_memory(
        scheduler: &Scheduler,
        layout: Layout,
        allocation: Allocation,
        start: Start,
    ) -> Result<Self> {
        let mut buffer = Buffer::new(scheduler, Some(allocation), layout.buffer_size());
        buffer.record.get_mut().needs_zeroing = start == Start::Zeros;
        // Claiming the buffer zeroes it if it needs that. Zeroing makes a lazy driver allocate, so
        // a lack of memory shows here.
        drop(Access::whole(&buffer).claim()?);
        Ok(Self { buffer, layout })
    }

    pub(crate) fn zeroed(scheduler: &Scheduler, layout: Layout) -> Result<Self> {
        Self::new(scheduler, layout, Start::Zeros)
    }

    /// Storage whose padding is zero, and whose elements hold whatever the memory held.
    ///
    /// The caller must have a command write every element before anything reads or maps one, and
    /// must drop the storage if that fails.
    pub(crate) fn uninitialised(scheduler: &Scheduler, layout: Layout) -> Result<Self> {
        let start = if layout.fills_buffer() { Start::Anything } else { Start::Zeros };
        Self::new(scheduler, layout, start)
    }

    /// A buffer that holds `elements`, which are dense and row-major.
    pub(crate) fn from_slice<T: Element>(
        scheduler: &Scheduler,
        layout: Layout,
        elements: &[T],
    ) -> Result<Self> {
        layout.expect_elements(elements.len())?;
        // An in-place map would show the host the new buffer's bytes, so they must be set first.
        let staged = scheduler.transfer_path() == TransferPath::Staged;
        let make = if staged { Self::uninitialised } else { Self::zeroed };
        let mut storage = make(scheduler, layout)?;
        storage.view_mut().write(bytemuck::cast_slice(elements))?;
        Ok(storage)
    }

    /// Like `from_slice` for a layout with no padding, but never waits for the queue. Where maps
    /// are zero-copy, `from_slice` maps the buffer and so may wait.
    pub(crate) fn without_waiting<T: Element>(
        scheduler: &Scheduler,
        layout: Layout,
        elements: &[T],
    ) -> Result<Self> {
        let size = layout.buffer_size();
        if size == 0 || scheduler.transfer_path() == TransferPath::Staged {
            return Self::from_slice(scheduler, layout, elements);
        }
        assert_eq!(size, size_of_val(elements), "the elements fill the buffer");
        scheduler.context().check()?;
        let allocation = Allocation::copy_of(scheduler.context(), bytemuck::cast_slice(elements))?;
        scheduler.context().pool().count_new(&allocation);
        Ok(Self { buffer: Buffer::new(scheduler, Some(allocation), size), layout })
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
        scheduler.context().pool().count_new(&allocation);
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
        View::of_owner(&self.buffer, self.layout.clone())
    }

    #[inline]
    pub(crate) fn view_mut(&mut self) -> ViewMut<'_> {
        ViewMut::of_owner(&mut self.buffer, self.layout.clone())
    }

    /// The whole buffer, padding included.
    pub(crate) fn all_bytes(&self) -> View<'_> {
        View::of_owner(&self.buffer, self.layout.all_bytes())
    }

    pub(crate) fn all_bytes_mut(&mut self) -> ViewMut<'_> {
        ViewMut::of_owner(&mut self.buffer, self.layout.all_bytes())
    }
}
