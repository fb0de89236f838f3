//! Builds are rare, and a kernel is never used for numbers that it does not suit.

use cltensor::compute::{self, Border, Expr};
use cltensor::{Result, Tensor};

use crate::support::other_context;

/// How many calls a test makes. A simulator is slow at them.
const CALLS: usize = 100;

#[test]
fn gains_offsets_and_sizes_make_a_handful_of_builds() -> Result<()> {
    let scheduler = other_context();
    let values: Vec<f32> = (0..4 * CALLS).map(|value| value as f32).collect();
    let source = Tensor::from_slice_on(&scheduler, [2, 2 * CALLS], &values)?;
    let before = scheduler.builds();
    for call in 0..CALLS {
        let (gain, shift) = (call as f32, call % 7);
        let window = source.sub_tensor([0, call], [2, call + 1])?;
        let result = compute::tensor(window.shape(), &window, |[y, x], window| {
            gain * window.border(Border::Replicate).at([y, x + shift]) + 2.0
        })?;
        assert_eq!(result.to_vec()?[0], gain * (call + shift.min(call)) as f32 + 2.0);
    }
    let builds = scheduler.builds() - before;
    assert!(builds <= 6, "{builds} builds");
    Ok(())
}

#[test]
fn numbers_that_were_equal_or_constant_may_part() -> Result<()> {
    let scheduler = other_context();
    let mut target = Tensor::<f32, 1>::new_on(&scheduler, [1])?;
    let before = scheduler.builds();
    for changed in 0..=8 {
        let value = |position: i32| if position < changed { position + 2 } else { 1 };
        compute::assign(&mut target, (), |_, ()| {
            let floats: Expr<f32> =
                (0..8).step_by(2).map(|each| Expr::from(value(each) as f32)).product();
            let integers: Expr<i32> =
                (1..8).step_by(2).map(|each| Expr::from(value(each))).product();
            floats * integers.cast::<f32>()
        })?;
        assert_eq!(target.to_vec()?, [(0..8).map(value).product::<i32>() as f32]);
    }
    assert!(scheduler.builds() - before <= 4);
    Ok(())
}

#[test]
fn an_integer_that_has_varied_no_longer_shapes_the_source() -> Result<()> {
    let (scheduler, mut random) = (other_context(), fastrand::Rng::with_seed(1));
    let host: Vec<i32> = (0..16).map(|value| 100 * value - 700).collect();
    let row = Tensor::from_slice_on(&scheduler, [16], &host)?;
    let before = scheduler.builds();
    for _ in 0..CALLS {
        let weights = [(); 8].map(|()| random.i32(-3..=3));
        let quotients: Tensor<i32, 1> = compute::tensor([16], &row, |i, row| {
            weights.iter().map(|&weight| row.at(i) / weight).sum()
        })?;
        let expected = weights.iter().map(|&weight| host[1].checked_div(weight).unwrap_or(0));
        assert_eq!(quotients.to_vec()?[1], expected.sum::<i32>());
        let taps: Tensor<i32, 1> = compute::tensor([16], &row, |[x], row| {
            weights.iter().map(|&by| row.border(Border::Replicate).at([x + i64::from(by)])).sum()
        })?;
        let expected = weights.iter().map(|&by| host[(1 + by).max(0) as usize]);
        assert_eq!(taps.to_vec()?[1], expected.sum::<i32>());
    }
    let builds = scheduler.builds() - before;
    assert!(builds <= 12, "{builds} builds of two expressions");
    Ok(())
}

#[test]
fn each_call_is_proved_anew() -> Result<()> {
    let row = Tensor::from_slice([4], &[1u8, 2, 3, 4])?;
    let shifted =
        |length: usize, by: usize| compute::tensor([length], &row, |[x], row| row.at([x + by]));
    assert_eq!(shifted(2, 1)?.to_vec()?, [2, 3]);
    assert_eq!(shifted(2, 2)?.to_vec()?, [3, 4]);
    assert!(shifted(2, 3).is_err() && shifted(3, 2).is_err());

    let divided = |by: i32| {
        compute::tensor([1], &row, |_, row| (i32::MIN + row.at([0.into()]).cast::<i32>() - 1) / by)
    };
    for (by, expected) in [(2, i32::MIN / 2), (4, i32::MIN / 4), (0, 0), (-1, i32::MIN)] {
        assert_eq!(divided(by)?.to_vec()?, [expected]);
    }
    Ok(())
}

#[test]
fn more_numbers_than_a_launch_takes_go_in_a_buffer() -> Result<()> {
    let mut total = Tensor::<f32, 1>::new([1])?;
    for first in [0, 5] {
        let terms = || (first..first + 1200).map(|term| term as f32);
        compute::assign(&mut total, (), |_, ()| terms().map(Expr::from).sum())?;
        assert_eq!(total.to_vec()?, [terms().sum::<f32>()]);
    }
    Ok(())
}

#[test]
fn a_value_that_is_used_twice_counts_once() -> Result<()> {
    let mut values = Tensor::from_slice([2], &[3u32, 5])?;
    compute::update(&mut values, (), |x, _, ()| (0..60).fold(x, |x, _| x * x + x))?;
    let expected = [3u32, 5].map(|x| (0..60).fold(x, |x, _| x.wrapping_mul(x).wrapping_add(x)));
    assert_eq!(values.to_vec()?, expected);
    Ok(())
}
