//! What reductions give at the edges, and how accurately.

use cltensor::compute::{self, Border, Max, Min, Sum};
use cltensor::{Result, Tensor, f16};

#[test]
fn whole_objects_are_reduced_to_the_host() -> Result<()> {
    let parent = Tensor::from_slice([2, 4], &[-128i8, 5, 127, 127, 0, -7, 127, -7])?;
    let window = parent.sub_tensor([0, 1], [2, 3])?;
    assert_eq!(compute::sum(&window)?, 372i64);
    assert_eq!((compute::min(&window)?, compute::max(&window)?), (Some(-7), Some(127)));
    assert_eq!(
        (compute::arg_min(&window)?, compute::arg_max(&window)?),
        (Some([1, 0]), Some([0, 1]))
    );

    let halves = Tensor::from_slice([2], &[f16::MAX; 2])?;
    assert_eq!((compute::sum(&halves)?, compute::max(&halves)?), (131008.0f32, Some(f16::MAX)));
    Ok(())
}

#[test]
fn nan_is_skipped_unless_it_is_all() -> Result<()> {
    let mut values = Tensor::from_slice([3], &[f32::NAN, f32::NEG_INFINITY, f32::NAN])?;
    assert_eq!(
        (compute::max(&values)?, compute::arg_max(&values)?),
        (Some(f32::NEG_INFINITY), Some([1]))
    );
    values.fill(f32::NAN)?;
    assert!(compute::max(&values)?.is_some_and(f32::is_nan));
    assert_eq!(compute::arg_max(&values)?, Some([0]));
    Ok(())
}

#[test]
fn nothing_reduces_to_the_identity() -> Result<()> {
    let (empty, mut target) =
        (Tensor::<i16, 2>::new([2, 0])?, Tensor::from_slice([2], &[9i16; 2])?);
    assert_eq!(
        (compute::sum(&empty)?, compute::min(&empty)?, compute::arg_max(&empty)?),
        (0, None, None)
    );
    for (reduction, expected) in [(Sum, 0), (Min, i16::MAX), (Max, i16::MIN)] {
        compute::reduce(&mut target, reduction, [0], &empty, |[y], [x], empty| empty.at([y, x]))?;
        assert_eq!(target.to_vec()?, [expected; 2]);
    }
    Ok(())
}

#[test]
fn large_float_sums_are_accurate_whatever_the_layout() -> Result<()> {
    let shape = [2048, 2048];
    let mut random = fastrand::Rng::with_seed(3);
    let values: Vec<f32> = (0..2048 * 2048).map(|_| 0.1 + random.f32() / 64.0).collect();
    let dense = Tensor::from_slice(shape, &values)?;
    let mut parent = Tensor::new([2049, 2051])?;
    let mut window = parent.sub_tensor_mut([1, 3], shape)?;
    window.copy_from(&dense)?;

    let (total, exact) =
        (compute::sum(&dense)?, values.iter().copied().map(f64::from).sum::<f64>());
    assert!((f64::from(total) / exact - 1.0).abs() < 4e-7, "{total} is not {exact}");
    assert_eq!(compute::sum(&window)?, total);

    let columns = [dense.view(), window.view()].map(|view| {
        let mut columns = Tensor::new([2048])?;
        compute::reduce(&mut columns, Sum, [2048], &view, |[x], [y], view| view.at([y, x]))?;
        columns.to_vec()
    });
    let [of_dense, of_window] = columns;
    let (of_dense, exact) =
        (of_dense?, values.iter().step_by(2048).copied().map(f64::from).sum::<f64>());
    assert!((f64::from(of_dense[0]) / exact - 1.0).abs() < 4e-7);
    assert_eq!(of_window?, of_dense);

    window.sub_tensor_mut([5, 5], [1, 1])?.fill(f32::INFINITY)?;
    assert_eq!(compute::sum(&window)?, f32::INFINITY);
    Ok(())
}

#[test]
fn a_long_reduction_may_read_an_input_with_empty_rows() -> Result<()> {
    let (empty, mut total) = (Tensor::<u32, 2>::new([100_000, 0])?, Tensor::new([1])?);
    compute::reduce(&mut total, Sum, [100_000], &empty, |_, [y], empty| {
        empty.border(Border::Constant(1)).at([y, 0.into()])
    })?;
    assert_eq!(total.to_vec()?, [100_000]);
    Ok(())
}
