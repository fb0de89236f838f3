//! Every operation and cast, on every pair of edge values.

use half::{bf16, f16};

use super::sample::{Sample, Type, bits, with_type};
use crate::compute::{self, Expr, Float};
use crate::error::Result;
use crate::kinds::Tensor;
use crate::scheduler::Scheduler;

/// The length of the array that holds each operation's result on one set of operands. No type has
/// more operations.
const RESULTS: usize = 32;

/// Compares every operation on `T` with plain Rust, on edge values. The first operand first goes
/// through the operation named `before`, if there is one.
fn check_operations<T: Sample>(before: Option<&str>) -> Result<()> {
    let (edges, count) = (Tensor::from_slice([T::EDGES.len()], T::EDGES)?, T::EDGES.len());
    let before = before.map(T::operation);
    let results: Tensor<[T; RESULTS], 2> = compute::tensor([count; 2], &edges, |[y, x], edges| {
        let [a, b, c] = [y, x, (y + 2 * x) % count].map(|index| edges.at([index]));
        let a = before.map_or(a, |before| (before.traced)(a, b, c));
        std::array::from_fn(|which| {
            T::OPERATIONS.get(which).map_or(a, |operation| (operation.traced)(a, b, c))
        })
        .into()
    })?;
    assert!(T::OPERATIONS.len() <= RESULTS);
    for (position, results) in results.to_vec()?.into_iter().enumerate() {
        let (y, x) = (position / count, position % count);
        let [a, b, c] = [y, x, (y + 2 * x) % count].map(|index| T::EDGES[index]);
        let a = before.map_or(a, |before| (before.plain)(a, b, c));
        for (operation, result) in T::OPERATIONS.iter().zip(results) {
            let (name, expected) = (operation.name, (operation.plain)(a, b, c));
            assert_eq!(
                bits(result),
                bits(expected),
                "{name}({a:?}, {b:?}, {c:?}) is {result:?}, not {expected:?}"
            );
        }
    }
    Ok(())
}

#[test]
fn exact_operations_give_what_rust_gives() -> Result<()> {
    Type::of(Scheduler::get()?.device())
        .iter()
        .try_for_each(|&each| with_type!(each, T => check_operations::<T>(None)))
}

/// A device that computes in 32 bits must not let the wider result show.
#[test]
fn the_least_narrow_integer_negates_to_itself() -> Result<()> {
    ["neg", "abs"].into_iter().try_for_each(|before| {
        check_operations::<i16>(Some(before)).and(check_operations::<i8>(Some(before)))
    })
}

#[test]
fn casts_give_what_rust_gives() -> Result<()> {
    fn check<T: Sample>(types: &[Type]) -> Result<()> {
        let edges = Tensor::from_slice([T::EDGES.len()], T::EDGES)?;
        // Every result has room in a `u64`: a float's as its bits, and -1 for NaN.
        let results: Tensor<[u64; 10], 1> = compute::tensor(edges.shape(), &edges, |i, edges| {
            let value = edges.at(i);
            let cast = |which: usize| match *types.get(which).unwrap_or(&Type::U8) {
                Type::F32 => float_bits(value.cast::<f32>()),
                Type::F64 => float_bits(value.cast::<f64>()),
                integer => with_type!(integer, U => value.cast::<U>().cast()),
            };
            std::array::from_fn(cast).into()
        })?;
        for (value, results) in T::EDGES.iter().zip(results.to_vec()?) {
            for (&to, result) in types.iter().zip(results) {
                let expected = match (to, f32::narrow(value.widen())) {
                    (Type::F32, narrow) if !narrow.is_nan() => narrow.to_bits().into(),
                    _ => with_type!(to, U => bits(U::narrow(value.widen()))),
                };
                assert_eq!(result, expected, "{value:?} as {to:?}");
            }
        }
        Ok(())
    }

    fn float_bits<F: Float>(value: Expr<F>) -> Expr<u64> {
        value.is_nan().select(u64::MAX, value.to_bits().cast::<u64>())
    }

    let types = Type::of(Scheduler::get()?.device());
    types.iter().try_for_each(|&each| with_type!(each, T => check::<T>(types)))
}

#[test]
fn halves_convert_as_on_the_host() -> Result<()> {
    // Normal values around the ties of both formats, and past their ends.
    let patterns =
        (0..2048u32).map(|step| f32::from_bits(0x3900_0000 + step * 0x2_1000 + step % 3 - 1));
    let values: Vec<f32> =
        patterns.flat_map(|value| [value, -value]).chain(f32::EDGES.iter().copied()).collect();
    let (floats, shape) = (Tensor::from_slice([values.len()], &values)?, [values.len()]);
    let (mut halves, mut brains) = (Tensor::<f16, 1>::new(shape)?, Tensor::<bf16, 1>::new(shape)?);
    compute::assign((&mut halves, &mut brains), &floats, |i, floats| {
        (floats.at(i).cast(), floats.at(i).cast())
    })?;
    let back: Tensor<[f32; 2], 1> =
        compute::tensor(shape, (&halves, &brains), |i, (halves, brains)| {
            [halves.at(i).cast(), brains.at(i).cast()].into()
        })?;

    let stored = halves
        .to_vec()?
        .into_iter()
        .zip(brains.to_vec()?)
        .map(|(half, brain)| [half.to_f32(), brain.to_f32()]);
    for ((value, stored), back) in values.into_iter().zip(stored).zip(back.to_vec()?) {
        let expected = [f16::from_f32(value).to_f32(), bf16::from_f32(value).to_f32()].map(bits);
        assert_eq!([stored.map(bits), back.map(bits)], [expected; 2], "{value:e}");
    }
    Ok(())
}

#[test]
fn functions_are_within_opencls_bounds() -> Result<()> {
    type Function = (&'static str, fn(Expr<f32>, Expr<f32>) -> Expr<f32>, fn(f64, f64) -> f64);
    macro_rules! functions {
        ($($one:ident)*; $($two:ident)*) => {[
            $((stringify!($one), |a, _| a.$one(), |a, _| a.$one()),)*
            $((stringify!($two), |a, b| a.$two(b), |a, b| a.$two(b)),)*
            ("div", |a, b| a / b, |a, b| a / b),
            ("rem", |a, b| a % b, |a, b| a % b),
            ("powi", |a, _| a.powi(-3), |a, _| a.powi(-3)),
            // Rust has no `erf`, so the host uses the first terms of its series.
            ("erf", |a, _| (a * 0.001).erf(), |a, _| std::f64::consts::FRAC_2_SQRT_PI * (a * 0.001 - (a * 0.001).powi(3) / 3.0)),
        ]};
    }
    let functions: [Function; 28] = functions! {
        sqrt cbrt exp exp2 exp_m1 ln ln_1p log2 log10 sin cos tan asin acos atan sinh cosh tanh recip;
        copysign hypot powf atan2 rem_euclid
    };
    let values = [-7.25f32, -0.75, 0.125, 0.5, 3.0, 11.5];
    let tensor = Tensor::from_slice([6], &values)?;
    let results: Tensor<[f32; 28], 2> = compute::tensor([6, 6], &tensor, |[y, x], values| {
        functions.map(|(_, traced, _)| traced(values.at([y]), values.at([x]))).into()
    })?;
    for (position, results) in results.to_vec()?.into_iter().enumerate() {
        let (a, b) = (f64::from(values[position / 6]), f64::from(values[position % 6]));
        for ((name, _, plain), result) in functions.into_iter().zip(results) {
            let (result, expected) = (f64::from(result), plain(a, b));
            let is_close =
                (result - expected).abs() <= 16.0 * f64::from(f32::EPSILON) * expected.abs();
            assert!(
                is_close || result.is_nan() && expected.is_nan(),
                "{name}({a}, {b}) is {result}, not {expected}"
            );
        }
    }
    Ok(())
}
