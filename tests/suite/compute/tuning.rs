//! `Scheduler::tune`. The library's random tests hold every plan that it may try to the host's results.

use std::time::Duration;
use std::{env, fs};

use cltensor::compute::{self, Sum, parallel};
use cltensor::{DeviceKind, Error, List, Result, Scheduler, Tensor};
use cltensor_layer::Isolated;

use crate::support::other_context;

#[test]
fn tuning_leaves_what_the_calls_left() -> Result<()> {
    let scheduler = other_context();
    let mut whole = Tensor::from_vec_on(&scheduler, [4, 9], vec![1; 36])?;
    let (mut bins, mut list) =
        (Tensor::<i32, 1>::new_on(&scheduler, [2])?, List::<i32>::new_on(&scheduler, 9)?);
    let mut runs = 0;
    scheduler.tune(Duration::from_secs(2), || {
        runs += 1;
        let mut window = whole.sub_tensor_mut([1, 1], [2, 3])?;
        compute::update(&mut window, (), |x, _, ()| x + 1)?;
        compute::scatter(&mut bins, Sum, [2, 3], &window, |[y, x], window| {
            ([y], window.at([y, x]))
        })?;
        compute::append(&mut list, [2], &bins, |i, bins| (true.into(), bins.at(i)))
    })??;
    assert_eq!(
        (runs, compute::sum(&whole)?, bins.to_vec()?, list.to_vec()?),
        (1, 42, vec![6, 6], vec![6, 6])
    );
    Ok(())
}

#[test]
fn a_call_that_is_refused_is_not_tuned() -> Result<()> {
    let scheduler = other_context();
    let endless =
        || compute::tensor_on(&scheduler, [1], (), |_, ()| parallel::sum([usize::MAX], |[k]| k));
    assert!(matches!(scheduler.tune(Duration::from_secs(1), endless)?, Err(Error::Limit { .. })));
    Ok(())
}

/// The number of entries in the program cache that hold a tuned plan, after `change` has seen each.
fn tuning_entries(change: impl Fn(&mut Vec<u8>)) -> usize {
    let mut count = 0;
    for entry in fs::read_dir(env::var_os("CLTENSOR_CACHE").unwrap()).unwrap() {
        let path = entry.unwrap().path();
        let mut bytes = fs::read(&path).unwrap();
        if bytes.windows(9).any(|window| window == b"tuning of") {
            change(&mut bytes);
            fs::write(&path, bytes).unwrap();
            count += 1;
        }
    }
    count
}

/// A product on a new context, which stands for a new run, with `tune` around it if there is a budget.
/// Gives how many builds a call of the product then needed.
fn run_product(budget: Option<Duration>) -> Result<usize> {
    const SIDE: usize = 512;
    let scheduler = other_context();
    let ones = Tensor::from_vec_on(&scheduler, [SIDE; 2], vec![1.0f32; SIDE * SIDE])?;
    let product = || {
        compute::tensor([SIDE; 2], &ones, |[y, x], a| {
            parallel::dot([SIDE], |[k]| (a.at([y, k]), a.at([k, x])))
        })
    };
    budget
        .map(|budget| scheduler.tune(budget, || budget.is_zero() || product().is_ok()))
        .transpose()?;
    let before = scheduler.builds();
    assert_eq!(product()?.to_vec()?, vec![SIDE as f32; SIDE * SIDE]);
    Ok(scheduler.builds() - before)
}

#[test]
fn a_later_run_loads_the_plan_of_a_large_product_only_if_it_asks() {
    // The other kind of device's plan is several times slower, so the tuner has a winner to find.
    let is_cpu = Scheduler::get().unwrap().device().kind() == DeviceKind::Cpu;
    let folder = tempfile::tempdir().unwrap();
    let process = Isolated::test().env("CLTENSOR_CACHE", folder.path().join("cache"));
    process.env("CLTENSOR_PLAN_FOR", if is_cpu { "gpu" } else { "cpu" }).passes(|| {
        let has_winner = |seconds| {
            assert_eq!(run_product(Some(Duration::from_secs(seconds))).unwrap(), 0);
            tuning_entries(|_| ()) == 1
        };
        assert!([5, 60].into_iter().any(has_winner));
        assert_eq!(run_product(Some(Duration::ZERO)).unwrap(), 0);

        // Without its binaries, the cache shows which plan a run takes.
        let builds_with = |budget| run_product(budget).unwrap();
        for entry in fs::read_dir(env::var_os("CLTENSOR_CACHE").unwrap()).unwrap() {
            let path = entry.unwrap().path();
            if !fs::read(&path).unwrap().windows(9).any(|window| window == b"tuning of") {
                fs::remove_file(path).unwrap();
            }
        }
        assert!(builds_with(None) > 0);
        tuning_entries(|bytes| *bytes.iter_mut().nth_back(40).unwrap() ^= 1);
        assert_eq!(builds_with(Some(Duration::ZERO)), 0, "a damaged entry is a miss");
        tuning_entries(|bytes| *bytes.iter_mut().nth_back(40).unwrap() ^= 1);
        assert!(builds_with(Some(Duration::ZERO)) > 0, "a whole entry gives another plan");
    });
}
