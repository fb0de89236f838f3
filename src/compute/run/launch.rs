//! Queueing a job's kernels.

use std::panic::Location;

use smallvec::SmallVec;

use super::bindings::{Bindings, OldElements};
use super::cache::{Cache, Pass, Prepared};
use super::prepare::prepare;
use crate::compute::emit::numbers::{Number, Origin};
use crate::compute::ir::job::{Effect, Job};
use crate::compute::record::{CHANNEL_WORDS, Recording, Scales, channel_words};
use crate::error::Result;
use crate::kinds::Tensor;
use crate::layout::{Axes, Layout, TensorInfo};
use crate::memory::{Storage, submit};
use crate::object::ClObjectMut;
use crate::scheduler::Scheduler;

type Words = SmallVec<[u32; 32]>;

/// Does `effect` at each index of the shapes, on the first target's scheduler. The recording's
/// operands are those of `bindings`, and then its tables.
#[track_caller]
pub(in crate::compute) fn run(
    bindings: Bindings<'_>,
    recording: Recording,
    [shape, over]: [Axes; 2],
    effect: Effect,
) -> Result<()> {
    let Recording { graph, integers, arguments, tables } = recording;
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
    let mut scratch;
    let mut bindings = bindings.shortened();
    tables.iter().for_each(|table| bindings.read::<u32>(&table.view()));

    let operands = std::mem::take(&mut bindings.operands);
    let job = Job { site: Location::caller(), graph, integers, operands, shape, over, effect };
    let (context, cache) = (scheduler.context(), Cache::of(scheduler.context()));
    let prepared =
        cache.prepared(&job, &arguments, || prepare(context, &cache, &job, &arguments))?;
    if prepared.scratch_bytes > 0 {
        scratch = Tensor::<u8, 1>::unwritten_on(scheduler, [prepared.scratch_bytes])?;
        bindings.write::<u8>(scratch.handle_mut().view, OldElements::Replaced);
    }
    launch(scheduler, &prepared, &bindings, &arguments)
}

/// `prepared` is of the job whose operands are those of `bindings`.
fn launch(
    scheduler: &Scheduler,
    prepared: &Prepared,
    bindings: &Bindings<'_>,
    arguments: &[u64],
) -> Result<()> {
    if prepared.passes.is_empty() {
        return scheduler.context().check();
    }
    let mut numbers = SmallVec::<[(Words, Option<Box<Storage>>); 2]>::new();
    for pass in &prepared.passes {
        let words = words_of(pass, bindings, arguments);
        let buffer =
            pass.has_number_buffer.then(|| upload(scheduler, [words.len()], &words).map(Box::new));
        numbers.push((words, buffer.transpose()?));
    }
    let mut accesses = SmallVec::<[_; 8]>::from_slice(&bindings.accesses);
    accesses
        .extend(numbers.iter().filter_map(|(_, buffer)| Some(buffer.as_ref()?.view().access())));

    submit(scheduler, &mut accesses, |batch| {
        prepared.passes.iter().zip(&numbers).try_for_each(|(pass, (words, buffer))| {
            let (kernel, last) = (pass.kernel.handle.lock(), pass.buffers.len() as u32);
            // SAFETY: the lock is held until the kernel is queued, and the arguments are those that
            // it was written with. It was written for a job equal to this call's, so with these
            // numbers and sizes (1) the proof holds, and each read is inside a view that the batch
            // may read, and (2) each element of a target is written by one work-item or atomically,
            // and read by no other. Every buffer is aligned for the widest access.
            unsafe {
                for (position, &operand) in (0..).zip(&pass.buffers) {
                    kernel.set_arg(position, &bindings.buffers[operand].0.raw())?;
                }
                match buffer {
                    Some(buffer) => kernel.set_arg(last, &buffer.view().buffer().raw())?,
                    None => kernel.set_arg(last, &words[..])?,
                }
                batch.launch(&kernel, &[pass.work_items], Some(&[pass.group])).map(drop)
            }
        })
    })
}

fn words_of(pass: &Pass, bindings: &Bindings<'_>, arguments: &[u64]) -> Words {
    let mut words = Words::new();
    for &Number { origin, is_long } in &pass.numbers {
        let bits = match origin {
            Origin::Fixed(bits) => bits,
            Origin::Argument(index) => arguments[index],
            Origin::Offset(operand) => bindings.buffers[operand].1 as u64,
        };
        match is_long {
            true => words.extend(bytemuck::cast::<u64, [u32; 2]>(bits)),
            false => words.push(bits as u32),
        }
    }
    words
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
