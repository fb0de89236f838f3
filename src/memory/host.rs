//! Moving bytes on the host, with several threads where that pays.

use std::mem::MaybeUninit;
use std::num::NonZero;
use std::sync::OnceLock;
use std::thread;

use bytemuck::Zeroable;
use parking_lot::Mutex;

use crate::error::{Error, Result};
use crate::layout::Region;

/// The fewest bytes to move that repay starting a thread.
const BYTES_PER_THREAD: usize = 2 << 20;

/// The most threads that one copy or fill uses. More would only contend for memory bandwidth.
const MAX_THREADS: usize = 16;

pub(crate) fn zeroed_vec<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    bytemuck::allocation::try_zeroed_vec(len)
        .map_err(|()| Error::OutOfHostMemory { requested: len.saturating_mul(size_of::<T>()) })
}

/// How many threads to move `len` bytes with.
pub(super) fn threads_for(len: usize) -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    if len < 2 * BYTES_PER_THREAD {
        return 1;
    }
    let cores = CORES.get_or_init(|| thread::available_parallelism().map_or(1, NonZero::get));
    MAX_THREADS.min(*cores).min(len / BYTES_PER_THREAD)
}

/// Runs `work` on every job, on this thread and up to `threads - 1` others.
pub(super) fn share<J>(
    threads: usize,
    mut jobs: impl Iterator<Item = J> + Send,
    work: impl Fn(J) -> Result<()> + Sync,
) -> Result<()> {
    if threads <= 1 {
        return jobs.try_for_each(work);
    }
    let (jobs, failure) = (Mutex::new(jobs), OnceLock::new());
    let next = || failure.get().map_or_else(|| jobs.lock().next(), |_| None);
    let worker = || {
        if let Err(error) = std::iter::from_fn(next).try_for_each(&work) {
            failure.get_or_init(|| error);
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            // If a thread cannot start, the others do its share.
            let _ = thread::Builder::new().spawn_scoped(scope, worker);
        }
        worker();
    });
    failure.into_inner().map_or(Ok(()), Err)
}

/// Cuts `region` into pieces of at most `limit` bytes. Each comes with the slice of `bytes` that it
/// spans, and its offsets count from the start of that slice.
fn cut<'b>(
    region: &Region,
    limit: usize,
    mut bytes: &'b mut [u8],
) -> impl Iterator<Item = (Region, &'b mut [u8])> + use<'b> {
    let mut position = 0;
    region.pieces(limit).into_iter().map(move |piece| {
        let span = bytes.split_off_mut(..piece.offset() + piece.span() - position);
        let span = &mut span.expect("the pieces are within the bytes")[piece.offset() - position..];
        position = piece.offset() + piece.span();
        (piece.rebased(), span)
    })
}

/// Copies the region `from` of `source` to the region `to` of `target`. The regions have the same
/// shape and are not empty.
pub(super) fn copy(
    (source, from): (&[u8], &Region),
    (target, to): (&mut [u8], &Region),
) -> Result<()> {
    let copy_rows = |from: &Region, to: &Region, target: &mut [u8]| {
        for row in 0..to.num_rows() {
            target[to.row_offset(row)..][..to.row()]
                .copy_from_slice(&source[from.row_offset(row)..][..to.row()]);
        }
        Ok(())
    };
    let [from, to] = Region::simplify_together([*from, *to]);
    match threads_for(to.len()) {
        1 => copy_rows(&from, &to, target),
        threads => {
            // One long copy for each thread, which `memcpy` can stream past the caches.
            let limit = to.len().div_ceil(threads);
            let jobs = from.pieces(limit).into_iter().zip(cut(&to, limit, target));
            share(threads, jobs, |(from, (to, span))| copy_rows(&from, &to, span))
        }
    }
}

/// Zeroes memory that may be uninitialised, with several threads if it is large.
pub(super) fn zero(target: &mut [MaybeUninit<u8>]) -> Result<()> {
    let threads = threads_for(target.len());
    share(threads, target.chunks_mut(target.len().div_ceil(threads).max(1)), |chunk| {
        chunk.fill(MaybeUninit::new(0));
        Ok(())
    })
}

/// Repeats `pattern` along each row of a region that is not empty.
pub(super) fn fill(target: &mut [u8], region: &Region, pattern: &[u8]) -> Result<()> {
    let fill = |(region, target): (Region, &mut [u8])| {
        fill_rows(target, &region, pattern);
        Ok(())
    };
    match threads_for(region.len()) {
        1 => fill((*region, target)),
        threads => {
            let limit = region.len().div_ceil(threads).next_multiple_of(pattern.len());
            share(threads, cut(region, limit, target), fill)
        }
    }
}

fn fill_rows(target: &mut [u8], region: &Region, pattern: &[u8]) {
    /// The size at which the prefix that is copied along a row stops doubling, so that it is still
    /// read from the L1 cache.
    const SEED: usize = 16 << 10;
    for row in 0..region.num_rows() {
        let row = &mut target[region.row_offset(row)..][..region.row()];
        if let [byte] = pattern {
            row.fill(*byte);
            continue;
        }
        row[..pattern.len()].copy_from_slice(pattern);
        let (mut seed, mut done) = (pattern.len(), pattern.len());
        while done < row.len() {
            let len = seed.min(row.len() - done);
            row.copy_within(..len, done);
            done += len;
            if seed < SEED {
                seed = done;
            }
        }
    }
}
