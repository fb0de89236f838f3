//! Kinds with `input:`, as inputs.

use cltensor::compute::{self, Border, Expr, Index, Sum};
use cltensor::problem::ExpressionProblem;
use cltensor::{Element, Error, Result, Tensor, cl_object, f16};

use crate::support::{assert_refused, other_context};

cl_object! {
    struct Q4(pub rows: usize, pub columns: usize) {
        parts: {
            nibbles: { element: u32, size: [rows, columns / 8] },
            scales: { element: f16, size: [rows, columns / 32] },
        },
        require: columns % 32 == 0,
        input: Q4Input,
    }

    struct Pyramid<T: Element>(depth: usize, pub mut gain: i32, pub label: String) {
        parts: { levels[level < depth]: { element: T, size: 4usize >> level.min(2) } },
        input: PyramidInput,
    }
}

impl Q4Input {
    fn at(self, [y, x]: [Index; 2]) -> Expr<f32> {
        let nibble = (self.nibbles.at([y, x / 8]) >> (x % 8 * 4)) & 15;
        (nibble.cast::<f32>() - 8.0) * self.scales.at([y, x / 32]).cast::<f32>()
    }
}

#[test]
fn a_four_bit_matrix_multiplies_a_vector() -> Result<()> {
    let (rows, columns, mut random) = (3, 64, fastrand::Rng::with_seed(4));
    let words: Vec<_> = (0..rows * columns / 8).map(|_| random.u32(..)).collect();
    let scales = [0.5f32, 1.0, -2.0, 0.25, 4.0, -1.0];
    let vector: Vec<_> = (0..columns).map(|_| f32::from(random.i8(..))).collect();
    let mut weights = Q4::new(rows, columns)?;
    weights.nibbles_mut().copy_from_slice(&words)?;
    weights.scales_mut().copy_from_slice(&scales.map(f16::from_f32))?;

    let x = Tensor::from_slice([columns], &vector)?;
    let product = compute::tensor([rows], (&weights, &x), |[row], (w, x)| {
        compute::sum_over(w.columns, |k| w.at([row, k]) * x.at([k]))
    })?;
    // Every term and every sum is exact in `f32`.
    let weight =
        |at: usize| (((words[at / 8] >> (at % 8 * 4)) & 15) as f32 - 8.0) * scales[at / 32];
    let row = |row: usize| (0..columns).map(|k| weight(row * columns + k) * vector[k]).sum::<f32>();
    assert_eq!(product.to_vec()?, [row(0), row(1), row(2)]);

    let mut total = Tensor::<f32, 1>::new([1])?;
    compute::reduce(&mut total, Sum, [rows, columns], &weights, |_, index, w| w.at(index))?;
    assert_eq!(total.to_vec()?, [(0..rows * columns).map(weight).sum::<f32>()]);
    Ok(())
}

#[test]
fn a_repeated_part_is_a_vec_and_a_parameter_has_its_value_at_the_call() -> Result<()> {
    let mut pyramid = Pyramid::<i32>::new(3, 1, "no field".into())?;
    for (level, values) in [&[1, 2, 3, 4][..], &[10, 20], &[100]].into_iter().enumerate() {
        pyramid.levels_mut(level).unwrap().copy_from_slice(values)?;
    }
    for gain in [1, -2] {
        pyramid.set_gain(gain);
        let sums = compute::tensor([4], &pyramid, |[x], pyramid| {
            let levels = pyramid.clone().levels.into_iter().zip(0i64..);
            levels.map(|(level, depth)| level.at([x >> depth])).sum::<Expr<i32>>() * pyramid.gain
        })?;
        assert_eq!(sums.to_vec()?, [111, 112, 123, 124].map(|sum| sum * gain));
    }
    Ok(())
}

#[test]
fn a_parts_reads_are_proved_and_its_number_follows_earlier_inputs() -> Result<()> {
    let (weights, x) = (Q4::new(2, 32)?, Tensor::<f32, 1>::new([2])?);
    let past = compute::tensor([2], (&x, &weights), |[y], (_, w)| w.scales.at([y, 1.into()]));
    assert_refused(past, &["input 2"]);
    let bordered = compute::tensor([2], &weights, |[y], w| {
        w.nibbles.border(Border::Constant(7)).at([y + 1, 0.into()])
    })?;
    assert_eq!(bordered.to_vec()?, [0, 7]);
    Ok(())
}

#[test]
fn the_struct_belongs_to_its_closure() -> Result<()> {
    let (weights, mut kept) = (Q4::new(1, 32)?, None);
    compute::tensor([1, 32], &weights, |index, w| kept.insert(w).at(index))?;
    let kept = kept.unwrap();
    assert_eq!(
        format!("{kept:?}"),
        "Q4Input { nibbles: Input<u32, 2>, scales: Input<f16, 2>, rows: 1, columns: 32 }"
    );
    let escaped = compute::tensor([1, 32], &weights, |index, _| kept.at(index));
    assert!(matches!(escaped, Err(Error::Expression { problem: ExpressionProblem::Escaped, .. })));
    Ok(())
}

#[test]
fn a_kind_of_another_context_or_of_too_many_arrays_is_refused() -> Result<()> {
    let (foreign, mut target) = (Q4::new_on(&other_context(), 1, 32)?, Tensor::new([1, 32])?);
    assert_refused(compute::assign(&mut target, &foreign, |index, w| w.at(index)), &["an input"]);
    let first_of = |depth| {
        let pyramid = Pyramid::<u8>::new(depth, 1, String::new())?;
        compute::tensor([4], &pyramid, |index, pyramid| pyramid.levels[0].at(index))?.to_vec()
    };
    assert_eq!(first_of(63)?, [0; 4]);
    assert_refused(first_of(64), &["number of objects", "64"]);
    Ok(())
}
