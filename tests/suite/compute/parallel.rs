//! Values that work-items compute together. Random ones, under every plan, are tested in the library.

use cltensor::compute::{self, Border, Expr, parallel, sum_over};
use cltensor::problem::{ExpressionProblem, SupportProblem};
use cltensor::{Error, Result, Tensor, bf16, f16};

use crate::support::other_context;

/// Small whole numbers, whose sums are exact in any order.
fn numbers(count: usize) -> Vec<i8> {
    (0..count).map(|position| (position * 7 % 11) as i8 - 5).collect()
}

/// Checks `a`·`b`ᵀ, with a bias and a ReLU after it.
pub fn check_product<T: parallel::Factor<Dot = f32>>(
    [rows, columns, depth]: [usize; 3],
    convert: fn(f32) -> T,
) -> Result<()> {
    let host = [numbers(rows * depth), numbers(columns * depth + 3).split_off(3)];
    let upload = |side: usize, count| {
        let converted = host[side].iter().map(|&number| convert(number.into())).collect();
        Tensor::from_vec([count, depth], converted)
    };
    let (a, b) = (upload(0, rows)?, upload(1, columns)?);
    let product = compute::tensor([rows, columns], (&a, &b), |[y, x], (a, b)| {
        (parallel::dot([depth], |[k]| (a.at([y, k]), b.at([x, k]))) + x.cast::<f32>()).max(0.0)
    })?;
    for (position, found) in product.to_vec()?.into_iter().enumerate() {
        let (y, x) = (position / columns, position % columns);
        let term = |k| f32::from(host[0][y * depth + k] * host[1][x * depth + k]);
        assert_eq!(found, ((0..depth).map(term).sum::<f32>() + x as f32).max(0.0), "at {y}, {x}");
    }
    Ok(())
}

/// Checks each row less its greatest element, plus the sum of that.
pub fn check_row_statistics([height, width]: [usize; 2]) -> Result<()> {
    let host: Vec<i32> = numbers(height * width).into_iter().map(i32::from).collect();
    let mut rows = Tensor::from_slice([height, width], &host)?;
    let source = Tensor::from_slice([height, width], &host)?;
    compute::update(&mut rows, &source, |old, [y, _], source| {
        let peak = parallel::max([width], |[k]| source.at([y, k]));
        old - peak + parallel::sum([width], |[k]| source.at([y, k]) - peak)
    })?;
    for (found, row) in rows.to_vec()?.chunks(width).zip(host.chunks(width)) {
        let peak = *row.iter().max().unwrap();
        let total: i32 = row.iter().map(|value| value - peak).sum();
        assert!(found.iter().zip(row).all(|(found, old)| *found == old - peak + total));
    }
    Ok(())
}

#[test]
fn a_row_shares_its_statistics() -> Result<()> {
    check_row_statistics([5, 300])
}

#[test]
fn large_products_are_exact_just_off_a_tile() -> Result<()> {
    check_product([129, 257, 100], std::convert::identity)?;
    check_product([256, 128, 192], f16::from_f32)?;
    check_product([130, 127, 161], bf16::from_f32)
}

#[test]
fn a_large_matrix_times_a_vector_updates_each_row_once() -> Result<()> {
    const DEPTH: usize = 300;
    let vector = numbers(DEPTH + 3).split_off(3);
    // A CPU takes rows several at a time, and these counts leave every number of them over.
    for rows in 1000..1004 {
        let (matrix, mut sums) = (numbers(rows * DEPTH), Tensor::from_vec([rows], vec![1; rows])?);
        let inputs =
            (&Tensor::from_slice([rows, DEPTH], &matrix)?, &Tensor::from_slice([DEPTH], &vector)?);
        compute::update(&mut sums, inputs, |old, [y], (matrix, vector)| {
            old + parallel::dot([DEPTH], |[k]| (matrix.at([y, k]), vector.at([k])))
        })?;
        let on_host =
            |row: &[i8]| 1 + row.iter().zip(&vector).map(|(a, b)| i32::from(a * b)).sum::<i32>();
        assert_eq!(
            sums.to_vec()?,
            Vec::from_iter(matrix.chunks(DEPTH).map(on_host)),
            "{rows} rows"
        );
    }
    Ok(())
}

#[test]
fn a_large_array_is_divided_by_its_own_sum() -> Result<()> {
    // Were the sum not shared, this would take 2⁴⁰ additions.
    let count = 1 << 20;
    let twos = Tensor::from_vec([count], vec![2.0f32; count])?;
    let shares = compute::tensor([count], &twos, |index, twos| {
        twos.at(index) / parallel::sum([count], |index| twos.at(index))
    })?;
    assert!(shares.to_vec()?.iter().all(|&share| share == 1.0 / count as f32));
    Ok(())
}

#[test]
fn a_large_product_keeps_its_depth_from_a_value_in_its_factor() -> Result<()> {
    let [rows, depth] = [64, 256];
    let ones = Tensor::from_vec([rows, depth], vec![1.0f32; rows * depth])?;
    let squares =
        Tensor::from_vec([rows, 8, 8], (0..rows * 64).map(|at| (at / 64) as f32).collect())?;
    let product = compute::tensor([rows, rows], (&ones, &squares), |[y, x], (ones, squares)| {
        let total = || parallel::sum([8, 8], |[i, j]| squares.at([y, i, j]));
        let scale = compute::branch(y.gt(0), total, || 0.0.into());
        parallel::dot([depth], |[k]| (ones.at([y, k]) * scale, ones.at([x, k])))
    })?;
    let expected = (0..rows * rows).map(|at| (at / rows * 64 * depth) as f32);
    assert!(product.to_vec()?.into_iter().eq(expected));
    Ok(())
}

#[test]
fn a_large_sum_may_be_followed_by_other_numbers_in_each_call() -> Result<()> {
    let count = 1 << 22;
    let ones = Tensor::from_vec([count], vec![1.0f32; count])?;
    for is_scaled in [true, false, false, true] {
        let total = compute::tensor([1], &ones, |_, ones| {
            let sum = parallel::sum([count], |index| ones.at(index));
            if is_scaled { sum * 2.0 + 2.0 } else { sum }
        })?;
        assert_eq!(total.to_vec()?, [if is_scaled { 2 * count + 2 } else { count } as f32]);
    }
    Ok(())
}

#[test]
fn a_convolution_pads_with_its_border() -> Result<()> {
    let planes = Tensor::from_vec([2, 3, 3], vec![1i8; 18])?;
    let weights = Tensor::from_vec([2, 3, 3], vec![1i8; 18])?;
    let sums = compute::tensor([3, 3], (&planes, &weights), |[y, x], (planes, weights)| {
        let planes = planes.border(Border::Constant(0));
        parallel::dot([2, 3, 3], |[c, dy, dx]| {
            (planes.at([c, y + dy - 1, x + dx - 1]), weights.at([c, dy, dx]))
        })
    })?;
    assert_eq!(sums.to_vec()?, [8, 12, 8, 12, 18, 12, 8, 12, 8]);
    Ok(())
}

#[test]
fn no_terms_give_the_identity_but_no_position() -> Result<()> {
    let mut extremes = Tensor::<[f32; 3], 1>::new([1])?;
    compute::assign(&mut extremes, (), |_, ()| {
        let term = |[k]: [compute::Index; 1]| k.cast::<f32>();
        [parallel::sum([0], term), parallel::min([0], term), parallel::max([0], term)].into()
    })?;
    assert_eq!(extremes.to_vec()?, [[0.0, f32::INFINITY, f32::NEG_INFINITY]]);

    let position = compute::tensor([1], (), |_, ()| parallel::arg_max([0], |[k]| k)[0]);
    assert!(matches!(
        position,
        Err(Error::Expression { problem: ExpressionProblem::EmptyOver, .. })
    ));
    Ok(())
}

#[test]
fn a_position_is_the_first_among_equals_and_skips_nan() -> Result<()> {
    let nan = f32::NAN;
    let rows = Tensor::from_slice([2, 4], &[nan, 3.0, 7.0, 7.0, nan, nan, nan, nan])?;
    let best =
        compute::tensor([2], &rows, |[y], rows| parallel::arg_max([4], |[x]| rows.at([y, x]))[0])?;
    assert_eq!(best.to_vec()?, [2, 0]);
    Ok(())
}

/// A driver that cuts loops short must be named, and any other must give `expected`.
fn assert_right_or_refused(result: Result<Vec<u32>>, expected: u32) {
    match result {
        Err(Error::Unsupported { problem: SupportProblem::LongLoop, reason, .. }) => {
            assert!(reason.contains("rusticl"), "{reason}");
        }
        other => assert_eq!(other.unwrap(), [expected]),
    }
}

#[test]
fn a_large_count_of_steps_is_never_cut_short_silently() -> Result<()> {
    let scheduler = other_context();
    let ones = Tensor::from_slice_on(&scheduler, [64], &[1u32; 64])?;
    let steps = compute::tensor([1], &ones, |_, ones| {
        compute::fold(0, 70_000, Expr::from(0u32), |steps, k| steps + ones.at([k & 63]))
    });
    assert_right_or_refused(steps.and_then(|steps| steps.to_vec()), 70_000);

    let mut total = Tensor::new_on(&scheduler, [1])?;
    let outcome = compute::reduce(&mut total, compute::Sum, [200_000], &ones, |_, [y], ones| {
        sum_over(64, |k| ones.at([(k + y) & 63]))
    });
    assert_right_or_refused(outcome.and_then(|()| total.to_vec()), 64 * 200_000);
    Ok(())
}
