//! Having the device time each command of a context.
//!
//! OpenCL times only the commands of a queue that was made for it, which slows them. So a profiled
//! command goes to a sibling queue, and the scheduler's own is held back until it has ended.

use opencl3::types::{cl_command_queue, cl_event};

use super::activity::Work;
use super::report::Profile;
use crate::error::Result;
use crate::scheduler::command::Command;
use crate::scheduler::queue::Scheduler;

impl Scheduler {
    /// Runs `work`, and gives its result with the device's time for each call, kernel, fill and
    /// transfer that was queued meanwhile, on any queue of this context and from any thread.
    ///
    /// It waits for those commands. They keep their order, also with other libraries' commands on
    /// [`cl_queue`](Self::cl_queue), but each costs the host more while it is profiled.
    ///
    /// ```
    /// use cltensor::{Scheduler, Tensor, compute};
    ///
    /// let mut values = Tensor::from_slice([3], &[1.0f32, 2.0, 3.0])?;
    /// let (outcome, profile) =
    ///     Scheduler::get()?.profile(|| compute::update(&mut values, (), |x, _, ()| x * x))?;
    /// outcome?;
    /// assert_eq!(profile.launches(), 1);
    /// println!("{profile}");
    /// # Ok::<(), cltensor::Error>(())
    /// ```
    pub fn profile<R>(&self, work: impl FnOnce() -> R) -> Result<(R, Profile)> {
        let context = self.context();
        context.check()?;
        let started = context.profiler().start();
        let result = work();
        Ok((result, started.stop().finish(|command| context.wait(command))?))
    }

    /// Queues a command, as [`enqueue`](Self::enqueue) does, and times it if a profile is being
    /// taken. It then runs on a second queue that has timing, in order with the scheduler's own.
    ///
    /// # Safety
    /// As for `enqueue`.
    #[inline]
    pub(crate) unsafe fn enqueue_work(
        &self,
        call: &'static str,
        work: Work<'_>,
        mut enqueue: impl FnMut(cl_command_queue) -> Result<cl_event, i32>,
    ) -> Result<Command> {
        // SAFETY: the caller's contract.
        unsafe {
            match self.context().profiler().is_on() {
                true => self.enqueue_timed(call, work, &mut enqueue),
                false => self.enqueue(call, enqueue),
            }
        }
    }

    /// Queues a command on the profiling sibling of this queue, in order with this queue's commands
    /// before and after it, and records it in the profiles that are being taken.
    ///
    /// # Safety
    /// As for [`enqueue`](Self::enqueue).
    #[cold]
    unsafe fn enqueue_timed(
        &self,
        call: &'static str,
        work: Work<'_>,
        enqueue: &mut dyn FnMut(cl_command_queue) -> Result<cl_event, i32>,
    ) -> Result<Command> {
        let timing_queue = self.timing_queue()?;
        if timing_queue != *self {
            timing_queue.order_after([&self.marker()?])?;
        }
        // SAFETY: the caller's contract.
        let command = unsafe { timing_queue.enqueue(call, enqueue) }?;
        self.context().profiler().note_command(work, &command);
        // The caller must get the command whatever happens now, as it may be using host memory. If
        // this queue cannot be made to follow it, nothing more may run.
        if let Err(error) = timing_queue.flush().and_then(|()| self.order_after([&command])) {
            self.context().logs().fail(error);
        }
        Ok(command)
    }
}
