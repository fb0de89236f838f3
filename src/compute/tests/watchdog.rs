//! Long jobs on a device that may have a watchdog.

use std::time::Duration;

use super::machines::planning_for;
use crate::compute::plan::hardware::Hardware;
use crate::compute::{self, Sum, fold, parallel};
use crate::error::Result;
use crate::kinds::Tensor;
use crate::scheduler::Scheduler;

/// A context that plans for a GPU of two compute units, on which even a small kernel counts as long
/// enough to trip a display watchdog.
fn slow_gpu(may_have_watchdog: bool) -> Result<Scheduler> {
    let hardware = Hardware { may_have_watchdog, simultaneous_items: 1 << 16, ..Hardware::gpu(2) };
    planning_for(hardware.with_group_at_most(64))
}

#[test]
fn a_large_job_takes_several_launches_and_gives_the_same_results() -> Result<()> {
    type Job = fn(&mut Tensor<f32, 2>, &Tensor<f32, 2>) -> Result<()>;
    const SHAPE: [usize; 2] = [300, 301];
    let jobs: [Job; 5] = [
        |out, a| compute::update(out, a, |old, i, a| old + a.at(i)),
        |out, a| {
            compute::assign(out, a, |[y, x], a| {
                a.at([y, x]) - parallel::sum([301], |[k]| a.at([y, k]))
            })
        },
        |out, a| {
            compute::update(out, a, |old, [y, x], a| {
                old + parallel::dot([300], |[k]| (a.at([y, k]), a.at([k, x])))
            })
        },
        |out, a| compute::scan(out, Sum, 1, a, |i, a| a.at(i)),
        |out, a| compute::scatter(out, Sum, SHAPE, a, |[y, x], a| ([x % 7, y], a.at([y, x]))),
    ];
    let schedulers = [slow_gpu(false)?, slow_gpu(true)?];
    for (number, job) in jobs.into_iter().enumerate() {
        let [whole, sliced] = schedulers.each_ref().map(|scheduler| {
            let numbers = Vec::from_iter((0..300 * 301).map(|i| (i % 11) as f32));
            let a = Tensor::from_slice_on(scheduler, SHAPE, &numbers)?;
            let mut out = Tensor::from_slice_on(scheduler, SHAPE, &numbers)?;
            let (outcome, profile) = scheduler.profile(|| job(&mut out, &a))?;
            outcome.and(out.to_vec()).map(|results| (results, profile.launches()))
        });
        let (whole, sliced) = (whole?, sliced?);
        assert!(whole.0 == sliced.0, "job {number} has other results in slices");
        assert!(
            sliced.1 >= 4 * whole.1,
            "job {number} takes {} launches, against {}",
            sliced.1,
            whole.1
        );
    }
    Ok(())
}

#[test]
fn a_job_whose_loops_depend_on_data_is_never_run_by_the_tuner() -> Result<()> {
    let scheduler = slow_gpu(true)?;
    let counts = Tensor::from_slice_on(&scheduler, [2], &[3i32, 4])?;
    let sums = || {
        compute::tensor([2], &counts, |i, counts| {
            fold(0, counts.at(i).cast::<i64>(), i[0], |sum, k| sum + k)
        })
    };
    let (sums, profile) = scheduler.profile(|| scheduler.tune(Duration::from_secs(60), sums))?;
    assert_eq!(sums??.to_vec()?, [3, 7]);
    let launches = profile.rows().iter().filter(|row| row.name.contains("watchdog.rs"));
    assert_eq!(launches.map(|row| row.launches).sum::<usize>(), 1);
    Ok(())
}
