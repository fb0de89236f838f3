//! `CLTENSOR_CHECK_OVERFLOW`.

use cltensor::compute::{self, Expr, branch, parallel, sum_over};
use cltensor::{Error, QAsymm8, Result, Tensor, bf16, f16};
use cltensor_layer::Isolated;

use crate::support::assert_refused;

fn with_the_check(body: impl FnOnce() -> Result<()>) {
    Isolated::test().env("CLTENSOR_CHECK_OVERFLOW", "1").passes(|| body().unwrap());
}

/// The line, the operation and the index of an overflow.
#[track_caller]
fn overflow<T: std::fmt::Debug>(outcome: Result<T>) -> (u32, String, Vec<usize>) {
    match outcome {
        Err(Error::Overflow { location, operation, index, .. }) => {
            (location.line(), operation, index)
        }
        other => panic!("no overflow: {other:?}"),
    }
}

#[test]
fn an_overflow_is_an_error_with_its_line_index_and_operands() {
    with_the_check(|| {
        let mut grey = Tensor::from_vec([3, 50], vec![100u8; 150])?;
        let line = line!() + 1;
        let mean = |a: &Tensor<u8, 2>| compute::tensor([3, 50], a, |i, a| (a.at(i) + a.at(i)) / 2);
        assert_eq!(mean(&grey)?.to_vec()?, [100; 150]);
        grey.map::<u8>()?[[2, 7]] = 200;
        assert_eq!(overflow(mean(&grey)), (line, "200 + 200".into(), vec![2, 7]));
        assert_refused(
            mean(&grey),
            &[file!(), "`200 + 200` has no result in `u8`, at index [2, 7]"],
        );

        // A row's statistic is split from the call, and its index is still the call's.
        let line = line!() + 2;
        let shares = compute::tensor([50, 3, 2], &grey, |[_, y, _], a| {
            parallel::max([50], |[k]| a.at([y, k]) * 2) / parallel::max([3, 50], |i| a.at(i))
        });
        assert_eq!(overflow(shares), (line, "200 * 2".into(), vec![0, 2, 0]));
        let line = line!() + 1;
        let sums = compute::tensor([3], &grey, |[y], a| sum_over(2, |k| a.at([y, k + 7])));
        assert_eq!(overflow(sums), (line, "200 + 100".into(), vec![2]));
        let guarded = compute::tensor([9], &grey, |[x], a| {
            branch(x.eq(6), || a.at([2.into(), 7.into()]) + 56, || 0.into())
        });
        assert_eq!(overflow(guarded).2, [6]);
        Ok(())
    });
}

#[test]
fn the_check_fails_exactly_where_rust_would_panic() {
    type Pair = (fn(Expr<i8>, Expr<i8>) -> Expr<i8>, fn(i8, i8) -> Option<i8>);
    const OPERATIONS: [Pair; 11] = [
        (|a, b| a + b, i8::checked_add),
        (|a, b| a - b, i8::checked_sub),
        (|a, b| a * b, i8::checked_mul),
        (|a, b| a / b, i8::checked_div),
        (|a, b| a % b, i8::checked_rem),
        (|a, b| a.div_euclid(b), i8::checked_div_euclid),
        (|a, b| a.rem_euclid(b), i8::checked_rem_euclid),
        (|a, b| a << (b.cast::<i32>() * 2), |a, b| a.checked_shl((i32::from(b) * 2) as u32)),
        (|a, _| -a, |a, _| a.checked_neg()),
        (|a, _| a.abs(), |a, _| a.checked_abs()),
        (|a, _| a.pow(7), |a, _| a.checked_pow(7)),
    ];
    const EDGES: [i8; 7] = [i8::MIN, -2, -1, 0, 1, 4, i8::MAX];

    with_the_check(|| {
        for (a, b) in EDGES.into_iter().flat_map(|a| EDGES.map(|b| (a, b))) {
            for (chosen, (_, on_host)) in OPERATIONS.iter().enumerate() {
                // One kernel has every operation, so that a side that does not run is tested too.
                let case = Tensor::from_slice([1], &[[a, b, chosen as i8]])?;
                let found = compute::tensor([1], &case, |i, case| {
                    let [a, b, chosen] = case.at(i).channels();
                    let sides = (0..).zip(OPERATIONS);
                    sides.fold(a, |other, (own, (on_device, _))| {
                        branch(chosen.eq(own), || on_device(a, b), || other)
                    })
                });
                let found = match found {
                    Err(Error::Overflow { .. }) => None,
                    other => Some(other?.to_vec()?[0]),
                };
                assert_eq!(found, on_host(a, b), "operation {chosen} of {a} and {b}");
            }
        }
        Ok(())
    });
}

#[test]
fn what_is_meant_to_wrap_is_exempt() {
    with_the_check(|| {
        let edges = Tensor::from_slice([6], &[i32::MIN, -1, 0, 1, 33, i32::MAX])?;
        compute::tensor([6, 6], &edges, |[y, x], edges| {
            let (a, b) = (edges.at([y]), edges.at([x]));
            let own = [
                a.wrapping_add(b),
                a.wrapping_sub(b),
                a.wrapping_mul(b),
                a.saturating_mul(b),
                !a,
                a.signum(),
                a.rotate_left(b),
                a.rotate_right(b),
                a.abs_diff(b).cast(),
                a.unsigned_abs().cast(),
                a.trailing_zeros().cast(),
                a.cast::<f16>().cast(),
                a.cast::<bf16>().cast(),
                Expr::<f32>::from_bits(a.cast::<u32>()).cast::<bf16>().cast(),
                a.cast::<f32>().quantize::<QAsymm8>(b.cast::<f32>(), b).stored(),
                parallel::sum([6], |k| edges.at(k)),
            ];
            Expr::from(own)
        })?;
        let mut order = Tensor::new([6])?;
        compute::sort(&mut order, 6, &edges, |i, edges| !edges.at(i))?;
        assert_eq!(order.to_vec()?, [5, 4, 3, 2, 1, 0]);
        Ok(())
    });
}

#[test]
fn large_tiles_report_only_the_elements_that_exist() {
    with_the_check(|| {
        let mut ones = Tensor::from_vec([301, 299], vec![1u8; 301 * 299])?;
        // A factor that was computed from the padding of a tile would be 0 - 1.
        let product = |a: &Tensor<u8, 2>| {
            compute::tensor([301, 301], a, |[y, x], a| {
                parallel::dot([299], |[k]| (a.at([y, k]) - 1, a.at([x, k])))
            })
        };
        assert_eq!(compute::max(&product(&ones)?)?, Some(0));
        ones.map::<u8>()?[[300, 298]] = 0;
        let (_, operation, index) = overflow(product(&ones));
        assert_eq!((&*operation, index), ("0 - 1", vec![300, 0]));
        Ok(())
    });
}

#[test]
fn a_factor_is_tested_though_an_equal_one_is_meant_to_wrap() {
    with_the_check(|| {
        let x = Tensor::from_vec([64], Vec::from_iter(0..64u8))?;
        let w = Tensor::from_vec([4, 64], vec![1u8; 256])?;
        let line = line!() + 4;
        let sums = compute::tensor([4], (&x, &w), |[row], (x, w)| {
            let peak = parallel::max([64], |k| x.at(k));
            parallel::dot([64], |[k]| (w.at([row, k]), x.at([k]).wrapping_sub(peak)))
                + parallel::dot([64], |[k]| (w.at([row, k]), x.at([k]) - peak))
        });
        assert_eq!(overflow(sums).0, line);
        Ok(())
    });
}
