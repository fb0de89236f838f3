//! Stand-ins: a sub-buffer, copy or image that puts a view's elements at the start of a `cl_mem`,
//! for one launch. A kernel's pointer argument, or an image over a buffer, cannot start at an
//! offset.

use std::ptr;
use std::sync::Arc;

use opencl3::error_codes::CL_INVALID_MEM_OBJECT;
use opencl3::memory as cl;
use opencl3::types::cl_mem;

use super::batch::Batch;
use super::claim::Access;
use super::image::{self, ImageFormat, ImageType};
use super::rectangle::Rectangle;
use super::storage::Storage;
use super::view::View;
use crate::build::KernelAccess;
use crate::element::ElementType;
use crate::error::{Error, Result};
use crate::layout::{Layout, Region};
use crate::scheduler::{Command, DriverResult, MemHandle, Scheduler};

/// The memory object that a kernel is given in place of a view's buffer. It may be dropped once
/// [`keep_for`](Self::keep_for) has been called with the queued kernel.
pub(crate) enum StandIn {
    /// A sub-buffer over the view's own memory, so the launch need lock no buffer but the view's.
    SubBuffer(MemHandle),
    /// A temporary dense copy of the view, which the launch loads before the kernel and stores back
    /// if the kernel writes it.
    Copy(Box<Storage>),
    /// An `image1d_buffer_t` over the view's own buffer, or over a sub-buffer or a temporary copy
    /// of it.
    Image { image: Arc<MemHandle>, over: Option<Box<StandIn>> },
}

impl View<'_> {
    /// Whether OpenCL allows a sub-buffer of exactly this view's elements (Creating Buffer
    /// Objects), and the driver's sub-buffers can be trusted.
    pub(crate) fn can_be_sub_buffer(&self) -> Result<bool> {
        let (layout, buffer) = (self.layout(), self.buffer());
        let device = buffer.scheduler().device();
        let alignment = device.sub_buffer_alignment();
        if !device.has_sound_sub_buffers()
            || layout.num_elements() == 0
            || !layout.is_contiguous()
            || !layout.offset().is_multiple_of(alignment)
        {
            return Ok(false);
        }
        // Another library's buffer may be a sub-buffer itself, and they do not nest.
        let parent = cl::get_mem_object_info(buffer.raw(), cl::CL_MEM_ASSOCIATED_MEMOBJECT);
        Ok(isize::from(parent.called("clGetMemObjectInfo")?) == 0)
    }
}

impl StandIn {
    /// Creates a sub-buffer for a view that [can be one](View::can_be_sub_buffer). A command that
    /// writes a sub-buffer may not use its parent, nor the other way round.
    pub(crate) fn sub_buffer(view: &View<'_>) -> Result<Self> {
        let (layout, parent) = (view.layout(), view.buffer().raw());
        let region = cl::cl_buffer_region { origin: layout.offset(), size: layout.num_bytes() };
        let (kind, region) = (cl::CL_BUFFER_CREATE_TYPE_REGION, ptr::from_ref(&region).cast());
        // SAFETY: the parent is live and the region is what that type asks for. A new sub-buffer
        // comes with one reference, and keeps its parent alive.
        unsafe {
            let raw = cl::create_sub_buffer(parent, 0, kind, region).called("clCreateSubBuffer")?;
            Ok(Self::SubBuffer(MemHandle::new(raw)))
        }
    }

    /// Allocates a temporary buffer for the elements of `view`, which is not empty. `load` fills
    /// it.
    pub(crate) fn copy(
        scheduler: &Scheduler,
        view: &View<'_>,
        element: &ElementType,
    ) -> Result<Self> {
        let layout = Layout::dense(element, view.layout().extents())?;
        Ok(Self::Copy(Storage::uninitialised(scheduler, layout)?.into()))
    }

    /// An image with a texel for each element of `view`.
    ///
    /// # Safety
    /// The view is contiguous and not empty, and `texel` is its element. `over` was made for it,
    /// and is `None` only if the view starts its buffer.
    pub(crate) unsafe fn image(
        scheduler: &Scheduler,
        view: &View<'_>,
        (texel, access): (&ElementType, KernelAccess),
        mut over: Option<Self>,
    ) -> Result<Self> {
        let format = ImageFormat::of(texel, ImageType::Buffer)?;
        let create = |over: Option<&Self>| {
            let raw = over.map_or(view.buffer().raw(), Self::raw);
            let extent = [view.layout().num_elements(), 1, 1];
            // SAFETY: the view's elements start `raw`, by the caller's contract or as it is a copy
            // of them, and a texel has their size.
            unsafe { image::create(scheduler.context(), format, access, extent, raw) }
        };
        let image = match create(over.as_ref()) {
            // PoCL makes no image over a sub-buffer, which another library's buffer may be too.
            Err(Error::Driver { code: CL_INVALID_MEM_OBJECT, .. }) => {
                create(Some(over.insert(Self::copy(scheduler, view, texel)?)))
            }
            outcome => outcome,
        }?;
        Ok(Self::Image { image: image.into(), over: over.map(Box::new) })
    }

    /// The temporary copy that the kernel will use, or `None` if it uses the view's own memory.
    fn copied(&self) -> Option<&Storage> {
        match self {
            Self::SubBuffer(_) => None,
            Self::Copy(storage) => Some(storage),
            Self::Image { over, .. } => over.as_ref()?.copied(),
        }
    }

    pub(crate) fn raw(&self) -> cl_mem {
        match self {
            Self::SubBuffer(mem) => mem.get(),
            Self::Image { image, .. } => image.get(),
            Self::Copy(storage) => storage.view().buffer().raw(),
        }
    }

    /// The layout of the temporary copy, or `None` if the kernel uses the view's own memory.
    pub(crate) fn layout(&self) -> Option<&Layout> {
        self.copied().map(Storage::layout)
    }

    /// The access to the temporary copy, if there is one, which the launch must lock as well as the
    /// view's buffer. It can be exclusive, as nothing else ever sees the copy.
    pub(crate) fn access(&self) -> Option<Access<'_>> {
        Some(Access::whole(self.copied()?.view().buffer()))
    }

    /// Queues the copy from `view` into the temporary buffer, if there is one. Call it before the
    /// kernel is queued.
    ///
    /// # Safety
    /// This stand-in was made for `view`, and the batch has claimed both.
    pub(crate) unsafe fn load(&self, batch: &mut Batch<'_>, view: &View<'_>) -> Result<()> {
        let Some(storage) = self.copied() else { return Ok(()) };
        // SAFETY: the caller's contract.
        unsafe { copy(batch, view, &storage.view()) }
    }

    /// If the kernel was given an image in place of `view`'s buffer, keeps that image alive until
    /// `kernel` has ended.
    pub(crate) fn keep_for(&self, kernel: &Command, view: &View<'_>) {
        let Self::Image { image, .. } = self else { return };
        let buffer = self.copied().map_or(view.buffer(), |storage| storage.view().buffer());
        buffer.allocation.as_ref().expect("an image has texels").images.add(kernel, image);
    }

    /// Queues the copy from the temporary buffer, if there is one, back into `view`. Call it after
    /// queueing a kernel that writes the view.
    ///
    /// # Safety
    /// As for [`load`](Self::load), and the view's claim is for writing.
    pub(crate) unsafe fn store(&self, batch: &mut Batch<'_>, view: &View<'_>) -> Result<()> {
        let Some(storage) = self.copied() else { return Ok(()) };
        // SAFETY: the caller's contract.
        unsafe { copy(batch, &storage.view(), view) }
    }
}

/// # Safety
/// The views have one shape and size of element, in different buffers. The batch may read the first
/// and write the second.
unsafe fn copy(batch: &mut Batch<'_>, source: &View<'_>, target: &View<'_>) -> Result<()> {
    let [from, to] = Region::simplify_together([source, target].map(|view| view.layout().region()));
    let (source, target) = (source.buffer(), target.buffer());
    match Rectangle::of(&from, source.size()).zip(Rectangle::of(&to, target.size())) {
        Some((from, to)) => batch.copy_rectangle((source.mem(), &from), (target.mem(), &to)),
        // SAFETY: the regions are those of views, so they are in bounds; the rest is the caller's
        // contract.
        None => unsafe { batch.copy_by_kernel((source.mem(), &from), (target.mem(), &to)) },
    }
    .map(drop)
}
