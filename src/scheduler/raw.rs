//! Owned OpenCL handles, and status codes as errors.
//!
//! opencl3's own wrappers panic when a release fails, so the handles are owned here instead.

use std::ffi::c_void;

use opencl3::error_codes::{ClError, error_text};

use crate::error::{Error, Result};

/// Turns a failed OpenCL status code into an error that names the call.
pub(crate) trait DriverResult<T> {
    fn called(self, call: &'static str) -> Result<T>;
}

impl<T> DriverResult<T> for Result<T, i32> {
    #[inline]
    fn called(self, call: &'static str) -> Result<T> {
        self.map_err(|code| Error::Driver {
            call,
            code,
            name: error_text(code),
            context_failed: false,
        })
    }
}

impl<T> DriverResult<T> for Result<T, ClError> {
    fn called(self, call: &'static str) -> Result<T> {
        self.map_err(|error| error.0).called(call)
    }
}

macro_rules! handles {
    ($($name:ident released by $release:path;)*) => {$(
        /// One reference to a live OpenCL object, released on drop.
        #[derive(Debug)]
        pub(crate) struct $name(*mut c_void);

        impl $name {
            /// # Safety
            /// `raw` is a live object of this type, and the caller gives up one reference to it.
            pub(crate) unsafe fn new(raw: *mut c_void) -> Self {
                Self(raw)
            }

            #[inline]
            #[allow(dead_code, reason = "a device's handle is only held")]
            pub(crate) fn get(&self) -> *mut c_void {
                self.0
            }
        }

        impl Drop for $name {
            fn drop(&mut self) {
                // SAFETY: `new` was given this reference, and nothing uses it afterwards.
                // A failed release has no remedy and harms no data.
                let _ = unsafe { $release(self.0) };
            }
        }

        // SAFETY: OpenCL objects belong to no thread (Multiple Host Threads).
        unsafe impl Send for $name {}
        // SAFETY: every call is thread-safe but for setting a kernel's arguments (Multiple Host
        // Threads), which is an unsafe call that is made under a lock.
        unsafe impl Sync for $name {}
    )*};
}

handles! {
    DeviceHandle released by opencl3::device::release_device;
    ContextHandle released by opencl3::context::context::release_context;
    QueueHandle released by opencl3::command_queue::release_command_queue;
    EventHandle released by opencl3::event::release_event;
    MemHandle released by opencl3::memory::release_mem_object;
    SamplerHandle released by cl3::sampler::release_sampler;
    ProgramHandle released by opencl3::program::release_program;
    KernelHandle released by opencl3::kernel::release_kernel;
}
