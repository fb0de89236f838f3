//! Casts to `f16` and `bf16` from numbers that an `f32` cannot hold.

use std::fmt::Debug;

use cltensor::compute::{self, Cast};
use cltensor::{Result, Scheduler, Tensor, bf16, f16};

/// Casts the first of each pair on the device, and expects the second.
fn check<T: Cast + Debug, H: Cast + Debug + PartialEq>(pairs: &[(T, H)]) -> Result<()> {
    let values = Vec::from_iter(pairs.iter().map(|pair| pair.0));
    let tensor = Tensor::from_slice([values.len()], &values)?;
    let cast = compute::tensor(tensor.shape(), &tensor, |i, tensor| tensor.at(i).cast::<H>())?;
    for ((value, expected), found) in pairs.iter().zip(cast.to_vec()?) {
        assert_eq!(found, *expected, "{value:?}");
    }
    Ok(())
}

/// The doubles at and beside the tie above each of `patterns`, with the values nearest to them.
fn around_ties<H: Copy + Into<f64>>(
    patterns: impl Iterator<Item = u16>,
    from_bits: fn(u16) -> H,
) -> Vec<(f64, H)> {
    let around = |bits: u16| {
        let (low, high) = (from_bits(bits), from_bits(bits + 1));
        let (tie, even) = ((low.into() + high.into()) / 2.0, from_bits(bits + bits % 2));
        let [inside, outside] = [tie.to_bits() - 1, tie.to_bits() + 1].map(f64::from_bits);
        [(inside, low), (tie, even), (outside, high)]
    };
    patterns.flat_map(|bits| [bits, bits | 0x8000]).flat_map(around).collect()
}

#[test]
fn a_double_is_rounded_once() -> Result<()> {
    if !Scheduler::get()?.device().has_extension("cl_khr_fp64") {
        let refused = check(&[(1.0, f16::ONE)]).unwrap_err();
        assert!(matches!(refused, cltensor::Error::Unsupported { .. }), "{refused}");
        return Ok(());
    }
    let mut halves = around_ties((0..f16::MAX.to_bits()).step_by(101), f16::from_bits);
    halves.extend([(65519.999, f16::MAX), (65520.0, f16::INFINITY), (1e-300, f16::ZERO)]);
    halves.extend([(f64::MAX, f16::INFINITY), (f64::NEG_INFINITY, f16::NEG_INFINITY)]);
    check(&halves)?;

    // A device may flush the subnormal ones to zero.
    let normal = bf16::MIN_POSITIVE.to_bits()..bf16::MAX.to_bits();
    let mut brains = around_ties(normal.step_by(101), bf16::from_bits);
    brains.push((1.0 + 2f64.powi(-8) + 2f64.powi(-35), bf16::from_f32(1.0078125)));
    check(&brains)?;

    let nan = Tensor::from_slice([1], &[f64::from_bits(f64::INFINITY.to_bits() + 1)])?;
    let cast = compute::tensor([1], &nan, |i, nan| nan.at(i).cast::<bf16>())?;
    assert!(cast.to_vec()?[0].is_nan());
    Ok(())
}

#[test]
fn a_long_integer_is_rounded_once() -> Result<()> {
    fn check_range<T: Cast + Debug + TryFrom<i128>>() -> Result<()> {
        let patterns = bf16::from_f32(512.0).to_bits()..bf16::from_f32(2e19).to_bits();
        let ties = around_ties(patterns.step_by(37), bf16::from_bits);
        let pairs = ties.as_chunks().0.iter().flat_map(|&[(_, low), (tie, even), (_, high)]| {
            let (tie, outwards) = (tie as i128, tie.signum() as i128);
            [(tie - outwards, low), (tie, even), (tie + outwards, high)]
        });
        let bits = 8 * size_of::<T>();
        let ends = [0, 1, -1, (1 << bits) - 1, (1 << (bits - 1)) - 1, -1 << (bits - 1)];
        let pairs = pairs.chain(ends.map(|end: i128| (end, bf16::from_f32(end as f32))));
        let in_range = pairs.filter_map(|(value, half)| Some((T::try_from(value).ok()?, half)));
        check(&Vec::from_iter(in_range))
    }
    check_range::<i32>()?;
    check_range::<u32>()?;
    check_range::<i64>()?;
    check_range::<u64>()?;
    check(&[(65519, f16::MAX), (-65520, f16::NEG_INFINITY), (2051, f16::from_f32(2052.0))])
}
