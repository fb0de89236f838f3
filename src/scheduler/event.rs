//! What a launch returns.

use std::time::Duration;

use super::command::Command;
use super::queue::Scheduler;
use crate::error::problem::SupportProblem;
use crate::error::{Error, Result};

/// A launched kernel. It may be dropped: later operations on the kernel's objects wait anyway.
///
/// ```
/// use cltensor::{Launch, Program, Tensor};
///
/// let program = Program::build("__kernel void one(__global int *x) { x[get_global_id(0)] = 1; }")?;
/// let mut x = Tensor::<i32, 1>::new([64])?;
/// // SAFETY: there is one work-item for each element.
/// let event = unsafe { program.kernel("one")?.launch(Launch::new(x.shape()).timed(), (&mut x,)) }?;
/// println!("it ran for {:?}", event.duration()?);
/// # Ok::<(), cltensor::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Event {
    /// The kernel's command. `None` for a launch of no work-items, which queues nothing.
    command: Option<Command>,
    scheduler: Scheduler,
    timed: bool,
}

impl Event {
    pub(crate) fn new(command: Option<Command>, scheduler: Scheduler, timed: bool) -> Self {
        Self { command, scheduler, timed }
    }

    /// Waits for the kernel, and reports its failure or that of anything before it.
    pub fn wait(&self) -> Result<()> {
        let context = self.scheduler.context();
        self.command.as_ref().map_or_else(|| context.check(), |command| context.wait(command))
    }

    /// How long the kernel ran, by the device's clock.
    ///
    /// It is an error unless the launch was [`timed`](crate::Launch::timed), or went to a
    /// [profiling queue](Scheduler::new_profiling_queue). It waits for the kernel.
    pub fn duration(&self) -> Result<Duration> {
        if !self.timed && !self.scheduler.is_profiling() {
            let reason = "the launch was not timed: start it with `Launch::new(shape).timed()`, \
                          or on a queue from `new_profiling_queue()`";
            return Err(Error::Unsupported {
                problem: SupportProblem::UntimedEvent,
                reason: reason.into(),
            });
        }
        self.wait()?;
        let Some(command) = &self.command else { return Ok(Duration::ZERO) };
        let interval = command.interval()?;
        Ok(Duration::from_nanos(interval.end - interval.start))
    }
}
