//! What every launch goes through: its sizes, queue and arguments are checked, and it is queued.

use std::iter;

use opencl3::types::cl_mem;
use smallvec::SmallVec;

use super::abi::Report;
use super::argument::{Arg, Value};
use super::check::{self, OTHER_CONTEXT};
use super::grid::{Grid, Launch};
use super::loaded::{LoadedKernel, LoadedProgram};
use crate::error::problem::LaunchProblem;
use crate::error::{Error, Result};
use crate::memory::{Access, submit};
use crate::scheduler::{Command, Event, Scheduler};

impl LoadedProgram {
    /// Launches the kernel at `position`.
    ///
    /// # Safety
    /// The program was built for the context of `default_queue`. The rest is as for
    /// [`Kernel::launch`](crate::Kernel::launch).
    pub(super) unsafe fn launch(
        &self,
        position: usize,
        default_queue: &Scheduler,
        launch: Launch,
        arguments: &[Arg<'_>],
    ) -> Result<Event> {
        let kernel = &self.kernels[position];
        let grid = launch.grid(&kernel.built.interface);
        let grid = grid.map_err(|(problem, reason)| kernel.refusal(problem, reason))?;
        let scheduler = launch.scheduler.unwrap_or_else(|| default_queue.clone());
        if !scheduler.shares_context_with(default_queue) {
            let reason = format!("the queue {OTHER_CONTEXT}");
            return Err(kernel.refusal(LaunchProblem::OtherContext, reason));
        }
        check::arguments(kernel, &self.probes, &scheduler, arguments)?;
        if grid.global.contains(&0) {
            scheduler.context().check()?;
            return Ok(Event::new(None, scheduler, launch.timed));
        }
        // SAFETY: the arguments and the queue have been checked; the rest is the caller's contract.
        let enqueue = |queue: &Scheduler| unsafe {
            if kernel.bindings.iter().any(|binding| binding.takes_report) {
                kernel.run_checked(queue, &grid, arguments)
            } else {
                kernel.enqueue(queue, &grid, arguments, iter::empty())
            }
        };
        let command = if launch.timed { scheduler.timed(enqueue) } else { enqueue(&scheduler) }?;
        Ok(Event::new(Some(command), scheduler, launch.timed))
    }
}

impl LoadedKernel {
    /// # Safety
    /// Each argument suits its parameter and is of the scheduler's context, which is the kernel's.
    /// `reports` has one for each binding that takes one. On `grid`, the kernel keeps to the rules
    /// of [`Kernel::launch`](crate::Kernel::launch).
    #[inline]
    unsafe fn enqueue<'a>(
        &self,
        scheduler: &Scheduler,
        grid: &Grid,
        arguments: &[Arg<'a>],
        reports: impl Iterator<Item = (cl_mem, Access<'a>)> + Clone,
    ) -> Result<Command> {
        let mut accesses = SmallVec::<[Access<'_>; 8]>::new();
        for argument in arguments {
            if let Value::Object { access, .. } = argument.value {
                accesses.push(access);
            }
        }
        reports.clone().for_each(|(_, access)| accesses.push(access));
        submit(scheduler, &mut accesses, |batch| {
            let (handle, mut reports) = (self.built.handle.lock(), reports.map(|(raw, _)| raw));
            let local = grid.local.as_ref().map(|local| &local[..grid.rank]);
            // SAFETY: the lock is held until the kernel is queued, every argument is set and is
            // borrowed until then, and the batch has claimed their buffers. The rest is the
            // caller's contract.
            unsafe {
                for (binding, argument) in self.bindings.iter().zip(arguments) {
                    binding.fill(&handle, argument, &mut reports)?;
                }
                batch.launch(&handle, &grid.global[..grid.rank], local)
            }
        })
    }

    /// Queues a kernel that was built in checked mode, and waits for it to report a stray access.
    ///
    /// # Safety
    /// As for [`enqueue`](Self::enqueue), but for the reports.
    #[cold]
    unsafe fn run_checked(
        &self,
        scheduler: &Scheduler,
        grid: &Grid,
        arguments: &[Arg<'_>],
    ) -> Result<Command> {
        let mut watched = Vec::new();
        for (binding, argument) in self.bindings.iter().zip(arguments) {
            if let (true, Value::Object { view, .. }) = (binding.takes_report, &argument.value) {
                let report = Report::new(scheduler, argument.element.size)?;
                watched.push((&binding.parameter, view.layout().shape(), report));
            }
        }
        let reports = watched.iter_mut().map(|(.., report)| {
            let (view, access) = report.0.view_mut().into_access();
            (view.buffer().raw(), access)
        });
        let reports: Vec<_> = reports.collect();
        // SAFETY: the caller's contract, and a report was made for each binding that takes one.
        let command = unsafe { self.enqueue(scheduler, grid, arguments, reports.into_iter()) }?;

        for (parameter, shape, report) in &watched {
            if let Some(index) = report.stray_index(shape.len())? {
                return Err(Error::StrayAccess {
                    kernel: self.name().into(),
                    parameter: parameter.name.as_str().into(),
                    index,
                    shape: shape.to_vec(),
                });
            }
        }
        Ok(command)
    }
}
