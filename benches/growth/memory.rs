//! Many objects, guards and queues at once. Each run has a new context, so its pools start empty.

use std::pin::Pin;
use std::task::{Context, Waker};
use std::time::Duration;

use anyhow::{Result, ensure};
use cltensor::TransferPath::{self, InPlace, Staged};
use cltensor::{Device, Launch, Program, Scheduler, Tensor};

use crate::case::{Case, timed};

pub const CASES: &[Case] = &[
    Case { name: "live tensors, in place", count: 1500, run: |n| live_tensors(InPlace, n) },
    Case { name: "live tensors, staged", count: 1500, run: |n| live_tensors(Staged, n) },
    Case { name: "tensors taken from a full pool", count: 400, run: recycled_tensors },
    Case { name: "guards on one buffer, in place", count: 2000, run: |n| guards(InPlace, n) },
    Case { name: "guards on one buffer, staged", count: 2000, run: |n| guards(Staged, n) },
    Case { name: "guards on one adopted vector", count: 2000, run: guards_on_a_vector },
    Case { name: "mapped parts of a split", count: 2000, run: mapped_parts },
    Case { name: "polled maps", count: 1000, run: polled_maps },
    Case { name: "200 launches beside idle queues (ideal: 1)", count: 1000, run: idle_queues },
];

fn open(path: TransferPath) -> Result<Scheduler> {
    Ok(Scheduler::with_transfer_path(&Device::preferred()?, path)?)
}

fn several<T>(count: usize, make: impl Fn() -> cltensor::Result<T>) -> Result<Vec<T>> {
    (0..count).map(|_| Ok(make()?)).collect()
}

fn live_tensors(path: TransferPath, count: usize) -> Result<Duration> {
    let scheduler = open(path)?;
    timed(|| {
        let tensors = several(count, || Tensor::<u8, 1>::new_on(&scheduler, [64]))?;
        ensure!(tensors[count - 1].to_vec()? == [0; 64], "a new tensor is not zero");
        drop(tensors);
        drop(scheduler);
        Ok(())
    })
}

/// The pool holds as many buffers, of as many sizes.
fn recycled_tensors(count: usize) -> Result<Duration> {
    let scheduler = open(Staged)?;
    let make_all = || {
        (1..=count)
            .map(|len| Tensor::<u8, 1>::new_on(&scheduler, [len]))
            .collect::<cltensor::Result<Vec<_>>>()
    };
    drop(make_all()?);
    scheduler.finish()?;
    let time = timed(|| Ok(make_all().map(drop)?))?;
    ensure!(scheduler.memory().allocations == count, "a tensor did not come from the pool");
    Ok(time)
}

fn guards(path: TransferPath, count: usize) -> Result<Duration> {
    guards_on(&Tensor::from_slice_on(&open(path)?, [64], &[7u8; 64])?, count)
}

/// An adopted vector is never SVM, so the driver maps it.
fn guards_on_a_vector(count: usize) -> Result<Duration> {
    guards_on(&Tensor::from_vec_on(&open(InPlace)?, [64], vec![7u8; 64])?, count)
}

fn guards_on(tensor: &Tensor<u8, 1>, count: usize) -> Result<Duration> {
    timed(|| {
        let guards = several(count, || tensor.map_read::<u8>())?;
        ensure!(guards.iter().all(|guard| guard[63] == 7), "a guard shows a wrong element");
        Ok(())
    })
}

fn mapped_parts(count: usize) -> Result<Duration> {
    let mut tensor = Tensor::<u8, 2>::new_on(&Scheduler::new(&Device::preferred()?)?, [count, 64])?;
    timed(|| {
        let (mut rest, mut rows) = (tensor.view_mut(), Vec::new());
        for _ in 0..count {
            let (row, below) = rest.into_split_at(0, 1)?;
            rows.push(row);
            rest = below;
        }
        let guards: cltensor::Result<Vec<_>> = rows.iter_mut().map(|row| row.map::<u8>()).collect();
        guards?.into_iter().for_each(|mut guard| guard[[0, 0]] = 1);
        drop((rest, rows));
        ensure!(tensor.to_vec()?.chunks(64).all(|row| row[0] == 1), "a write was lost");
        Ok(())
    })
}

fn polled_maps(count: usize) -> Result<Duration> {
    let tensor = Tensor::from_slice_on(&open(Staged)?, [64], &[7u8; 64])?;
    timed(|| {
        let mut unfinished = Vec::new();
        for _ in 0..count {
            let mut pending = tensor.map_read_async::<u8>()?;
            if Pin::new(&mut pending).poll(&mut Context::from_waker(Waker::noop())).is_pending() {
                unfinished.push(pending);
            }
        }
        for pending in unfinished {
            ensure!(pollster::block_on(pending)?[63] == 7, "a guard shows a wrong element");
        }
        Ok(())
    })
}

fn idle_queues(count: usize) -> Result<Duration> {
    const LAUNCHES: u32 = 200;
    let scheduler = Scheduler::new(&Device::preferred()?)?;
    let source = "__kernel void increment(__global uint *x) { ++*x; }";
    let increment = Program::build_on(&scheduler, source, "")?.kernel("increment")?;
    let mut counter = Tensor::<u32, 1>::new_on(&scheduler, [1])?;
    // SAFETY: the one work-item uses the one element.
    let mut launch = |on| unsafe { increment.launch(Launch::new([1]).on(on), (&mut counter,)) };

    // Each has been used, as the queues of a real program have.
    let idle = several(count, || scheduler.new_queue())?;
    idle.iter().try_for_each(|queue| launch(queue)?.wait())?;
    let time = timed(|| (0..LAUNCHES).try_for_each(|_| Ok(launch(&scheduler)?.wait()?)))?;
    ensure!(counter.to_vec()? == [count as u32 + LAUNCHES], "a launch was lost");
    Ok(time)
}
