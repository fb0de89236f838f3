//! From a call's recording to its launches.

use super::bindings::Bindings;
use super::cache::Cache;
use super::launch::{launch, upload};
use super::prepare::prepare;
use crate::compute::recorder::{CHANNEL_WORDS, Recording, Scales, channel_words};
use crate::error::Result;
use crate::memory::Storage;
use crate::scheduler::Scheduler;

/// Queues the kernels of a recorded job, on the first output's scheduler. The recording's arrays are
/// those of `bindings`, and then its tables of quantization scales.
pub(in crate::compute) fn run(bindings: Bindings<'_>, recording: &mut Recording) -> Result<()> {
    let Recording { job, arguments, tables } = recording;
    let first_target = bindings.operands.iter().position(|operand| operand.is_written);
    let first_target = first_target.expect("a call has a target");
    let scheduler = bindings.arrays[first_target].access.buffer().scheduler();
    for (position, array) in bindings.arrays.iter().enumerate() {
        scheduler.check_context_of(
            if position < first_target { "an input" } else { "a target" },
            array.access.buffer().scheduler(),
        )?;
    }
    let mut uploads = Vec::new();
    for scales in tables {
        uploads.push(table(scheduler, scales)?);
    }
    let mut bindings: Bindings<'_> = bindings;
    uploads.iter().for_each(|table| bindings.read::<u32>(&table.view()));
    job.operands = std::mem::take(&mut bindings.operands);

    let (context, cache) = (scheduler.context(), Cache::of(scheduler.context())?);
    let prepared = cache.prepared(job, arguments, || prepare(context, cache, job, arguments))?;
    if cache.samples.are_wanted() {
        cache.samples.take(scheduler, job.clone(), arguments, &bindings)?;
    }
    launch(scheduler, (job.formula.site, &prepared), bindings, arguments)
}

fn table(scheduler: &Scheduler, Scales { values, .. }: &Scales) -> Result<Storage> {
    upload(scheduler, [CHANNEL_WORDS, values.scales().len()], &channel_words(values))
}
