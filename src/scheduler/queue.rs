//! The scheduler: an in-order queue, and the one way onto it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{fmt, ptr};

use opencl3::command_queue as cl;
use opencl3::types::{cl_command_queue, cl_command_queue_properties, cl_event};
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::context::Log;
use super::raw::EventHandle;
use super::{Command, Context, Device, DriverResult, QueueHandle, TransferPath};
use crate::error::problem::SupportProblem;
use crate::error::{Error, Result};

/// A program that never waits still has its log trimmed, each time it grows by this many.
const LOG_TRIM_INTERVAL: usize = 64;

/// Unlike a queue's handle, it is never used again after the queue is gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct QueueId(u64);

/// A device, a context and an in-order queue. Clones share the queue.
///
/// Operations on one buffer take effect in program order, whichever queues they use. Dropping
/// the last clone, with every object made on it, waits for the queue's work.
///
/// ```
/// use cltensor::{Scheduler, Tensor};
///
/// let second = Scheduler::get()?.new_queue()?;
/// let mut tensor = Tensor::<f32, 1>::new_on(&second, [1024])?;
/// tensor.fill(1.0)?;
/// second.finish()?;
/// # Ok::<(), cltensor::Error>(())
/// ```
#[derive(Clone)]
pub struct Scheduler(Arc<Queue>);

struct Queue {
    id: QueueId,
    log: Arc<Log>,
    handle: QueueHandle,
    /// For timed launches. Profiling costs NVIDIA's driver 8 µs a command, so only this has it.
    profiling_sibling: Mutex<Option<Scheduler>>,
    context: Arc<Context>,
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.context.close_log(&self.log);
    }
}

impl Context {
    /// A new in-order queue that no scheduler owns.
    pub(crate) fn create_queue(&self) -> Result<QueueHandle> {
        self.create_queue_with(0)
    }

    /// The only property that is ever asked for is profiling.
    fn create_queue_with(&self, properties: cl_command_queue_properties) -> Result<QueueHandle> {
        // SAFETY: the device is the context's, every device has profiling (Querying Devices),
        // and a new queue comes with one reference.
        unsafe {
            let raw = cl::create_command_queue(self.raw(), self.device().id(), properties);
            Ok(QueueHandle::new(raw.called("clCreateCommandQueue")?))
        }
    }
}

impl Scheduler {
    /// The process's default scheduler, on [`Device::preferred`]. It is opened on first use.
    pub fn get() -> Result<Self> {
        static DEFAULT: Mutex<Option<Scheduler>> = Mutex::new(None);
        let mut default = DEFAULT.lock();
        match &*default {
            Some(scheduler) => Ok(scheduler.clone()),
            None => Ok(default.insert(Self::new(&Device::preferred()?)?).clone()),
        }
    }

    /// Opens a new context on a device.
    pub fn new(device: &Device) -> Result<Self> {
        Self::with_transfer_path(device, device.transfer_path()?)
    }

    /// Opens a new context whose maps take `path`, whatever `CLTENSOR_TRANSFER` says.
    pub fn with_transfer_path(device: &Device, path: TransferPath) -> Result<Self> {
        let context = Context::open(device, path)?;
        Ok(Self::wrap(context.create_queue()?, context))
    }

    /// Another queue on the same context. Work on different queues may overlap.
    pub fn new_queue(&self) -> Result<Self> {
        Ok(Self::wrap(self.context().create_queue()?, self.0.context.clone()))
    }

    /// Adopts a queue that other OpenCL code made, and retains it. It must be in-order.
    ///
    /// # Safety
    /// `queue` is a live `cl_command_queue` from the OpenCL loader that this library loads, and
    /// stays in-order.
    pub unsafe fn from_cl_queue(queue: cl_command_queue) -> Result<Self> {
        #[cfg(target_os = "android")]
        super::android::name_the_library();
        let info = |name| cl::get_command_queue_info(queue, name).called("clGetCommandQueueInfo");
        let properties = u64::from(info(cl::CL_QUEUE_PROPERTIES)?);
        if properties & cl::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0 {
            let reason = "the queue is out-of-order; a scheduler needs an in-order one".into();
            return Err(Error::Unsupported { problem: SupportProblem::ForeignQueue, reason });
        }
        let handle = |name| info(name).map(|info| isize::from(info) as *mut _);
        let device = Device::query(handle(cl::CL_QUEUE_DEVICE)?)?.usable()?;
        // SAFETY: the caller vouches for the queue, which keeps its context alive. The handle
        // gets the reference that is made here.
        unsafe {
            let context = Context::adopt(handle(cl::CL_QUEUE_CONTEXT)?, device)?;
            cl::retain_command_queue(queue).called("clRetainCommandQueue")?;
            Ok(Self::wrap(QueueHandle::new(queue), context))
        }
    }

    fn wrap(handle: QueueHandle, context: Arc<Context>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = QueueId(NEXT_ID.fetch_add(1, Ordering::Relaxed));
        Self(Arc::new(Queue {
            id,
            log: context.open_log(),
            handle,
            profiling_sibling: Mutex::default(),
            context,
        }))
    }

    /// Waits for everything on this queue, and reports a command that failed.
    pub fn finish(&self) -> Result<()> {
        let last = self.0.log.lock().back().cloned();
        let finished = cl::finish(self.cl_queue()).called("clFinish");
        self.context().audit().and(finished)?;
        last.iter().for_each(Command::settle);
        Ok(())
    }

    /// The device that the queue feeds.
    pub fn device(&self) -> &Device {
        self.context().device()
    }

    /// The path that maps take in this context.
    pub fn transfer_path(&self) -> TransferPath {
        self.context().path()
    }

    /// The raw queue, for other OpenCL libraries. It is valid while this scheduler lives.
    pub fn cl_queue(&self) -> cl_command_queue {
        self.0.handle.get()
    }

    /// Whether objects and programs of the two can be used together.
    pub fn shares_context_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0.context, &other.0.context)
    }

    /// Fails, blaming `what`, unless `other` is of this context.
    pub(crate) fn check_context_of(&self, what: &'static str, other: &Self) -> Result<()> {
        if self.shares_context_with(other) { Ok(()) } else { Err(Error::OtherContext { what }) }
    }

    pub(crate) fn context(&self) -> &Context {
        &self.0.context
    }

    pub(crate) fn queued(&self, command: &Command) -> bool {
        command.queue() == self.0.id
    }

    /// Queues and logs one command. The caller flushes.
    ///
    /// # Safety
    /// `enqueue` returns a new event for a command on the queue that it is given.
    pub(crate) unsafe fn enqueue(
        &self,
        call: &'static str,
        enqueue: impl FnOnce(cl_command_queue) -> Result<cl_event, i32>,
    ) -> Result<Command> {
        // Held across the call, so that the log has the queue's order.
        let mut log = self.0.log.lock();
        if log.len() % LOG_TRIM_INTERVAL == LOG_TRIM_INTERVAL - 1 {
            self.context().retire(&mut log)?;
        }
        // SAFETY: a new event comes with one reference.
        let event = unsafe { EventHandle::new(enqueue(self.cl_queue()).called(call)?) };
        let command = Command::new(event, call, self.0.id);
        log.push_back(command.clone());
        Ok(command)
    }

    /// Starts the queued commands. Every operation ends with this, so any queue may wait for any
    /// command (Flush and Finish). After a failure that no longer holds, so it fails the context.
    pub(crate) fn flush(&self) -> Result<()> {
        cl::flush(self.cl_queue()).called("clFlush").map_err(|error| self.context().fail(error))
    }

    /// A command that ends when all that is now on the queue has, other libraries' work included.
    pub(crate) fn marker(&self) -> Result<Command> {
        // SAFETY: the wait list is empty, and the call returns a new event.
        let marker = unsafe {
            self.enqueue("clEnqueueMarkerWithWaitList", |queue| {
                cl::enqueue_marker_with_wait_list(queue, 0, ptr::null())
            })
        }?;
        self.flush().map(|()| marker)
    }

    /// Has `work` queue a command that the device times, after this queue's work, and waits for it.
    pub(crate) fn timed(&self, work: impl FnOnce(&Self) -> Result<Command>) -> Result<Command> {
        let sibling = match &mut *self.0.profiling_sibling.lock() {
            Some(sibling) => sibling.clone(),
            slot => {
                let queue = self.context().create_queue_with(cl::CL_QUEUE_PROFILING_ENABLE)?;
                slot.insert(Self::wrap(queue, self.0.context.clone())).clone()
            }
        };
        self.finish()?;
        let command = work(&sibling)?;
        self.context().wait(&command).map(|()| command)
    }

    /// Holds back later commands on this queue until `commands`, of this context, have ended.
    pub(crate) fn order_after<'c>(
        &self,
        commands: impl IntoIterator<Item = &'c Command>,
    ) -> Result<()> {
        let mut events = SmallVec::<[cl_event; 4]>::new();
        for command in commands.into_iter().filter(|command| !self.queued(command)) {
            if let Err(failure) = self.context().check() {
                // It may never have been flushed, so a barrier could hang where a wait cannot.
                if !command.outlast() {
                    return Err(failure);
                }
            } else if !command.is_visible()? {
                events.push(command.event());
            }
        }
        if events.is_empty() {
            return Ok(());
        }
        // SAFETY: the events are borrowed from live commands, and the call returns a new one.
        let barrier = unsafe {
            self.enqueue("clEnqueueBarrierWithWaitList", |queue| {
                cl::enqueue_barrier_with_wait_list(queue, events.len() as u32, events.as_ptr())
            })
        };
        barrier.map(drop)
    }
}

/// Equal schedulers are clones: they feed the same queue.
impl PartialEq for Scheduler {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Scheduler {}

impl fmt::Debug for Scheduler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scheduler")
            .field("device", &self.device().name())
            .field("transfer_path", &self.transfer_path())
            .field("queue", &self.0.id.0)
            .finish()
    }
}

static_assertions::assert_impl_all!(Scheduler: Send, Sync, Clone);
