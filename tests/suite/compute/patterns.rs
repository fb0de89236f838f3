//! Branches, scans, sorts and scatters. Random ones, under every plan, are tested in the library.

use cltensor::compute::{self, Border, Expr, Max, Min, Sum, branch};
use cltensor::problem::ExpressionProblem;
use cltensor::{Error, List, Result, Tensor};

fn problem_of<T: std::fmt::Debug>(result: Result<T>) -> ExpressionProblem {
    match result {
        Err(Error::Expression { problem, .. }) => problem,
        other => panic!("{other:?}"),
    }
}

fn scrambled(count: usize) -> Vec<i32> {
    let mut random = fastrand::Rng::with_seed(5);
    (0..count).map(|_| random.i32(-500..500)).collect()
}

/// Checks a scan, a sort, the best 20 and a scatter of `count` numbers.
pub fn check_patterns(count: usize) -> Result<()> {
    let host = scrambled(count);
    let numbers = Tensor::from_slice([count], &host)?;

    let mut running = Tensor::new([count])?;
    compute::scan(&mut running, Sum, 0, &numbers, |i, numbers| numbers.at(i))?;
    let sums = host.iter().scan(0, |sum, number| {
        *sum += number;
        Some(*sum)
    });
    assert!(running.to_vec()?.into_iter().eq(sums));

    let mut expected: Vec<u32> = (0..count as u32).collect();
    expected.sort_by_key(|&position| host[position as usize]);
    for wanted in [count, 20] {
        let mut order = Tensor::new([wanted])?;
        compute::sort(&mut order, count, &numbers, |i, numbers| numbers.at(i))?;
        assert!(order.to_vec()? == expected[..wanted], "the best {wanted}");
    }

    let mut bins = Tensor::<f32, 1>::new([1000])?;
    compute::scatter(&mut bins, Sum, [count], &numbers, |i, numbers| {
        ([(numbers.at(i) + 500).cast()], 0.5.into())
    })?;
    let mut halves = vec![0.0; 1000];
    host.iter().for_each(|number| halves[(number + 500) as usize] += 0.5);
    assert_eq!(bins.to_vec()?, halves);
    Ok(())
}

#[test]
fn large_rows_are_scanned_sorted_and_scattered() -> Result<()> {
    check_patterns(300_007)
}

#[test]
fn a_sort_is_stable_with_nan_last_and_zeros_equal() -> Result<()> {
    let keys = [f32::NAN, 0.0, -0.0, f32::INFINITY, -f32::NAN, -1.0, 0.0];
    let (keys, mut order) = (Tensor::from_slice([7], &keys)?, Tensor::new([7])?);
    compute::sort(&mut order, 7, &keys, |i, keys| keys.at(i))?;
    assert_eq!(order.to_vec()?, [5, 1, 2, 6, 3, 0, 4]);
    Ok(())
}

#[test]
fn a_scatter_skips_nan_and_places_outside() -> Result<()> {
    let values = Tensor::from_slice([5], &[-2.0f32, f32::NAN, -0.5, 3.0, 9.0])?;
    for (reduction, expected) in [(Min, [-2.0, -1.0]), (Max, [-1.0, 3.0])] {
        let mut target = Tensor::from_slice([2], &[-1.0f32; 2])?;
        compute::scatter(&mut target, reduction, [5], &values, |[i], values| {
            ([i / 2], values.at([i]))
        })?;
        assert_eq!(target.to_vec()?, expected);
    }
    Ok(())
}

#[test]
fn a_branch_or_a_loop_guards_only_the_reads_inside_it() -> Result<()> {
    let table = Tensor::from_slice([3], &[10, 20, 30])?;
    let wanted = Tensor::from_slice([4], &[2, i32::MIN, i32::MAX, 0])?;
    let found = compute::tensor([4], (&table, &wanted), |i, (table, wanted)| {
        let at = wanted.at(i);
        branch(at.ge(0) & at.lt(3), || table.at([at.cast()]), || 0.into())
    })?;
    assert_eq!(found.to_vec()?, [30, 0, 0, 10]);
    let rest = compute::tensor([4], (&table, &wanted), |i, (table, wanted)| {
        let first = wanted.at(i).max(0).cast::<i64>();
        compute::fold(first, 3, Expr::from(0), |sum, k| sum + table.at([k]))
    })?;
    assert_eq!(rest.to_vec()?, [30, 60, 0, 60]);

    let half_tested = compute::tensor([4], (&table, &wanted), |i, (table, wanted)| {
        let at = wanted.at(i);
        branch(at.ge(0) | at.lt(3), || table.at([at.cast()]), || 0.into())
    });
    assert!(matches!(half_tested, Err(Error::UnprovedIndex { .. })));

    let leaked = compute::tensor([4], &table, |[i], table| {
        let mut inside = None;
        branch(i.lt(3), || *inside.insert(table.at([i])), || 0.into()) + inside.unwrap()
    });
    assert_eq!(problem_of(leaked), ExpressionProblem::Escaped);
    Ok(())
}

#[test]
fn a_list_that_overflowed_is_as_long_as_its_capacity() -> Result<()> {
    let mut list = List::<u8>::new(3)?;
    compute::append(&mut list, [10], (), |_, ()| (true.into(), 7.into()))?;
    let total = compute::tensor([1], &list, |_, list| {
        compute::fold(0, list.len(), Expr::from(0u8), |total, k| total + list.at([k]))
    })?;
    assert_eq!(total.to_vec()?, [21]);
    let total = compute::tensor([1], &list, |_, list| {
        compute::parallel::sum([list.capacity()], |k| list.at(k))
    })?;
    assert_eq!(total.to_vec()?, [21]);
    Ok(())
}

#[test]
fn channels_are_interpolated_together() -> Result<()> {
    let pixels = Tensor::from_slice([2], &[[0u8, 100], [40, 0]])?;
    let samples = compute::tensor([3], &pixels, |[i], pixels| {
        pixels.border(Border::Constant([8, 8])).linear([i.cast::<f32>() * 0.75 - 0.5]) * [2.0; 2]
    })?;
    assert_eq!(samples.to_vec()?, [[8.0, 108.0], [20.0, 150.0], [80.0, 0.0]]);
    Ok(())
}

#[test]
fn what_is_not_there_is_refused() -> Result<()> {
    let (row, mut target) = (Tensor::<u32, 1>::new([4])?, Tensor::<u32, 1>::new([4])?);
    let scan = compute::scan(&mut target, Sum, 1, &row, |i, row| row.at(i));
    assert_eq!(problem_of(scan), ExpressionProblem::Axis);
    let sort = compute::sort(&mut target, 3, &row, |i, row| row.at(i));
    assert_eq!(problem_of(sort), ExpressionProblem::TooFewKeys);
    let sample = compute::tensor([1], &row, |_, row| row.linear([0.5.into()]));
    assert_eq!(problem_of(sample), ExpressionProblem::NoBorder);
    Ok(())
}

#[test]
fn channels_are_divided_by_those_of_a_plain_array() -> Result<()> {
    let mut pixels = Tensor::from_slice([1], &[[100u8, 255, 9]])?;
    compute::update(&mut pixels, (), |pixel, _, ()| pixel / [3, 32, 0] + pixel % [3, 7, 5])?;
    assert_eq!(pixels.to_vec()?, [[34, 10, 4]]);
    Ok(())
}
