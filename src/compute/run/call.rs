//! From a call's recording to its launches.

use super::bindings::Bindings;
use super::cache::Cache;
use super::launch::{launch, upload};
use super::prepare::prepare;
use crate::compute::ir::job::{Effect, Formula, Job};
use crate::compute::ir::place::Site;
use crate::compute::record::{CHANNEL_WORDS, Recording, Scales, channel_words};
use crate::error::Result;
use crate::layout::Axes;
use crate::memory::Storage;
use crate::scheduler::Scheduler;

/// Queues the kernels that do `effect` at each index of `shape`, on the first output's scheduler.
/// The recording's arrays are those of `bindings`, and then its tables of quantization scales.
#[track_caller]
pub(in crate::compute) fn run(
    bindings: Bindings<'_>,
    recording: Recording,
    shape: Axes,
    effect: Effect,
) -> Result<()> {
    let Recording { graph, integers, arguments, overs, tables } = recording;
    let first_target = bindings
        .operands
        .iter()
        .position(|operand| operand.is_written)
        .expect("a call has a target");
    let scheduler = bindings.buffers[first_target].0.scheduler();
    for (position, (buffer, _)) in bindings.buffers.iter().enumerate() {
        scheduler.check_context_of(
            if position < first_target { "an input" } else { "a target" },
            buffer.scheduler(),
        )?;
    }
    let tables =
        tables.iter().map(|scales| table(scheduler, scales)).collect::<Result<Vec<_>>>()?;
    let mut bindings = bindings.shortened();
    tables.iter().for_each(|table| bindings.read::<u32>(&table.view()));

    let site = Site::of_caller();
    let formula = Formula { site, graph, effect };
    let job =
        Job { formula, integers, operands: std::mem::take(&mut bindings.operands), shape, overs };
    let (context, cache) = (scheduler.context(), Cache::of(scheduler.context())?);
    let sampled = cache.samples.are_wanted().then(|| job.clone());
    let prepared =
        cache.prepared(job, &arguments, |job| prepare(context, &cache, job, &arguments))?;
    if let Some(job) = sampled {
        cache.samples.take(scheduler, job, &arguments, &bindings)?;
    }
    launch(scheduler, (site, &prepared), bindings, &arguments)
}

fn table(scheduler: &Scheduler, Scales { values, .. }: &Scales) -> Result<Storage> {
    upload(scheduler, [CHANNEL_WORDS, values.scales().len()], &channel_words(values))
}
