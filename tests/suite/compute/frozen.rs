//! `freeze_kernels`. The library's random tests hold general kernels to the host's results too.

use std::path::Path;

use cltensor::compute::{self, Border, Sum, parallel};
use cltensor::{Error, List, Result, Scheduler, Tensor};
use cltensor_layer::Isolated;

use crate::support::other_context;

/// One frame of a camera's loop, which has found `count` corners. Every result is checked.
fn frame(scheduler: &Scheduler, count: usize, shift: i64) -> Result<()> {
    let host: Vec<i32> = (0..count as i32).map(|i| i * 919 % 1000).collect();
    let scores = Tensor::from_slice_on(scheduler, [count], &host)?;

    let moved = compute::tensor([3], &scores, |[i], scores| {
        scores.border(Border::Constant(-1)).at([i + shift])
    })?;
    let expected =
        [0, 1, 2].map(|i| usize::try_from(i + shift).ok().and_then(|i| host.get(i).copied()));
    assert_eq!(moved.to_vec()?, expected.map(|each| each.unwrap_or(-1)), "{count} corners");

    let mut total = Tensor::from_slice_on(scheduler, [1], &[-1])?;
    compute::reduce(&mut total, Sum, [count], &scores, |_, i, scores| scores.at(i))?;
    assert_eq!(total.to_vec()?, [host.iter().sum::<i32>()]);

    let gaps = compute::tensor([count], &scores, |i, scores| {
        parallel::max([count], |k| scores.at(k)) - scores.at(i)
    })?;
    let peak = host.iter().max().unwrap_or(&0);
    assert_eq!(gaps.to_vec()?, Vec::from_iter(host.iter().map(|each| peak - each)));

    let mut order = Tensor::from_vec_on(scheduler, [count.min(40)], vec![0; count.min(40)])?;
    compute::sort(&mut order, count, &scores, |i, scores| scores.at(i))?;
    let mut expected = Vec::from_iter(0..count as u32);
    expected.sort_by_key(|&i| host[i as usize]);
    assert_eq!(order.to_vec()?, expected[..count.min(40)]);

    let mut running = Tensor::from_slice_on(scheduler, [count], &host)?;
    compute::scan(&mut running, Sum, 0, &scores, |i, scores| scores.at(i))?;
    assert_eq!(running.to_vec()?.last().copied().unwrap_or(0), host.iter().sum::<i32>());

    let mut strong = List::<i32>::new_on(scheduler, count / 2)?;
    compute::append(&mut strong, [count], &scores, |i, scores| {
        (scores.at(i).gt(400), scores.at(i))
    })?;
    assert_eq!(strong.len()? + strong.dropped()?, host.iter().filter(|&&each| each > 400).count());
    Ok(())
}

/// How many libraries PoCL has compiled into its own cache.
fn driver_builds(folder: &Path) -> usize {
    let entries =
        std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    entries
        .map(|path| driver_builds(&path) + usize::from(path.extension() == Some("so".as_ref())))
        .sum()
}

#[test]
fn a_large_number_of_frames_of_any_counts_builds_nothing() {
    let folder = tempfile::tempdir().unwrap();
    Isolated::test().env("CLTENSOR_CACHE", "off").env("POCL_CACHE_DIR", folder.path()).passes(
        || {
            let (scheduler, mut random) = (Scheduler::get().unwrap(), fastrand::Rng::with_seed(1));
            let builds = || {
                (
                    scheduler.builds(),
                    driver_builds(std::env::var("POCL_CACHE_DIR").unwrap().as_ref()),
                )
            };
            frame(&scheduler, 100, 1).unwrap();
            scheduler.freeze_kernels().unwrap();
            let before = builds();
            let counts =
                (0..1000).map(|_| random.usize(..4096) >> random.u32(..13)).chain([1_000_003]);
            for (number, count) in counts.enumerate() {
                frame(&scheduler, count, number as i64 % 7 - 3).unwrap();
            }
            assert_eq!(builds(), before);
        },
    );
}

#[test]
fn a_value_inside_one_with_no_terms_takes_no_memory() -> Result<()> {
    let over = [0, usize::MAX >> 8];
    let total = compute::tensor([2], (), |[x], ()| {
        parallel::sum(over, |[a, b]| x + parallel::sum([2], |[k]| a + b + k))
    })?;
    assert_eq!(total.to_vec()?, [0, 0]);
    Ok(())
}

#[test]
fn a_frozen_call_is_still_proved_and_a_new_one_still_runs() -> Result<()> {
    let scheduler = other_context();
    let row = Tensor::from_slice_on(&scheduler, [4], &[1u8, 2, 3, 4])?;
    let shifted =
        |length: usize, by: usize| compute::tensor([length], &row, |[x], row| row.at([x + by]));
    // A call of no elements builds nothing, but makes its expression known.
    shifted(0, 0)?;
    scheduler.freeze_kernels()?;
    let builds = scheduler.builds();
    assert_eq!(shifted(2, 2)?.to_vec()?, [3, 4]);
    assert!(matches!(shifted(2, 3), Err(Error::UnprovedIndex { .. })));
    assert_eq!(scheduler.builds(), builds);
    assert_eq!(compute::sum(&row)?, 10);
    Ok(())
}

#[test]
fn a_frozen_filter_keeps_no_copy_of_its_windows() -> Result<()> {
    let scheduler = other_context();
    let filter = |length: usize, taps: usize| {
        let signal =
            Tensor::from_vec_on(&scheduler, [1, length + taps], vec![2.0f32; length + taps])?;
        let weights = Tensor::from_vec_on(&scheduler, [1, taps], vec![1.0f32; taps])?;
        let filtered = compute::tensor([1, length], (&signal, &weights), |[f, t], (signal, w)| {
            let peak = parallel::max([length + taps], |[i]| signal.at([0.into(), i]));
            parallel::dot([taps], |[k]| (w.at([f, k]), signal.at([0.into(), t + k]) - peak + 1.0))
        });
        filtered?.to_vec()
    };
    filter(0, 4)?;
    scheduler.freeze_kernels()?;
    assert_eq!(filter(1000, 100)?, [100.0; 1000]);
    assert!(scheduler.memory().peak < 1000 * 100, "{:?}", scheduler.memory());
    Ok(())
}

#[test]
fn numbers_that_were_constant_or_equal_may_part_after_the_freeze() -> Result<()> {
    let scheduler = other_context();
    let line = |length: usize, step: i64, [scale, offset]: [f32; 2]| {
        let values = compute::tensor_on(&scheduler, [length], (), |[i], ()| {
            (i * step).cast::<f32>() * scale + offset
        });
        values?.to_vec()
    };
    line(0, 2, [3.0, 3.0])?;
    scheduler.freeze_kernels()?;
    let builds = scheduler.builds();
    assert_eq!(line(3, 2, [5.0, 5.0])?, [5.0, 15.0, 25.0]);
    assert_eq!(line(3, 2, [5.0, 1.0])?, [1.0, 11.0, 21.0]);
    assert_eq!(line(3, 4, [1.0, 1.0])?, [1.0, 5.0, 9.0]);
    assert_eq!(scheduler.builds(), builds);
    Ok(())
}
