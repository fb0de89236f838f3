//! What every launch goes through: its sizes, queue and arguments are checked, and it is queued.

use std::iter;

use opencl3::types::cl_mem;
use smallvec::SmallVec;

use super::abi::Report;
use super::argument::{Arg, Value};
use super::check::{self, OTHER_CONTEXT};
use super::grid::{Grid, Launch};
use super::loaded::{LoadedKernel, LoadedProgram};
use super::placement;
use crate::error::problem::LaunchProblem;
use crate::error::{Error, Result};
use crate::memory::{Access, StandIn, submit};
use crate::scheduler::{Activity, Command, Event, Scheduler};

impl LoadedProgram {
    /// Launches the program's kernel number `position`.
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
        let needs_stand_ins = check::arguments(kernel, &self.probes, &scheduler, arguments)?;
        if grid.global.contains(&0) {
            scheduler.context().check()?;
            return Ok(Event::new(None, scheduler, launch.timed));
        }
        let stand_ins = match needs_stand_ins {
            // SAFETY: the arguments have just been checked.
            true => unsafe { placement::stand_ins(&scheduler, &kernel.bindings, arguments) }?,
            false => Vec::new(),
        };
        let arguments = Checked { arguments, stand_ins: &stand_ins };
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

/// A launch's arguments, once they have been checked against the kernel's parameters.
#[derive(Clone, Copy)]
struct Checked<'a> {
    arguments: &'a [Arg<'a>],
    /// For each argument, the sub-buffer, temporary copy or image that the kernel gets in its
    /// place, if any. The slice is empty if no argument needs one.
    stand_ins: &'a [Option<StandIn>],
}

impl LoadedKernel {
    /// Locks the arguments' buffers, sets the kernel's arguments and queues it, with the copies to
    /// and from any temporary buffers.
    ///
    /// # Safety
    /// Each argument suits its parameter and is of the scheduler's context, which is the kernel's.
    /// `reports` has one for each binding that takes one. On `grid`, the kernel keeps to the rules
    /// of [`Kernel::launch`](crate::Kernel::launch).
    #[inline]
    unsafe fn enqueue<'a>(
        &self,
        scheduler: &Scheduler,
        grid: &Grid,
        Checked { arguments, stand_ins }: Checked<'a>,
        reports: impl Iterator<Item = (cl_mem, Access<'a>)> + Clone,
    ) -> Result<Command> {
        let mut accesses = SmallVec::<[Access<'_>; 8]>::new();
        let mut bytes = 0;
        for argument in arguments {
            if let Value::Object { access, .. } | Value::Image { access, .. } = argument.value {
                accesses.push(access);
            }
            if let Value::Object { view, .. } = &argument.value {
                bytes += view.layout().num_bytes();
            }
        }
        accesses.extend(stand_ins.iter().flatten().filter_map(StandIn::access));
        reports.clone().for_each(|(_, access)| accesses.push(access));
        let replaced = stand_ins.iter().zip(arguments).zip(&self.bindings);
        let replaced = replaced.filter_map(|((stand_in, argument), binding)| {
            let Value::Object { view, .. } = &argument.value else { return None };
            Some((stand_in.as_ref()?, view, binding.parameter.writes))
        });
        let mut reports = reports.map(|(raw, _)| raw);
        // SAFETY: the lock is held until the kernel is queued, every argument is set and is
        // borrowed until then, and the batch has claimed their buffers and stand-ins, for writing
        // where a parameter writes. The rest is the caller's contract.
        submit(scheduler, &mut accesses, |batch| unsafe {
            for (stand_in, view, _) in replaced.clone() {
                stand_in.load(batch, view)?;
            }
            let handle = self.built.handle.lock();
            for (index, (binding, argument)) in self.bindings.iter().zip(arguments).enumerate() {
                let stand_in = stand_ins.get(index).and_then(Option::as_ref);
                binding.fill(&handle, scheduler.context(), argument, stand_in, &mut reports)?;
            }
            let [offset, local] =
                [&grid.offset, &grid.local].map(|sizes| Some(&sizes.as_ref()?[..grid.rank]));
            let work = Activity::Kernel(self.name()).moving(bytes);
            let launch =
                batch.launch_from(work, &handle, offset, &grid.global[..grid.rank], local)?;
            drop(handle);
            replaced.clone().for_each(|(stand_in, view, _)| stand_in.keep_for(&launch, view));
            for (stand_in, view, _) in replaced.filter(|&(.., writes)| writes) {
                stand_in.store(batch, view)?;
            }
            Ok(launch)
        })
    }

    /// Queues a kernel that was built with bounds checks, and waits to see whether it reports an
    /// out-of-bounds access.
    ///
    /// # Safety
    /// As for [`enqueue`](Self::enqueue), but for the reports.
    #[cold]
    unsafe fn run_checked(
        &self,
        scheduler: &Scheduler,
        grid: &Grid,
        checked: Checked<'_>,
    ) -> Result<Command> {
        let mut watched = Vec::new();
        for (binding, argument) in self.bindings.iter().zip(checked.arguments) {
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
        let command = unsafe { self.enqueue(scheduler, grid, checked, reports.into_iter()) }?;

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
