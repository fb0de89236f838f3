//! Dot products whose factors use a parallel value that many results share.

use super::machines::{Machines, planning_for, seeds};
use crate::compute::plan::hardware::Hardware;
use crate::compute::{self, Expr, Index, parallel};
use crate::error::Result;
use crate::kinds::Tensor;
use crate::scheduler::Scheduler;

/// Multiplies two matrices by the same rows, each less its peak, and checks the difference of the
/// products. With `adds_peak`, the result uses the peak too. Returns how many launches that took.
fn check_two_products(
    scheduler: &Scheduler,
    [tokens, rows, depth]: [usize; 3],
    adds_peak: bool,
) -> Result<usize> {
    let mut random = fastrand::Rng::with_seed(depth as u64);
    let mut numbers = |count| Vec::from_iter((0..count * depth).map(|_| random.i8(0..8) as f32));
    let host = [numbers(tokens), numbers(rows), numbers(rows)];
    let upload =
        |host: &Vec<f32>| Tensor::from_slice_on(scheduler, [host.len() / depth, depth], host);
    let inputs = (&upload(&host[0])?, &upload(&host[1])?, &upload(&host[2])?);
    let (result, profile) = scheduler.profile(|| {
        compute::tensor([tokens, rows], inputs, |[t, row], (x, first, second)| {
            let peak = parallel::max([depth], |[k]| x.at([t, k]));
            let factor = |k: Index| -> Expr<f32> { x.at([t, k]) - peak };
            let [a, b] =
                [first, second].map(|w| parallel::dot([depth], |[k]| (w.at([row, k]), factor(k))));
            if adds_peak { a - b + peak } else { a - b }
        })
    })?;

    let mut expected = Vec::new();
    for x in host[0].chunks(depth) {
        let peak = x.iter().copied().fold(0.0, f32::max);
        let dot = |w: &[f32]| w.iter().zip(x).map(|(w, x)| w * (x - peak)).sum::<f32>();
        let pairs = host[1].chunks(depth).zip(host[2].chunks(depth));
        expected.extend(pairs.map(|(a, b)| dot(a) - dot(b) + if adds_peak { peak } else { 0.0 }));
    }
    assert_eq!(result?.to_vec()?, expected, "{tokens} tokens, {rows} rows, depth {depth}");
    Ok(profile.launches())
}

#[test]
fn random_schedules_give_the_hosts_results() -> Result<()> {
    let machines = Machines::new()?;
    for seed in seeds(0..10) {
        let mut random = fastrand::Rng::with_seed(seed);
        let tokens = [1, 1, 3, 17][random.usize(..4)];
        let sizes = [tokens, random.usize(1..70), random.usize(1..200)];
        check_two_products(machines.for_seed(seed)?, sizes, random.u8(..3) == 0)?;
    }
    Ok(())
}

#[test]
fn a_gpu_repeats_a_cheap_value_and_a_cpu_computes_both_factors_in_one_launch() -> Result<()> {
    let gpu = planning_for(Hardware { group: 8, ..Hardware::gpu(1) })?;
    assert_eq!(check_two_products(&gpu, [1, 24, 64], false)?, 1);
    assert_eq!(check_two_products(&planning_for(Hardware::cpu(1))?, [1, 24, 64], false)?, 2);
    Ok(())
}

#[test]
fn a_factor_that_is_also_an_index_keeps_its_range() -> Result<()> {
    let scheduler = planning_for(Hardware::cpu(1))?;
    let x = Tensor::from_vec_on(&scheduler, [32], Vec::from_iter(0..32u8))?;
    let table = Tensor::from_slice_on(&scheduler, [2, 2], &[1u8, 2, 3, 4])?;
    let sums = compute::tensor([2], (&x, &table), |[row], (x, table)| {
        let peak = parallel::max([32], |[k]| x.at([k]));
        parallel::dot([32], |[k]| {
            let parity = (peak - x.at([k])) & 1;
            (parity, table.at([row, parity.cast()]))
        })
    })?;
    assert_eq!(sums.to_vec()?, [32, 64]);
    Ok(())
}
