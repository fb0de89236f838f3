//! Queueing a job's kernels.

use smallvec::SmallVec;

use super::bindings::{Bindings, OldElements};
use super::compiled::{Blank, Compiled, Fill, Pass, Prepared, low_word_first};
use crate::compute::ir::place::Site;
use crate::error::Result;
use crate::kinds::Tensor;
use crate::layout::{Layout, TensorInfo};
use crate::memory::{Batch, Storage, submit};
use crate::object::ClObjectMut;
use crate::scheduler::{Activity, Scheduler, Work};

type Words = SmallVec<[u32; 64]>;

/// PoCL compiles a kernel once for launches of fewer work-items than this, and once for the others.
const POCL_LARGE_LAUNCH: usize = 1 << 16;

/// Queues the kernels of the call at `site`. `prepared` must have been made for arrays with the
/// layouts of `bindings`, and must suit `arguments`.
#[inline]
pub(super) fn launch(
    scheduler: &Scheduler,
    (site, prepared): (Site, &Prepared),
    bindings: Bindings<'_>,
    arguments: &[u64],
) -> Result<()> {
    if prepared.passes.is_empty() {
        return scheduler.context().check();
    }
    let work = Activity::Call(site.0).moving(prepared.bytes);
    if prepared.temporaries.is_empty() && prepared.reports.is_empty() {
        return submit_passes(scheduler, work, prepared, &bindings, arguments);
    }
    let mut reports = prepared.reports.allocate(scheduler)?;
    let temporary = |&bytes: &usize| Tensor::<u8, 1>::unwritten_on(scheduler, [bytes]);
    let mut temporaries = prepared.temporaries.iter().map(temporary).collect::<Result<Vec<_>>>()?;
    let mut bindings: Bindings<'_> = bindings;
    reports.bind(&mut bindings);
    for temporary in &mut temporaries {
        bindings.write::<u8>(temporary.handle_mut().view, OldElements::Replaced);
    }
    submit_passes(scheduler, work, prepared, &bindings, arguments)?;
    drop(bindings);
    prepared.reports.check(&reports)
}

/// Locks the buffers of `bindings`, and queues every kernel of `prepared` in order. `bindings` must
/// hold the arrays, error reports and temporaries that `prepared` was made for.
fn submit_passes(
    scheduler: &Scheduler,
    mut work: Work<'_>,
    prepared: &Prepared,
    bindings: &Bindings<'_>,
    arguments: &[u64],
) -> Result<()> {
    // Uploading takes locks of its own, so it comes before the buffers are claimed.
    let mut uploads = Vec::new();
    for pass in prepared.passes.iter().filter(|pass| pass.compiled.has_number_buffer) {
        uploads.push(upload(scheduler, [pass.words.len()], &words_of(pass, bindings, arguments))?);
    }
    let mut accesses = SmallVec::<[_; 8]>::new();
    bindings.arrays.iter().for_each(|array| accesses.push(array.access));
    uploads.iter().for_each(|upload| accesses.push(upload.view().access()));

    submit(scheduler, &mut accesses, |batch| {
        batch.keep_events_private();
        let mut uploads = uploads.iter();
        for pass in &prepared.passes {
            let upload = if pass.compiled.has_number_buffer { uploads.next() } else { None };
            // SAFETY: the batch may use every binding and every upload, and the passes run in
            // order.
            unsafe { queue(batch, (work, pass), (bindings, arguments), upload) }?;
            work = work.continued();
        }
        Ok(())
    })
}

/// Launches a kernel so that it does nothing, to make a CPU's driver do now the compiling that it
/// would put off until the first launch. Only kernels for work-groups of one can be launched so.
pub(super) fn launch_idly(scheduler: &Scheduler, site: Site, compiled: &Compiled) -> Result<()> {
    if compiled.kernel.interface.required_work_group != Some([1; 3]) {
        return Ok(());
    }
    let zeros = vec![0u32; 1 + compiled.numbers.iter().map(|number| number.1).sum::<usize>()];
    let (no_buffer, last) = (std::ptr::null_mut::<u8>(), compiled.operands.len() as u32);
    // SAFETY: the lock is held until the kernel is queued, a null buffer is a valid argument
    // (Setting Kernel Arguments), and in two dimensions a kernel for work-groups of one returns at
    // once.
    submit(scheduler, &mut [], |batch| unsafe {
        let (kernel, work) =
            (compiled.kernel.handle.lock(), Activity::Call(site.0).moving(0).continued());
        (0..last).try_for_each(|position| kernel.set_arg(position, &no_buffer))?;
        match compiled.has_number_buffer {
            true => kernel.set_arg(last, &no_buffer)?,
            false => kernel.set_arg(last, &zeros[..])?,
        }
        for items in [1, POCL_LARGE_LAUNCH] {
            batch.launch(work, &kernel, &[items, 1], Some(&[1, 1]))?;
        }
        Ok(())
    })
}

/// Queues one kernel of a call. Its scalar arguments are in `upload` if it takes them in a buffer.
///
/// # Safety
/// The pass is of the job that has these bindings and arguments, and its earlier passes have been
/// queued. The batch may use the bindings and the upload.
#[inline]
unsafe fn queue(
    batch: &mut Batch<'_>,
    (work, pass): (Work<'_>, &Pass),
    (bindings, arguments): (&Bindings<'_>, &[u64]),
    upload: Option<&Storage>,
) -> Result<()> {
    let (kernel, last) = (pass.compiled.kernel.handle.lock(), pass.buffers.len() as u32);
    // SAFETY: the lock is held until the kernel is queued, and the arguments are those that it was
    // written with. It was written for a variant that this call's job has, so with these numbers
    // and sizes (1) the proof holds, and each read is inside a view that the batch may read, or in
    // a temporary that an earlier pass has filled, and (2) each element of a target is written by
    // one work-item or atomically, and read by no other after that. Every buffer is aligned for the
    // widest access.
    unsafe {
        for (position, &binding) in (0..).zip(&pass.buffers) {
            kernel.set_arg(position, &bindings.arrays[binding].access.buffer().raw())?;
        }
        match upload {
            Some(upload) => kernel.set_arg(last, &upload.view().buffer().raw())?,
            None => kernel.set_arg(last, &words_of(pass, bindings, arguments)[..])?,
        }
        let items = pass.groups_per_launch.min(pass.work_groups) * pass.group;
        batch.launch(work, &kernel, &[items], Some(&[pass.group]))?;
        // No work-group depends on another, so the others may follow in launches of their own.
        for first in (0..pass.work_groups).step_by(pass.groups_per_launch).skip(1) {
            // A driver may submit all that is flushed together as one job, which its watchdog
            // times.
            batch.flush()?;
            let count = pass.groups_per_launch.min(pass.work_groups - first);
            let [offset, items, group] = [first, count, 1].map(|groups| [groups * pass.group]);
            batch.launch_from(work.continued(), &kernel, Some(&offset), &items, Some(&group))?;
        }
    }
    Ok(())
}

#[inline]
fn words_of(pass: &Pass, bindings: &Bindings<'_>, arguments: &[u64]) -> Words {
    let mut all = Words::from_slice(&pass.words);
    for Blank { first_word, words, source } in &pass.blanks {
        let [low, high] = low_word_first(match *source {
            Fill::Argument(index) => arguments[index],
            Fill::Offset(binding) => bindings.arrays[binding].offset as u64,
        });
        // A number of one word has only its low one.
        all[first_word + words - 1] = high;
        all[*first_word] = low;
    }
    all
}

pub(super) fn upload<const N: usize>(
    scheduler: &Scheduler,
    shape: [usize; N],
    words: &[u32],
) -> Result<Storage> {
    Storage::without_waiting(scheduler, Layout::new::<u32, N>(TensorInfo::new(shape))?, words)
}
