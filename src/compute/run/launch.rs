//! Queueing a job's kernels.

use smallvec::SmallVec;

use super::bindings::{Bindings, OldElements};
use super::cache::Cache;
use super::compiled::{ALARM_WORDS, Blank, Fill, Pass, Prepared, low_word_first};
use super::prepare::prepare;
use crate::compute::ir::job::{Effect, Formula, Job};
use crate::compute::ir::place::Site;
use crate::compute::record::{CHANNEL_WORDS, Recording, Scales, channel_words};
use crate::error::problem::SupportProblem;
use crate::error::{Error, Result};
use crate::kinds::Tensor;
use crate::layout::{Axes, Layout, TensorInfo};
use crate::memory::{Batch, Storage, submit};
use crate::object::ClObjectMut;
use crate::scheduler::Scheduler;

type Words = SmallVec<[u32; 64]>;

/// Does `effect` at each index of `shape`, on the first target's scheduler. The recording's operands
/// are those of `bindings`, and then its tables.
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
    let (mut alarm, mut temporaries);
    let mut bindings = bindings.shortened();
    tables.iter().for_each(|table| bindings.read::<u32>(&table.view()));

    let formula = Formula { site: Site::of_caller(), graph, effect };
    let job =
        Job { formula, integers, operands: std::mem::take(&mut bindings.operands), shape, overs };
    let (context, cache) = (scheduler.context(), Cache::of(scheduler.context())?);
    let prepared =
        cache.prepared(job, &arguments, |job| prepare(context, &cache, job, &arguments))?;
    alarm = prepared
        .loop_alarm
        .map(|_| Tensor::<u32, 1>::new_on(scheduler, [ALARM_WORDS]))
        .transpose()?;
    if let Some(alarm) = &mut alarm {
        bindings.write::<u32>(alarm.handle_mut().view, OldElements::Kept);
        bindings.accesses.iter_mut().for_each(|access| *access = access.perhaps_partial());
    }
    let temporary = |&bytes: &usize| Tensor::<u8, 1>::unwritten_on(scheduler, [bytes]);
    temporaries = prepared.temporaries.iter().map(temporary).collect::<Result<Vec<_>>>()?;
    for temporary in &mut temporaries {
        bindings.write::<u8>(temporary.handle_mut().view, OldElements::Replaced);
    }
    launch(scheduler, &prepared, &bindings, &arguments)?;
    drop(bindings);
    alarm.as_ref().map_or(Ok(()), check_loops)
}

/// Waits for the kernels that have an alarm, and fails if one has set it.
#[cold]
fn check_loops(alarm: &Tensor<u32, 1>) -> Result<()> {
    if alarm.to_vec()?[0] == 0 {
        return Ok(());
    }
    let device = alarm.scheduler().device();
    let reason = format!(
        "{} {} ends a work-item's loops after {} steps in all, and this expression takes more, so its \
         targets now hold wrong values; use Mesa 25 or later, or `parallel::sum` for a long sum",
        device.platform_name(),
        device.driver_version(),
        device.loop_limit().unwrap_or_default(),
    );
    Err(Error::Unsupported { reason, problem: SupportProblem::LongLoop })
}

/// `prepared` is of the job whose operands and temporaries are those of `bindings`.
fn launch(
    scheduler: &Scheduler,
    prepared: &Prepared,
    bindings: &Bindings<'_>,
    arguments: &[u64],
) -> Result<()> {
    if prepared.passes.is_empty() {
        return scheduler.context().check();
    }
    // Uploading takes locks of its own, so it comes before the buffers are claimed.
    let with_buffers = prepared.passes.iter().filter(|pass| pass.compiled.has_number_buffer);
    let uploads = with_buffers
        .map(|pass| upload(scheduler, [pass.words.len()], &words_of(pass, bindings, arguments)));
    let uploads = uploads.collect::<Result<Vec<_>>>()?;
    let mut accesses = SmallVec::<[_; 8]>::from_slice(&bindings.accesses);
    accesses.extend(uploads.iter().map(|upload| upload.view().access()));

    submit(scheduler, &mut accesses, |batch| {
        let mut uploads = uploads.iter();
        prepared.passes.iter().try_for_each(|pass| {
            let upload = if pass.compiled.has_number_buffer { uploads.next() } else { None };
            // SAFETY: the batch may use every binding and every upload, and the passes run in order.
            unsafe { queue(batch, pass, (bindings, arguments), upload) }
        })
    })
}

/// Queues one pass, whose numbers are in `upload` if it takes them in a buffer.
///
/// # Safety
/// The pass is of the job that has these bindings and arguments, and its earlier passes have been
/// queued. The batch may use the bindings and the upload.
#[inline]
unsafe fn queue(
    batch: &mut Batch<'_>,
    pass: &Pass,
    (bindings, arguments): (&Bindings<'_>, &[u64]),
    upload: Option<&Storage>,
) -> Result<()> {
    let (kernel, last) = (pass.compiled.kernel.handle.lock(), pass.buffers.len() as u32);
    // SAFETY: the lock is held until the kernel is queued, and the arguments are those that it was
    // written with. It was written for a variant that this call's job has, so with these numbers and
    // sizes (1) the proof holds, and each read is inside a view that the batch may read, or in a
    // temporary that an earlier pass has filled, and (2) each element of a target is written by one
    // work-item or atomically, and read by no other after that. Every buffer is aligned for the
    // widest access.
    unsafe {
        for (position, &binding) in (0..).zip(&pass.buffers) {
            kernel.set_arg(position, &bindings.buffers[binding].0.raw())?;
        }
        match upload {
            Some(upload) => kernel.set_arg(last, &upload.view().buffer().raw())?,
            None => kernel.set_arg(last, &words_of(pass, bindings, arguments)[..])?,
        }
        batch.launch(&kernel, &[pass.work_groups * pass.group], Some(&[pass.group])).map(drop)
    }
}

#[inline]
fn words_of(pass: &Pass, bindings: &Bindings<'_>, arguments: &[u64]) -> Words {
    let mut all = Words::from_slice(&pass.words);
    for Blank { first_word, words, source } in &pass.blanks {
        let [low, high] = low_word_first(match *source {
            Fill::Argument(index) => arguments[index],
            Fill::Offset(binding) => bindings.buffers[binding].1 as u64,
        });
        // A number of one word has only its low one.
        all[first_word + words - 1] = high;
        all[*first_word] = low;
    }
    all
}

fn table(scheduler: &Scheduler, Scales { values, .. }: &Scales) -> Result<Storage> {
    upload(scheduler, [CHANNEL_WORDS, values.scales().len()], &channel_words(values))
}

fn upload<const N: usize>(
    scheduler: &Scheduler,
    shape: [usize; N],
    words: &[u32],
) -> Result<Storage> {
    Storage::without_waiting(scheduler, Layout::new::<u32, N>(TensorInfo::new(shape))?, words)
}
