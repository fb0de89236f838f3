//! Compiling OpenCL C, for the library's own kernels and for users'.

use std::ffi::CStr;
use std::ptr;

use opencl3::error_codes::{CL_BUILD_PROGRAM_FAILURE, CL_INVALID_BUILD_OPTIONS};
use opencl3::program as cl;

use super::{Context, DriverResult, KernelHandle, ProgramHandle};
use crate::error::{Error, Result};

impl Context {
    /// Builds a source. A compiler's complaint is an `Error::Build` with the raw log.
    pub(crate) fn compile(&self, source: &str, options: &CStr) -> Result<ProgramHandle> {
        // cl3 crashes on an empty string, and on more than one.
        let source = format!("{source}\n");
        let raw = cl::create_program_with_source(self.raw(), &[&source]);
        // SAFETY: a new program comes with one reference.
        let program = unsafe { ProgramHandle::new(raw.called("clCreateProgramWithSource")?) };
        let device = self.device().id();
        let built = cl::build_program(program.get(), &[device], options, None, ptr::null_mut());
        if let Err(
            error @ Error::Driver {
                code: CL_BUILD_PROGRAM_FAILURE | CL_INVALID_BUILD_OPTIONS, ..
            },
        ) = built.called("clBuildProgram")
        {
            let log = cl::get_program_build_info(program.get(), device, cl::CL_PROGRAM_BUILD_LOG);
            let log = String::from(log.called("clGetProgramBuildInfo")?);
            return Err(Error::Build { log: format!("{}\n{error}", log.trim()).trim().to_owned() });
        }
        built.called("clBuildProgram").map(|()| program)
    }
}

impl ProgramHandle {
    pub(crate) fn create_kernel(&self, name: &CStr) -> Result<KernelHandle> {
        let raw = opencl3::kernel::create_kernel(self.get(), name).called("clCreateKernel")?;
        // SAFETY: a new kernel comes with one reference, and keeps its program alive.
        Ok(unsafe { KernelHandle::new(raw) })
    }
}

impl KernelHandle {
    /// # Safety
    /// No other thread uses the kernel, and `value` is the bytes of what parameter `index` takes.
    /// A buffer must stay alive until the kernel has been queued.
    #[inline]
    pub(crate) unsafe fn set_arg<T: ?Sized>(&self, index: u32, value: &T) -> Result<()> {
        let (size, value) = (size_of_val(value), ptr::from_ref(value).cast());
        // SAFETY: the caller's contract; the driver copies the bytes during the call.
        unsafe { opencl3::kernel::set_kernel_arg(self.get(), index, size, value) }
            .called("clSetKernelArg")
    }
}
