//! A context: what its queues share, and whether any of their commands has failed.

use std::any::Any;
use std::ptr;
use std::sync::{Arc, Weak};

use opencl3::context::context::{CL_CONTEXT_PLATFORM, create_context, retain_context};
use opencl3::types::cl_context;
use parking_lot::Mutex;

use super::attachments::Attachments;
use super::command::Command;
use super::device::{Device, TransferPath};
use super::log::Logs;
use super::profile::Profiler;
use super::raw::{ContextHandle, DriverResult};
use crate::error::problem::DeviceProblem;
use crate::error::{Error, Result};

/// Every live context, so that wrapping another library's queue can reuse the `Context` of its
/// OpenCL context.
static CONTEXTS: Mutex<Vec<Weak<Context>>> = Mutex::new(Vec::new());

/// One device in one OpenCL context.
pub(crate) struct Context {
    /// The pools, program caches and other state that other modules keep for this context, by type.
    /// It is declared first, so that it is released before the context is.
    attachments: Attachments,
    profiler: Profiler,
    logs: Logs,
    handle: Arc<ContextHandle>,
    device: Device,
    path: TransferPath,
}

impl Context {
    pub(super) fn open(device: &Device, path: TransferPath) -> Result<Arc<Self>> {
        // Unless the platform is named, the loader chooses it, and the `ocl` crate cannot share our
        // context.
        let properties = [CL_CONTEXT_PLATFORM, device.platform_id() as isize, 0];
        let raw = create_context(&[device.id()], properties.as_ptr(), None, ptr::null_mut());
        // SAFETY: a new context comes with one reference.
        let handle = unsafe { ContextHandle::new(raw.called("clCreateContext")?) };
        Ok(Self::register(&mut CONTEXTS.lock(), handle, device.clone(), path))
    }

    /// The `Context` for an OpenCL context that other code made: the one that already wraps it for
    /// this device, or else a new one that retains it.
    ///
    /// # Safety
    /// `raw` is a live context that holds `device`.
    pub(super) unsafe fn adopt(raw: cl_context, device: Device) -> Result<Arc<Self>> {
        let mut contexts = CONTEXTS.lock();
        let mut live = contexts.iter().filter_map(Weak::upgrade);
        if let Some(known) = live.find(|known| known.raw() == raw && known.device == device) {
            return Ok(known);
        }
        let path = device.transfer_path()?;
        // SAFETY: the context is live, and the handle gets the reference that is made here.
        let handle = unsafe {
            retain_context(raw).called("clRetainContext")?;
            ContextHandle::new(raw)
        };
        Ok(Self::register(&mut contexts, handle, device, path))
    }

    fn register(
        contexts: &mut Vec<Weak<Self>>,
        handle: ContextHandle,
        device: Device,
        path: TransferPath,
    ) -> Arc<Self> {
        let ((attachments, profiler, logs), handle) = (Default::default(), Arc::new(handle));
        let context = Arc::new(Self { attachments, profiler, logs, handle, device, path });
        contexts.retain(|context| context.strong_count() > 0);
        contexts.push(Arc::downgrade(&context));
        context
    }

    pub(crate) fn raw(&self) -> cl_context {
        self.handle.get()
    }

    /// The OpenCL context's handle. A pool or a cache that is stored in this `Context` holds it to
    /// keep that context alive without keeping this `Context`.
    pub(crate) fn handle(&self) -> &Arc<ContextHandle> {
        &self.handle
    }

    pub(crate) fn device(&self) -> &Device {
        &self.device
    }

    pub(crate) fn path(&self) -> TransferPath {
        self.path
    }

    /// The context's one `T`, made on first use. This is how other modules keep pools and programs.
    /// A `T` that held a `Scheduler` would keep the context alive for ever.
    pub(crate) fn attachment<T: Any + Send + Sync, E>(
        &self,
        make: impl FnOnce() -> Result<T, E>,
    ) -> Result<&T, E> {
        // Threads that race may each make one, which only wastes work.
        self.attachments.get().map_or_else(|| Ok(self.attachments.get_or_insert(make()?)), Ok)
    }

    #[inline]
    pub(super) fn logs(&self) -> &Logs {
        &self.logs
    }

    #[inline]
    pub(crate) fn profiler(&self) -> &Profiler {
        &self.profiler
    }

    /// Fails if a command is already known to have failed. Asks the driver nothing.
    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        self.logs.failure().map_or(Ok(()), |error| Err(error.clone()))
    }

    /// Asks the driver, and fails if any command that has ended, on any queue, failed or may have.
    pub(super) fn check_ended_commands(&self) -> Result<()> {
        self.logs.retire_all_ended()?;
        if self.device.is_lost()? {
            let reason =
                format!("the connection to {} was lost, and its context with it", self.device);
            self.logs.fail(Error::NoDevice { problem: DeviceProblem::Lost, reason });
        }
        self.check()
    }

    /// Waits for a command. After `Ok`, it and everything that it depends on have succeeded.
    pub(crate) fn wait(&self, command: &Command) -> Result<()> {
        if command.is_confirmed() {
            return self.check();
        }
        let waited = command.wait();
        // The log's error comes first: it names the call that failed, not `clWaitForEvents`.
        self.check_ended_commands().and(waited)?;
        command.confirm();
        Ok(())
    }
}
