//! The scheduler: an in-order queue, and the one way onto it.

use std::sync::Arc;
use std::{fmt, ptr};

use opencl3::command_queue as cl;
use opencl3::types::{cl_command_queue, cl_event};
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::command::Command;
use super::context::Context;
use super::device::{Device, TransferPath};
use super::exit;
use super::log::Log;
use super::raw::{DriverResult, EventHandle, QueueHandle};
use crate::error::problem::SupportProblem;
use crate::error::{Error, Result};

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
    log: Arc<Log>,
    profiling: Profiling,
    /// The second queue, with profiling on, that timed and profiled commands go to if this queue
    /// has no profiling.
    profiling_sibling: Mutex<Option<Scheduler>>,
    context: Arc<Context>,
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.context.logs().close(&self.log);
    }
}

/// Whether the device times a queue's commands. That costs NVIDIA's driver 8 µs for each.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Profiling {
    Off,
    On,
}

impl Context {
    /// A new in-order queue that no scheduler owns.
    pub(crate) fn create_queue(&self) -> Result<QueueHandle> {
        self.create_queue_with(Profiling::Off)
    }

    fn create_queue_with(&self, profiling: Profiling) -> Result<QueueHandle> {
        let properties = if profiling == Profiling::On { cl::CL_QUEUE_PROFILING_ENABLE } else { 0 };
        // SAFETY: the device is the context's, every device has profiling (Querying Devices),
        // and a new queue comes with one reference.
        unsafe {
            let raw = cl::create_command_queue(self.raw(), self.device().id(), properties);
            Ok(QueueHandle::new(raw.called("clCreateCommandQueue")?))
        }
    }
}

impl Scheduler {
    /// Opens a new context on a device.
    pub fn new(device: &Device) -> Result<Self> {
        Self::with_transfer_path(device, device.transfer_path()?)
    }

    /// Opens a new context that maps buffers as `path` says, in place or staged, whatever
    /// `CLTENSOR_TRANSFER` says.
    pub fn with_transfer_path(device: &Device, path: TransferPath) -> Result<Self> {
        Self::open_queue(Context::open(device, path)?, Profiling::Off)
    }

    /// Another queue on the same context. Work on different queues may overlap.
    pub fn new_queue(&self) -> Result<Self> {
        Self::open_queue(self.0.context.clone(), Profiling::Off)
    }

    /// Another queue on the same context, where every launch has a
    /// [`duration`](crate::Event::duration) and none waits. Timing slows each command a little.
    ///
    /// ```
    /// use cltensor::{Launch, Program, Scheduler, Tensor};
    ///
    /// let queue = Scheduler::get()?.new_profiling_queue()?;
    /// let program = Program::build("__kernel void one(__global int *x) { x[get_global_id(0)] = 1; }")?;
    /// let mut x = Tensor::<i32, 1>::new([64])?;
    /// // SAFETY: there is one work-item for each element.
    /// let event = unsafe { program.kernel("one")?.launch(Launch::new([64]).on(&queue), (&mut x,)) }?;
    /// println!("it ran for {:?}", event.duration()?);
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn new_profiling_queue(&self) -> Result<Self> {
        Self::open_queue(self.0.context.clone(), Profiling::On)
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
            Ok(Self::wrap(QueueHandle::new(queue), context, Profiling::Off))
        }
    }

    fn open_queue(context: Arc<Context>, profiling: Profiling) -> Result<Self> {
        Ok(Self::wrap(context.create_queue_with(profiling)?, context, profiling))
    }

    fn wrap(handle: QueueHandle, context: Arc<Context>, profiling: Profiling) -> Self {
        let (log, profiling_sibling) = (Log::of_new_queue(handle), Mutex::default());
        Self(Arc::new(Queue { log, profiling, profiling_sibling, context }))
    }

    /// Waits for everything on this queue, and reports a command that failed.
    pub fn finish(&self) -> Result<()> {
        let last = self.0.log.newest();
        let finished = self.wait_until_idle();
        self.context().check_ended_commands().and(finished)?;
        last.iter().for_each(Command::confirm);
        Ok(())
    }

    /// Waits for everything on this queue, other libraries' work included.
    pub(crate) fn wait_until_idle(&self) -> Result<()> {
        if !self.device().finishes_flushed_commands() {
            self.unflushed_marker()?;
        }
        cl::finish(self.cl_queue()).called("clFinish")
    }

    /// Why this context is dead, if it is: the error that all of its operations now return.
    ///
    /// It looks at the commands that have ended, on every queue, and waits for none. To carry on,
    /// open a new scheduler, and perhaps [make it the default](Self::set_default).
    ///
    /// ```
    /// use cltensor::Scheduler;
    ///
    /// let scheduler = Scheduler::get()?;
    /// if let Some(error) = scheduler.failure() {
    ///     eprintln!("starting again: {error}");
    ///     Scheduler::set_default(Scheduler::new(scheduler.device())?)?;
    /// }
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn failure(&self) -> Option<Error> {
        // A query that the driver refuses does not show the context to be dead.
        let _ = self.context().check_ended_commands();
        self.context().check().err()
    }

    /// The device that the queue feeds.
    pub fn device(&self) -> &Device {
        self.context().device()
    }

    /// How this context maps buffers to the host: in place, or through a staging copy.
    pub fn transfer_path(&self) -> TransferPath {
        self.context().path()
    }

    /// The raw queue, for other OpenCL libraries. It is valid while this scheduler lives.
    pub fn cl_queue(&self) -> cl_command_queue {
        self.0.log.cl_queue()
    }

    /// Whether two schedulers have one context, so that their objects and programs can be used
    /// together.
    pub fn shares_context_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0.context, &other.0.context)
    }

    /// Fails, blaming `what`, unless `other` is of this context.
    pub(crate) fn check_context_of(&self, what: &'static str, other: &Self) -> Result<()> {
        if self.shares_context_with(other) { Ok(()) } else { Err(Error::OtherContext { what }) }
    }

    #[inline]
    pub(crate) fn context(&self) -> &Context {
        &self.0.context
    }

    /// Whether `command` is on this queue.
    #[inline]
    pub(crate) fn has_queued(&self, command: &Command) -> bool {
        command.place().queue == self.0.log.queue()
    }

    /// Queues and logs one command, and does not [`flush`](Self::flush) the queue.
    ///
    /// # Safety
    /// `enqueue` returns a new event for a command on the queue that it is given.
    #[inline]
    pub(crate) unsafe fn enqueue(
        &self,
        call: &'static str,
        enqueue: impl FnOnce(cl_command_queue) -> Result<cl_event, i32>,
    ) -> Result<Command> {
        self.context().logs().append(&self.0.log, call, || {
            // SAFETY: a new event comes with one reference.
            Ok(unsafe { EventHandle::new(enqueue(self.cl_queue()).called(call)?) })
        })
    }

    /// Makes this thread wait for the queue when it ends, since it has launched a kernel there.
    #[inline]
    pub(crate) fn wait_at_thread_exit(&self) {
        exit::wait_at_thread_exit(&self.0.log);
    }

    /// Whether the device times every command of this queue.
    pub(super) fn is_profiling(&self) -> bool {
        self.0.profiling == Profiling::On
    }

    /// Starts the queued commands, which must be done before another queue waits for one (Flush and
    /// Finish). An operation ends with this, unless the driver starts commands by itself, and then
    /// [`order_after`](Self::order_after) does it. A failed flush fails the context.
    #[inline]
    pub(crate) fn flush(&self) -> Result<()> {
        self.context().logs().flush(&self.0.log)
    }

    /// A command that ends when all that is now on the queue has, other libraries' work included.
    pub(crate) fn marker(&self) -> Result<Command> {
        let marker = self.unflushed_marker()?;
        self.flush().map(|()| marker)
    }

    fn unflushed_marker(&self) -> Result<Command> {
        // SAFETY: the wait list is empty, and the call returns a new event.
        unsafe {
            self.enqueue("clEnqueueMarkerWithWaitList", |queue| {
                cl::enqueue_marker_with_wait_list(queue, 0, ptr::null())
            })
        }
    }

    /// Has `work` queue a command that the device times, after this queue's work. Unless this is a
    /// profiling queue, the command goes to another, and is waited for to keep the two in order.
    pub(crate) fn timed(&self, work: impl FnOnce(&Self) -> Result<Command>) -> Result<Command> {
        if self.is_profiling() {
            return work(self);
        }
        let sibling = self.timing_queue()?;
        self.finish()?;
        let command = work(&sibling)?;
        self.context().wait(&command).map(|()| command)
    }

    /// A queue whose commands the device times: this one if it is a profiling queue, or else a
    /// sibling that is made at the first use.
    pub(super) fn timing_queue(&self) -> Result<Self> {
        if self.is_profiling() {
            return Ok(self.clone());
        }
        Ok(match &mut *self.0.profiling_sibling.lock() {
            Some(sibling) => sibling.clone(),
            slot => slot.insert(self.new_profiling_queue()?).clone(),
        })
    }

    /// Holds back later commands on this queue until `commands`, of this context, have ended.
    pub(crate) fn order_after<'c>(
        &self,
        commands: impl IntoIterator<Item = &'c Command>,
    ) -> Result<()> {
        let mut events = SmallVec::<[cl_event; 4]>::new();
        for command in commands.into_iter().filter(|command| !self.has_queued(command)) {
            if let Err(failure) = self.context().check() {
                // A failed flush may have left the command unstarted. A barrier would then wait
                // for ever, while the host's wait flushes it.
                if !command.wait_until_ended() {
                    return Err(failure);
                }
            } else if !command.is_visible_to_other_queues()? {
                if self.device().starts_unflushed_commands() {
                    self.context().logs().flush_queue_of(command)?;
                }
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
            .field("queue", &self.0.log.queue().0)
            .finish()
    }
}

static_assertions::assert_impl_all!(Scheduler: Send, Sync, Clone);
