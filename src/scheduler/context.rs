//! A context: what its queues share, and whether any of their commands has failed.

use std::any::{Any, TypeId};
use std::collections::VecDeque;
use std::ptr;
use std::sync::{Arc, OnceLock, Weak};

use opencl3::context::context::{CL_CONTEXT_PLATFORM, create_context, retain_context};
use opencl3::types::cl_context;
use parking_lot::{Mutex, RwLock};

use super::command::Status;
use super::raw::ContextHandle;
use super::{Command, Device, DriverResult, TransferPath};
use crate::error::problem::DeviceProblem;
use crate::error::{Error, Result};

/// The commands of one queue whose outcome has not been seen, oldest first.
pub(super) type Log = Mutex<VecDeque<Command>>;

/// Every live context, so that adopting a queue of one finds its record.
static CONTEXTS: Mutex<Vec<Weak<Context>>> = Mutex::new(Vec::new());

/// One device in one OpenCL context.
///
/// Drivers report a failed command only through its own event, and what it should have written
/// may since have been copied anywhere. So every command is logged, the logs are checked before
/// the host sees any data, and one failure fails everything after it.
pub(crate) struct Context {
    /// Declared first, to be released before the context is.
    attachments: RwLock<Vec<(TypeId, Arc<dyn Any + Send + Sync>)>>,
    logs: RwLock<Vec<Arc<Log>>>,
    failure: OnceLock<Error>,
    handle: ContextHandle,
    device: Device,
    path: TransferPath,
}

impl Context {
    pub(super) fn open(device: &Device, path: TransferPath) -> Result<Arc<Self>> {
        // Without it the choice of platform is the loader's, and the `ocl` crate cannot share ours.
        let properties = [CL_CONTEXT_PLATFORM, device.platform_id() as isize, 0];
        let raw = create_context(&[device.id()], properties.as_ptr(), None, ptr::null_mut());
        // SAFETY: a new context comes with one reference.
        let handle = unsafe { ContextHandle::new(raw.called("clCreateContext")?) };
        Ok(Self::register(&mut CONTEXTS.lock(), handle, device.clone(), path))
    }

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
        let (attachments, logs, failure) = Default::default();
        let context = Arc::new(Self { attachments, logs, failure, handle, device, path });
        contexts.retain(|context| context.strong_count() > 0);
        contexts.push(Arc::downgrade(&context));
        context
    }

    pub(crate) fn raw(&self) -> cl_context {
        self.handle.get()
    }

    pub(crate) fn device(&self) -> &Device {
        &self.device
    }

    pub(crate) fn path(&self) -> TransferPath {
        self.path
    }

    /// The context's one `T`, made on first use. This is how the layers above keep pools and
    /// programs. A `T` that held a `Scheduler` would keep the context alive for ever.
    pub(crate) fn attachment<T: Any + Send + Sync, E>(
        &self,
        make: impl FnOnce() -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        let find = |attachments: &[(TypeId, Arc<dyn Any + Send + Sync>)]| {
            let (_, found) = attachments.iter().find(|(id, _)| *id == TypeId::of::<T>())?;
            found.clone().downcast().ok()
        };
        if let Some(found) = find(&self.attachments.read()) {
            return Ok(found);
        }
        // Made outside the lock, as building a program takes long. A race only wastes work.
        let made = Arc::new(make()?);
        let mut attachments = self.attachments.write();
        Ok(find(&attachments).unwrap_or_else(|| {
            attachments.push((TypeId::of::<T>(), made.clone()));
            made
        }))
    }

    pub(super) fn open_log(&self) -> Arc<Log> {
        let log = Arc::<Log>::default();
        self.logs.write().push(log.clone());
        log
    }

    /// Waits for a log's commands and forgets the log. What cannot be confirmed counts as failed.
    pub(super) fn close_log(&self, log: &Arc<Log>) {
        let last = log.lock().back().cloned();
        let _ = last.as_ref().map(Command::outlast);
        let mut commands = log.lock();
        if let Err(error) = self.retire(&mut commands).or_else(|_| self.retire(&mut commands)) {
            self.fail(error);
        }
        drop(commands);
        self.logs.write().retain(|other| !Arc::ptr_eq(other, log));
    }

    /// Makes every later operation fail, and returns the error that they will fail with.
    pub(super) fn fail(&self, error: Error) -> Error {
        self.failure.get_or_init(|| error.into_context_failure()).clone()
    }

    /// Fails if a command is already known to have. Asks the driver nothing.
    #[inline]
    pub(crate) fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |error| Err(error.clone()))
    }

    /// Takes the commands that have ended off the front of a log, noting any failure.
    pub(super) fn retire(&self, log: &mut VecDeque<Command>) -> Result<()> {
        while let Some(oldest) = log.front() {
            match oldest.status()? {
                Status::Unfinished => break,
                Status::Complete => {}
                Status::Failed(error) => drop(self.fail(error)),
            }
            log.pop_front();
        }
        Ok(())
    }

    /// Fails if any command that has ended, on any queue, ended in failure or may have.
    pub(super) fn audit(&self) -> Result<()> {
        for log in self.logs.read().iter() {
            self.retire(&mut log.lock())?;
        }
        if self.device.is_lost()? {
            let reason =
                format!("the connection to {} was lost, and its context with it", self.device);
            self.fail(Error::NoDevice { problem: DeviceProblem::Lost, reason });
        }
        self.check()
    }

    /// Waits for a command. After `Ok`, it and everything that it depends on have succeeded.
    pub(crate) fn wait(&self, command: &Command) -> Result<()> {
        if command.is_settled() {
            return self.check();
        }
        let waited = command.wait();
        // The audit names the call that failed, where the wait could only name itself.
        self.audit().and(waited)?;
        command.settle();
        Ok(())
    }
}
