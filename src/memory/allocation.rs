//! A `cl_mem`, and the host memory behind it where there is any.

use std::ffi::c_void;
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use opencl3::memory::{self as cl, CL_MEM_READ_WRITE};
use opencl3::types::{cl_mem, cl_mem_flags};

use super::image::Geometry;
use super::image_leases::ImageLeases;
use super::quota::{Quota, Share};
use crate::element::{Element, Lanes, MAX_ALIGNMENT};
use crate::error::problem::SupportProblem;
use crate::error::{Error, Result};
use crate::scheduler::{Context, ContextHandle, DriverResult, MemHandle, TransferPath};

/// The alignment that OpenCL promises for a buffer that the driver allocates: the size of `long16`.
const DRIVER_ALIGNMENT: usize = 128;

/// The most SVM allocations under `LARGE_SVM` bytes that a context may have. PoCL searches all of a
/// context's SVM to make or free a buffer, so further small buffers are ordinary ones, although
/// those are slower to map.
const MAX_SMALL_SVM: usize = 1024;

/// The size from which an SVM allocation does not count towards `MAX_SMALL_SVM`. Zeroing this many
/// bytes takes longer than PoCL's search of the allocations, and few so large fit in memory.
const LARGE_SVM: usize = 1 << 20;

/// A non-null host address that is `Send` and `Sync`. The type that holds it says who may use the
/// memory.
#[derive(Clone, Copy, Debug)]
pub(super) struct HostPointer(NonNull<u8>);

// SAFETY: it is only an address; every access through it is an unsafe block with its own reason.
unsafe impl Send for HostPointer {}
// SAFETY: as for `Send`.
unsafe impl Sync for HostPointer {}

impl HostPointer {
    /// The address of a mapping of no bytes. It is aligned for any element, and points to nothing.
    pub(super) const DANGLING: Self =
        Self(NonNull::without_provenance(std::num::NonZero::new(MAX_ALIGNMENT).unwrap()));

    pub(super) fn new(raw: *mut c_void) -> Option<Self> {
        NonNull::new(raw.cast()).map(Self)
    }

    pub(super) fn get(self) -> *mut u8 {
        self.0.as_ptr()
    }
}

/// Fine-grained SVM, freed on drop.
struct Svm {
    pointer: HostPointer,
    /// A raw handle, not a `Scheduler`: the context's pool may hold this allocation, and the
    /// reference cycle would keep the context for ever.
    context: Arc<ContextHandle>,
    _share_of_limit: Share,
}

impl Drop for Svm {
    fn drop(&mut self) {
        // SAFETY: the pointer is this context's, our `cl_mem` over it has been released, and
        // `Spare`'s drop has waited for the commands that used it. Other code that retained the
        // `cl_mem` may not use it past its owner: see `cl_buffer` and `from_cl_buffer`.
        let _ = unsafe { cl::svm_free(self.context.get(), self.pointer.get().cast()) };
    }
}

/// Where a buffer's memory came from.
enum Origin {
    Driver,
    Svm(Svm),
    /// The buffer uses a `Vec`'s memory directly. The buffer's destructor callback frees it.
    Adopted,
    /// The driver allocated the buffer as a copy of host data that is used once. Such buffers are
    /// not pooled, as they would only pile up.
    Copied,
    /// Another OpenCL library made the buffer.
    Foreign,
    /// The driver made an image.
    Image(Geometry),
}

/// The memory of a buffer that is not empty.
pub(super) struct Allocation {
    /// The images over this buffer that queued kernels still use. Declared before `mem`, which each
    /// of the images holds a reference to.
    pub(super) images: ImageLeases,
    /// The OpenCL memory object. Declared before `origin` so that it drops first: SVM must outlive
    /// the buffer over it (OpenCL specification, SVM Sharing Granularity).
    mem: MemHandle,
    origin: Origin,
    capacity: usize,
    alignment: usize,
    /// How many allocations the process had made before this one.
    pub(super) serial_number: u64,
}

impl Context {
    /// Creates a buffer with unspecified contents, in memory that the driver allocates.
    pub(super) fn create_buffer(&self, flags: cl_mem_flags, size: usize) -> Result<MemHandle> {
        // SAFETY: there is no host pointer; the driver refuses flags that need one.
        unsafe { self.create_buffer_at(flags, size, ptr::null_mut()) }
    }

    /// A buffer that starts as a copy of `bytes`.
    pub(super) fn create_buffer_from(&self, bytes: &[u8]) -> Result<MemHandle> {
        let host = bytes.as_ptr().cast_mut().cast();
        // SAFETY: with this flag the driver only reads the bytes, during the call.
        unsafe { self.create_buffer_at(cl::CL_MEM_COPY_HOST_PTR, bytes.len(), host) }
    }

    /// # Safety
    /// `host` is what `flags` ask for, and is valid for `size` bytes as long as they need it.
    unsafe fn create_buffer_at(
        &self,
        flags: cl_mem_flags,
        size: usize,
        host: *mut c_void,
    ) -> Result<MemHandle> {
        // SAFETY: the caller's contract; a new buffer comes with one reference.
        unsafe {
            let raw = cl::create_buffer(self.raw(), CL_MEM_READ_WRITE | flags, size, host);
            Ok(MemHandle::new(raw.called("clCreateBuffer")?))
        }
    }

    /// Fails if `size` is more than the device's largest buffer. Not every driver enforces its own
    /// limit.
    pub(super) fn check_size(&self, size: usize) -> Result<()> {
        let (requested, limit) = (size as u64, self.device().max_buffer_size());
        if requested > limit { Err(Error::TooLarge { requested, limit }) } else { Ok(()) }
    }

    /// Whether a map gives the host the same memory that the device uses, with no copy.
    fn maps_without_copying(&self) -> bool {
        self.path() == TransferPath::InPlace && self.device().shares_host_memory()
    }
}

impl Allocation {
    fn of(mem: MemHandle, origin: Origin, capacity: usize, alignment: usize) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let serial_number = MADE.fetch_add(1, Ordering::Relaxed);
        Self { images: ImageLeases::default(), mem, origin, capacity, alignment, serial_number }
    }

    /// Allocates `size` bytes with unspecified contents. `small_svm` counts the context's SVM
    /// allocations under `LARGE_SVM` bytes.
    pub(super) fn new(context: &Context, size: usize, small_svm: &Quota) -> Result<Self> {
        let new = |mem, origin| Self::of(mem, origin, size, DRIVER_ALIGNMENT);
        let shared = context.maps_without_copying();
        let svm_share = (shared && context.device().has_fine_grained_svm())
            .then(|| small_svm.reserve(usize::from(size < LARGE_SVM), MAX_SMALL_SVM));
        let Some(share) = svm_share.flatten() else {
            let flags = if shared { cl::CL_MEM_ALLOC_HOST_PTR } else { 0 };
            return Ok(new(context.create_buffer(flags, size)?, Origin::Driver));
        };
        let flags = CL_MEM_READ_WRITE | cl::CL_MEM_SVM_FINE_GRAIN_BUFFER;
        // SAFETY: the device reports fine-grained buffers, and the alignment is a valid one.
        let raw = unsafe { cl::svm_alloc(context.raw(), flags, size, DRIVER_ALIGNMENT as u32) };
        // `clSVMAlloc` has no error code: it fails by returning null.
        let pointer = raw.ok().and_then(HostPointer::new);
        let pointer = pointer.ok_or(opencl3::error_codes::CL_MEM_OBJECT_ALLOCATION_FAILURE);
        let svm = Svm {
            pointer: pointer.called("clSVMAlloc")?,
            context: context.handle().clone(),
            _share_of_limit: share,
        };
        // SAFETY: a buffer over a whole SVM allocation shares its storage (Creating Buffer
        // Objects), and `svm` outlives the buffer.
        let mem = unsafe {
            context.create_buffer_at(cl::CL_MEM_USE_HOST_PTR, size, svm.pointer.get().cast())
        }?;
        Ok(new(mem, Origin::Svm(svm)))
    }

    /// Allocates a buffer that starts as a copy of `bytes`, without queueing a command.
    pub(super) fn copy_of(context: &Context, bytes: &[u8]) -> Result<Self> {
        let mem = context.create_buffer_from(bytes)?;
        Ok(Self::of(mem, Origin::Copied, bytes.len(), DRIVER_ALIGNMENT))
    }

    pub(super) fn of_image(mem: MemHandle, geometry: Geometry, size: usize) -> Self {
        Self::of(mem, Origin::Image(geometry), size, DRIVER_ALIGNMENT)
    }

    /// Whether [`adopt`](Self::adopt) can use the memory of `elements` as a buffer's, with no copy.
    pub(super) fn can_adopt<T: Element>(context: &Context, elements: &[T]) -> bool {
        // OpenCL C aligns a vector to its size, which for a `float8` is more than `malloc` gives.
        let is_vector = Lanes::of(T::C_TYPE).is_some_and(Lanes::is_vector);
        let alignment = if is_vector { size_of::<T>().max(MAX_ALIGNMENT) } else { MAX_ALIGNMENT };
        context.maps_without_copying()
            && !elements.is_empty()
            && elements.as_ptr().addr().is_multiple_of(alignment)
    }

    /// Creates a buffer that uses the memory of `elements` as its storage. The vector is freed when
    /// the buffer is released, which must not happen before the buffer's commands have ended.
    pub(super) fn adopt<T: Element>(context: &Context, mut elements: Vec<T>) -> Result<Self> {
        extern "C" fn free<T>(_: cl_mem, elements: *mut c_void) {
            // SAFETY: this is the box made below, and the driver calls once.
            drop(unsafe { Box::from_raw(elements.cast::<Vec<T>>()) });
        }

        let (size, host) = (size_of_val(&*elements), elements.as_mut_ptr().cast::<c_void>());
        context.check_size(size)?;
        // SAFETY: from here on only the driver touches the elements. They are freed by the
        // callback, or on failure after the buffer, which no command has used.
        let mem = unsafe { context.create_buffer_at(cl::CL_MEM_USE_HOST_PTR, size, host) }?;
        let elements = Box::into_raw(Box::new(elements)).cast();
        // SAFETY: the callback makes no OpenCL call, and `Vec<T>` may be dropped on any thread.
        let registered =
            unsafe { cl::set_mem_object_destructor_callback(mem.get(), free::<T>, elements) };
        if let Err(error) = registered.called("clSetMemObjectDestructorCallback") {
            drop(mem);
            free::<T>(ptr::null_mut(), elements);
            return Err(error);
        }
        Ok(Self::of(mem, Origin::Adopted, size, alignment_of(host.addr())))
    }

    /// Retains another library's buffer, which must be of this context and hold `size` bytes.
    ///
    /// # Safety
    /// `mem` is a live memory object.
    pub(super) unsafe fn retain(context: &Context, mem: cl_mem, size: usize) -> Result<Self> {
        let info = |name| cl::get_mem_object_info(mem, name).called("clGetMemObjectInfo");
        let refuse = |reason: String| {
            Err(Error::Unsupported { problem: SupportProblem::ForeignBuffer, reason })
        };
        if isize::from(info(cl::CL_MEM_CONTEXT)?) != context.raw() as isize {
            return Err(Error::OtherContext { what: "the cl_mem" });
        }
        if u32::from(info(cl::CL_MEM_TYPE)?) != cl::CL_MEM_OBJECT_BUFFER {
            return refuse("the cl_mem is not a buffer".into());
        }
        let restrictions = cl::CL_MEM_READ_ONLY
            | cl::CL_MEM_WRITE_ONLY
            | cl::CL_MEM_HOST_READ_ONLY
            | cl::CL_MEM_HOST_WRITE_ONLY
            | cl::CL_MEM_HOST_NO_ACCESS;
        if u64::from(info(cl::CL_MEM_FLAGS)?) & restrictions != 0 {
            return refuse(
                "the cl_mem must be readable and writable by both host and device".into(),
            );
        }
        let held = usize::from(info(cl::CL_MEM_SIZE)?);
        if held < size {
            return refuse(format!("the cl_mem holds {held} bytes, but the tensor needs {size}"));
        }
        let alignment = alignment_of(isize::from(info(cl::CL_MEM_HOST_PTR)?) as usize);
        if alignment < MAX_ALIGNMENT {
            return refuse(format!(
                "the cl_mem's host pointer is aligned to {alignment} bytes, not {MAX_ALIGNMENT}"
            ));
        }
        // SAFETY: the object is live, and the handle gets the reference that is made here.
        unsafe {
            cl::retain_mem_object(mem).called("clRetainMemObject")?;
            Ok(Self::of(MemHandle::new(mem), Origin::Foreign, 0, alignment))
        }
    }

    pub(super) fn mem(&self) -> &MemHandle {
        &self.mem
    }

    /// The memory's host address if it is fine-grained SVM, which the host may use without a map.
    pub(super) fn svm(&self) -> Option<HostPointer> {
        if let Origin::Svm(svm) = &self.origin { Some(svm.pointer) } else { None }
    }

    /// The image's dimensions, or `None` if this allocation is a plain buffer.
    pub(super) fn geometry(&self) -> Option<&Geometry> {
        if let Origin::Image(geometry) = &self.origin { Some(geometry) } else { None }
    }

    /// The allocation's size in bytes, which may be more than the object in it uses. It is 0 for
    /// another library's buffer, which does not count towards our memory use.
    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    /// Whether dropping the allocation frees host memory at once, even if a command is still using
    /// it.
    pub(super) fn frees_host_memory(&self) -> bool {
        matches!(self.origin, Origin::Svm(_) | Origin::Adopted)
    }

    /// Whether the pool may reuse the allocation for any other object of its size.
    pub(super) fn is_recyclable(&self) -> bool {
        matches!(self.origin, Origin::Driver | Origin::Svm(_))
    }

    /// The known alignment of the first byte's address on the device, a power of two.
    pub(super) fn alignment(&self) -> usize {
        self.alignment
    }
}

fn alignment_of(address: usize) -> usize {
    1 << (address | DRIVER_ALIGNMENT).trailing_zeros()
}
