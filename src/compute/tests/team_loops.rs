//! Parallel values in loops that a whole work-group runs together.

use super::machines::{Machines, seeds};
use crate::compute::{self, fold, fold_while, parallel};
use crate::error::Result;
use crate::kinds::Tensor;

#[test]
fn rows_that_stop_at_different_steps_get_the_hosts_results() -> Result<()> {
    let machines = Machines::new()?;
    // The first two machines are GPUs.
    for seed in seeds(0..10).filter(|seed| seed % Machines::COUNT < 2 || *seed >= 10) {
        let (scheduler, mut random) = (machines.for_seed(seed)?, fastrand::Rng::with_seed(seed));
        let (rows, width, steps) = (random.usize(1..8), random.usize(32..300), random.i64(0..7));
        let host = Vec::from_iter((0..rows * width).map(|_| random.i32(0..100)));
        let table = Tensor::from_slice_on(scheduler, [rows, width], &host)?;
        let mut levels = Tensor::from_vec_on(scheduler, [rows], Vec::from_iter(0..rows as i32))?;
        compute::update(&mut levels, &table, |old, [y], table| {
            let least = parallel::min([width], |[x]| table.at([y, x]));
            let level = fold_while(0, steps, old, |level, k| {
                let total = parallel::sum([width], |[x]| table.at([y, x]).max(level));
                let peak = parallel::max([width], |[x]| table.at([y, x]) % (level + 2));
                ((total % 3).ne(0), (total + peak + least + k.cast::<i32>()) % 97)
            });
            fold(0, 2, level, |level, _| {
                level + parallel::sum([width], |[x]| table.at([y, x]) & level)
            })
        })?;

        let on_host = |(mut level, row): (i32, &[i32])| {
            let least = row.iter().min().unwrap();
            for k in 0..steps as i32 {
                let total: i32 = row.iter().map(|&each| each.max(level)).sum();
                level =
                    (total + row.iter().map(|each| each % (level + 2)).max().unwrap() + least + k)
                        % 97;
                if total % 3 == 0 {
                    break;
                }
            }
            (0..2).fold(level, |level, _| level + row.iter().map(|each| each & level).sum::<i32>())
        };
        assert_eq!(
            levels.to_vec()?,
            Vec::from_iter((0..).zip(host.chunks(width)).map(on_host)),
            "seed {seed}"
        );
    }
    Ok(())
}
