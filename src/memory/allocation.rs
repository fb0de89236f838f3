//! A `cl_mem`, and the host memory behind it where there is any.

use std::ffi::c_void;
use std::ptr::{self, NonNull};

use opencl3::memory::{self as cl, CL_MEM_READ_WRITE};
use opencl3::types::{cl_mem, cl_mem_flags};

use crate::element::{Element, MAX_ALIGNMENT};
use crate::error::problem::SupportProblem;
use crate::error::{Error, Result};
use crate::scheduler::{Context, DriverResult, MemHandle, Scheduler, TransferPath};

/// What OpenCL promises for a buffer that the driver allocates: the size of `long16`.
const DRIVER_ALIGNMENT: usize = 128;

/// An address in host memory whose owner says who may use it.
#[derive(Clone, Copy, Debug)]
pub(super) struct HostPointer(NonNull<u8>);

// SAFETY: it is only an address; every access through it is an unsafe block with its own reason.
unsafe impl Send for HostPointer {}
// SAFETY: as for `Send`.
unsafe impl Sync for HostPointer {}

impl HostPointer {
    /// For mappings of no bytes.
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
    /// Keeps the context alive.
    scheduler: Scheduler,
}

impl Drop for Svm {
    fn drop(&mut self) {
        // SAFETY: the pointer is this context's, our `cl_mem` over it has been released, and
        // `Buffer`'s drop has waited for the commands that used it. Other code that retained the
        // `cl_mem` may not use it past its owner: see `cl_buffer` and `from_cl_buffer`.
        let _ = unsafe { cl::svm_free(self.scheduler.context().raw(), self.pointer.get().cast()) };
    }
}

/// The memory of a buffer that is not empty.
pub(super) struct Allocation {
    /// Declared before `svm`, which must outlive it (SVM Sharing Granularity).
    mem: MemHandle,
    svm: Option<Svm>,
    alignment: usize,
}

impl Context {
    /// A buffer with no contents yet, in memory of the driver's.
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

    /// Not every driver enforces its own limit.
    pub(super) fn check_size(&self, size: usize) -> Result<()> {
        let (requested, limit) = (size as u64, self.device().max_buffer_size());
        if requested > limit { Err(Error::TooLarge { requested, limit }) } else { Ok(()) }
    }

    /// Whether maps use the very memory that the device does.
    fn maps_without_copying(&self) -> bool {
        self.path() == TransferPath::InPlace && self.device().shares_host_memory()
    }
}

impl Allocation {
    /// `size` bytes with unspecified contents.
    pub(super) fn new(scheduler: &Scheduler, size: usize) -> Result<Self> {
        let context = scheduler.context();
        context.check_size(size)?;
        let shared = context.maps_without_copying();
        if !(shared && context.device().has_fine_grained_svm()) {
            let flags = if shared { cl::CL_MEM_ALLOC_HOST_PTR } else { 0 };
            let mem = context.create_buffer(flags, size)?;
            return Ok(Self { mem, svm: None, alignment: DRIVER_ALIGNMENT });
        }
        let flags = CL_MEM_READ_WRITE | cl::CL_MEM_SVM_FINE_GRAIN_BUFFER;
        // SAFETY: the device reports fine-grained buffers, and the alignment is a valid one.
        let raw = unsafe { cl::svm_alloc(context.raw(), flags, size, DRIVER_ALIGNMENT as u32) };
        // The call has no error code: it fails by returning null.
        let pointer = raw.ok().and_then(HostPointer::new);
        let pointer = pointer.ok_or(opencl3::error_codes::CL_MEM_OBJECT_ALLOCATION_FAILURE);
        let svm = Svm { pointer: pointer.called("clSVMAlloc")?, scheduler: scheduler.clone() };
        // SAFETY: a buffer over a whole SVM allocation shares its storage (Creating Buffer
        // Objects), and `svm` outlives the buffer.
        let mem = unsafe {
            context.create_buffer_at(cl::CL_MEM_USE_HOST_PTR, size, svm.pointer.get().cast())
        }?;
        Ok(Self { mem, svm: Some(svm), alignment: DRIVER_ALIGNMENT })
    }

    /// Whether [`adopt`](Self::adopt) can take these elements.
    pub(super) fn can_adopt<T>(context: &Context, elements: &[T]) -> bool {
        context.maps_without_copying()
            && !elements.is_empty()
            && elements.as_ptr().addr().is_multiple_of(MAX_ALIGNMENT)
    }

    /// A buffer whose storage is `elements`. They are freed when the driver has done with them.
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
        Ok(Self { mem, svm: None, alignment: alignment_of(host.addr()) })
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
            Ok(Self { mem: MemHandle::new(mem), svm: None, alignment })
        }
    }

    pub(super) fn mem(&self) -> &MemHandle {
        &self.mem
    }

    /// The memory itself, if the host may use it without a map.
    pub(super) fn svm(&self) -> Option<HostPointer> {
        self.svm.as_ref().map(|svm| svm.pointer)
    }

    /// A power of two that the address of the first byte is a multiple of, on the device.
    pub(super) fn alignment(&self) -> usize {
        self.alignment
    }
}

fn alignment_of(address: usize) -> usize {
    1 << (address | DRIVER_ALIGNMENT).trailing_zeros()
}
