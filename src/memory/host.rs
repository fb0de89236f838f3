//! Moving bytes on the host, with several threads where that pays.

use std::num::NonZero;
use std::sync::OnceLock;
use std::thread;

use bytemuck::Zeroable;
use parking_lot::Mutex;

use crate::layout::Region;
use crate::{Error, Result};

/// What one thread takes at a time: long enough to repay a command, and short enough to overlap.
pub(super) const PIECE: usize = 2 << 20;

/// This many threads outrun a PCIe link.
const MAX_THREADS: usize = 8;

pub(crate) fn zeroed_vec<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    bytemuck::allocation::try_zeroed_vec(len)
        .map_err(|()| Error::OutOfHostMemory { requested: len.saturating_mul(size_of::<T>()) })
}

/// How many threads to move `len` bytes with.
pub(super) fn threads_for(len: usize) -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    if len < 2 * PIECE {
        return 1;
    }
    let cores = CORES.get_or_init(|| thread::available_parallelism().map_or(1, NonZero::get));
    MAX_THREADS.min(*cores).min(len / PIECE)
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

/// Cuts `bytes` into the spans of `region`'s pieces, each with its piece as seen from there.
fn cut<'b>(
    region: &Region,
    mut bytes: &'b mut [u8],
) -> impl Iterator<Item = (Region, &'b mut [u8])> + use<'b> {
    let mut position = 0;
    region.pieces(PIECE).into_iter().map(move |piece| {
        let span = bytes.split_off_mut(..piece.offset() + piece.span() - position);
        let span = &mut span.expect("the pieces are within the bytes")[piece.offset() - position..];
        position = piece.offset() + piece.span();
        (piece.rebased(), span)
    })
}

/// Copies between regions of one shape that are not empty.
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
            let jobs = from.pieces(PIECE).into_iter().zip(cut(&to, target));
            share(threads, jobs, |(from, (to, span))| copy_rows(&from, &to, span))
        }
    }
}

/// Repeats `pattern` along each row of a region that is not empty.
pub(super) fn fill(target: &mut [u8], region: &Region, pattern: &[u8]) {
    /// Small enough to be read back from the nearest cache.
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
