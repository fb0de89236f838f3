//! Several threads, and several queues.

use std::sync::Barrier;
use std::thread;
use std::time::Duration;

use cltensor::{
    Device, Kernel, Launch, Program, Result, Scheduler, SubTensorMut, Tensor, TransferPath,
};
use cltensor_layer::Isolated;

use crate::support::Gate;

fn add_kernel() -> Result<Kernel> {
    let source = "__kernel void add(TENSOR2(uint, t), uint amount) {
        AT2(t, get_global_id(1), get_global_id(0)) += amount;
    }";
    Program::build(source)?.kernel("add")
}

fn add(kernel: &Kernel, on: &Scheduler, mut to: SubTensorMut<u32, 2>, amount: u32) -> Result<()> {
    let launch = Launch::new(to.shape()).work_group([1, 1]).on(on);
    // SAFETY: there is one work-item for each element.
    unsafe { kernel.launch(launch, (&mut to, amount)) }.map(drop)
}

/// Runs `work` on each job, all on threads of their own that start together.
fn side_by_side<J: Send>(jobs: Vec<J>, work: impl Fn(J) -> Result<()> + Sync) {
    let (start, work) = (&Barrier::new(jobs.len()), &work);
    thread::scope(|scope| {
        for job in jobs {
            scope.spawn(move || {
                start.wait();
                work(job).unwrap();
            });
        }
    });
}

#[test]
fn sixteen_make_their_first_object_at_once() {
    Isolated::test().passes(|| {
        side_by_side((0..16u8).collect(), |value| {
            let tensor = Tensor::from_slice([1], &[value])?;
            assert_eq!(*tensor.scheduler(), Scheduler::get()?);
            assert_eq!(tensor.to_vec()?, [value]);
            Ok(())
        });
    });
}

#[test]
fn the_parts_of_a_split_are_mapped_and_launched_at_once() -> Result<()> {
    const ROUNDS: u32 = 50;
    let kernel = add_kernel()?;
    let mut tensor = Tensor::<u32, 2>::new([16, 12])?;
    // Columns, so that the parts' bytes interleave.
    let (left, right) = tensor.split_at_mut(1, 6)?;
    let ((a, b), (c, d)) = (left.into_split_at(1, 3)?, right.into_split_at(1, 3)?);
    side_by_side((1..).zip([a, b, c, d]).collect(), |(amount, mut part)| {
        let queue = part.scheduler().new_queue()?;
        for round in 0..ROUNDS {
            add(&kernel, &queue, part.view_mut(), amount)?;
            for element in part.map::<u32>()?.iter_mut() {
                assert_eq!(*element, (2 * round + 1) * amount);
                *element += amount;
            }
        }
        Ok(())
    });
    let row = [1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4].map(|amount| 2 * ROUNDS * amount);
    assert_eq!(tensor.to_vec()?, row.repeat(16));
    Ok(())
}

#[test]
fn a_write_on_one_queue_is_seen_from_another_200_times() -> Result<()> {
    let (kernel, writer) = (add_kernel()?, Scheduler::get()?.new_queue()?);
    let mut tensor = Tensor::<u32, 2>::new([128, 128])?;
    let mut copy = Tensor::<u32, 2>::new_on(&writer.new_queue()?, [128, 128])?;
    for round in 1..=200 {
        add(&kernel, &writer, tensor.view_mut(), 1)?;
        copy.copy_from(&tensor)?;
        side_by_side(vec![&tensor, &copy], |seen| {
            assert!(seen.to_vec()? == [round; 128 * 128], "round {round}");
            Ok(())
        });
    }
    Ok(())
}

#[test]
fn readers_that_take_two_buffers_in_either_order_do_not_deadlock() -> Result<()> {
    let source =
        "__kernel void subtract(__global const int *a, __global const int *b, __global int *c) {
        *c = *a - *b;
    }";
    let subtract = Program::build(source)?.kernel("subtract")?;
    let (five, three) = (Tensor::from_slice([1], &[5i32])?, Tensor::from_slice([1], &[3i32])?);
    side_by_side([(&five, &three, 2), (&three, &five, -2)].repeat(2), |(a, b, expected)| {
        let mut c = Tensor::<i32, 1>::new_on(&a.scheduler().new_queue()?, [1])?;
        for _ in 0..100 {
            let (_guard, launch) = (a.map_read::<i32>()?, Launch::new([1]).on(c.scheduler()));
            // SAFETY: each argument has the one element that the one work-item uses.
            unsafe { subtract.launch(launch, (a, b, &mut c)) }?;
            assert_eq!(c.to_vec()?, [expected]);
        }
        Ok(())
    });
    Ok(())
}

#[test]
fn a_guard_is_dropped_by_another_than_the_one_that_made_it() -> Result<()> {
    let mut tensor = Tensor::<u8, 1>::new([4])?;
    side_by_side(vec![tensor.map::<u8>()?], |mut guard| {
        guard.fill(3);
        Ok(())
    });
    assert_eq!(tensor.to_vec()?, [3; 4]);
    Ok(())
}

#[test]
fn a_block_waits_for_its_upload_before_another_queue_downloads_into_it() -> Result<()> {
    let held = Scheduler::with_transfer_path(&Device::preferred()?, TransferPath::Staged)?;
    let mut targets: Vec<_> =
        (0..4).map(|_| Tensor::<u8, 1>::new_on(&held, [64])).collect::<Result<_>>()?;
    let source = Tensor::from_slice_on(&held.new_queue()?, [64], &[9u8; 64])?;
    source.scheduler().finish()?;

    let gate = Gate::shut(&held);
    thread::scope(|scope| {
        scope.spawn(|| {
            thread::sleep(Duration::from_millis(200));
            drop(gate);
        });
        // That is as many busy blocks as the pool keeps, so the download must share one.
        targets.iter_mut().try_for_each(|target| target.copy_from_slice(&[1; 64]))?;
        source.to_vec().map(|seen| assert_eq!(seen, [9; 64]))
    })?;
    targets.iter().try_for_each(|target| target.to_vec().map(|seen| assert_eq!(seen, [1; 64])))
}
