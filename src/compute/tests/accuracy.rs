//! Sums of floats under a GPU's plans and a CPU's: how accurate they are, and what their bits may
//! not depend on.

use super::machines::planning_for;
use crate::compute::plan::hardware::Hardware;
use crate::compute::{self, parallel};
use crate::error::Result;
use crate::kinds::{SubTensor, Tensor};

const SHAPE: [usize; 2] = [512, 1030];

/// The sum of everything, of each row and of each column.
fn sums(view: &SubTensor<'_, f32, 2>) -> Result<[Vec<f32>; 3]> {
    let [height, width] = SHAPE;
    Ok([
        compute::tensor([1], view, |_, a| parallel::sum(SHAPE, |index| a.at(index)))?.to_vec()?,
        compute::tensor([height], view, |[y], a| parallel::sum([width], |[x]| a.at([y, x])))?
            .to_vec()?,
        compute::tensor([width], view, |[x], a| parallel::sum([height], |[y]| a.at([y, x])))?
            .to_vec()?,
    ])
}

#[test]
fn large_float_sums_are_as_accurate_as_pairwise_ones_whatever_the_layout() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(3);
    let values: Vec<f32> = (0..SHAPE[0] * SHAPE[1]).map(|_| 0.1 + random.f32() / 64.0).collect();
    let exact = |first: usize, step: usize, count: usize| -> f64 {
        values[first..].iter().step_by(step).take(count).copied().map(f64::from).sum()
    };
    // Few work-items make the longest runs of additions, and many the deepest trees.
    let few = Hardware { group: 8, busy_items: 16, enough_items: 8, ..Hardware::gpu(1) };
    for hardware in [few, Hardware { small_work: 0.0, ..Hardware::gpu(132) }, Hardware::cpu(1)] {
        let scheduler = planning_for(hardware)?;
        let dense = Tensor::from_slice_on(&scheduler, SHAPE, &values)?;
        let mut parent = Tensor::new_on(&scheduler, [SHAPE[0] + 1, SHAPE[1] + 3])?;
        let mut window = parent.sub_tensor_mut([1, 3], SHAPE)?;
        window.copy_from(&dense)?;

        let found = sums(&dense.view())?;
        assert!(sums(&window.view())? == found, "the layout changes a sum for {hardware:?}");
        let [total, rows, columns] = found;
        let rows =
            rows.into_iter().enumerate().map(|(y, sum)| (sum, exact(y * SHAPE[1], 1, SHAPE[1])));
        let columns =
            columns.into_iter().enumerate().map(|(x, sum)| (sum, exact(x, SHAPE[1], SHAPE[0])));
        for (sum, exact) in rows.chain(columns).chain([(total[0], exact(0, 1, usize::MAX))]) {
            assert!(
                (f64::from(sum) / exact - 1.0).abs() < 4e-7,
                "{sum} is not {exact} for {hardware:?}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_sum_beside_a_maximum_is_the_same_whatever_the_layout() -> Result<()> {
    let scheduler = planning_for(Hardware { small_work: 0.0, ..Hardware::gpu(1) })?;
    let (mut random, shape) = (fastrand::Rng::with_seed(4), [4, 100, 3]);
    let values: Vec<f32> = (0..1200).map(|_| random.f32()).collect();
    let dense = Tensor::from_slice_on(&scheduler, shape, &values)?;
    let mut parent = Tensor::new_on(&scheduler, [4, 100, 4])?;
    let mut window = parent.sub_tensor_mut([0; 3], shape)?;
    window.copy_from(&dense)?;

    let sums = |view: &SubTensor<'_, f32, 3>| {
        let sums = compute::tensor([4], view, |[row], a| {
            let peak = parallel::max([100, 3], |[y, x]| a.at([row, y, x]));
            parallel::sum([100, 3], |[y, x]| a.at([row, y, x]) - peak)
        });
        sums?.to_vec()
    };
    assert_eq!(sums(&window.view())?, sums(&dense.view())?);
    Ok(())
}
