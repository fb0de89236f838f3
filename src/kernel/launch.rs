//! What every launch goes through: its sizes, queue and arguments are checked before it is queued.

use super::argument::Value;
use super::entry::Entry;
use super::parameter::Parameter;
use super::{Arg, Launch, Program};
use crate::error::{Error, Result};
use crate::scheduler::{Event, Scheduler};

const OTHER_CONTEXT: &str = "belongs to another OpenCL context than the program";

impl Program {
    /// # Safety
    /// `entry` is one of this program's. The rest is as for [`Kernel::launch`](super::Kernel::launch).
    pub(super) unsafe fn launch(
        &self,
        entry: &Entry,
        launch: Launch,
        arguments: &[Arg<'_>],
    ) -> Result<Event> {
        let refusal = |reason| Error::Launch { kernel: entry.name.clone(), reason };
        let grid = launch.grid(&entry.limits).map_err(refusal)?;
        let scheduler = launch.scheduler.unwrap_or_else(|| self.scheduler.clone());
        if !scheduler.shares_context_with(&self.scheduler) {
            return Err(refusal(format!("the queue {OTHER_CONTEXT}")));
        }
        if arguments.len() != entry.parameters.len() {
            return Err(refusal(wrong_count(&entry.parameters, arguments.len())));
        }
        let mut local_bytes = entry.local_bytes;
        if let Some(excess) = self.local_excess(local_bytes) {
            return Err(refusal(excess));
        }
        for (parameter, argument) in entry.parameters.iter().zip(arguments) {
            if let Some(reason) = self.objection(parameter, argument, &mut local_bytes)? {
                let (kernel, parameter) = (entry.name.clone(), parameter.name.clone());
                return Err(Error::Argument { kernel, parameter, reason });
            }
        }
        if grid.global.contains(&0) {
            scheduler.context().check()?;
            return Ok(Event::new(None, scheduler, launch.timed));
        }
        // SAFETY: the arguments and the queue have been checked; the rest is the caller's contract.
        let enqueue = |queue: &Scheduler| unsafe { entry.enqueue(queue, &grid, arguments) };
        let command = if launch.timed { scheduler.timed(enqueue) } else { enqueue(&scheduler) }?;
        Ok(Event::new(Some(command), scheduler, launch.timed))
    }

    /// Why `argument` does not suit `parameter`. Adds the local memory that it needs to `local_bytes`.
    #[inline]
    fn objection(
        &self,
        parameter: &Parameter,
        argument: &Arg<'_>,
        local_bytes: &mut u64,
    ) -> Result<Option<String>> {
        let Self { built, scheduler } = self;
        if let Some(reason) = parameter.objection(argument) {
            return Ok(Some(reason));
        }
        if !built.takes(scheduler.context(), &parameter.element, argument.element)? {
            let hint = parameter.element.hint(argument.element);
            return Ok(Some(parameter.mismatch(argument) + &hint));
        }
        Ok(match &argument.value {
            Value::Object { view, .. } => {
                let is_foreign = !view.buffer().scheduler().shares_context_with(scheduler);
                is_foreign.then(|| format!("the object {OTHER_CONTEXT}"))
            }
            Value::Local { len } => {
                let bytes = len.saturating_mul(argument.element.size);
                *local_bytes = local_bytes.saturating_add(bytes as u64);
                self.local_excess(*local_bytes).map(|excess| format!("with it {excess}"))
            }
            Value::Scalar(_) => None,
        })
    }

    /// Past the device's limit, some drivers abort.
    #[inline]
    fn local_excess(&self, bytes: u64) -> Option<String> {
        let limit = self.scheduler.device().local_memory_size();
        (bytes > limit).then(|| {
            format!("a work-group needs {bytes} bytes of local memory, but the device has {limit}")
        })
    }
}

fn wrong_count(parameters: &[Parameter], given: usize) -> String {
    let names: Vec<_> = parameters.iter().map(|each| format!("`{}`", each.name)).collect();
    let takes = match &names[..] {
        [] => "no arguments".into(),
        [only] => format!("1 argument ({only})"),
        _ => format!("{} arguments ({})", names.len(), names.join(", ")),
    };
    format!("it takes {takes}, but was given {given}")
}
