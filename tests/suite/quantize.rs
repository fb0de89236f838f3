//! Quantizing whole tensors on the device, against `Quantized` on the host.

use std::fmt::Debug;

use cltensor::{
    DataLayout, Padding, QAsymm8, QAsymm8Signed, QAsymm16, QSymm8, QSymm16, QuantizationInfo,
    Quantized, Result, Rounding, Tensor, TensorInfo,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{assert_refused, other_context};

/// Converts `values` both ways with one scale and offset, and compares every bit with the host's.
fn check<Q: Quantized + PartialEq + Debug>(values: &[f32], scale: f32, offset: i32) -> Result<()> {
    let tensor = Tensor::from_slice([values.len()], values)?;
    let quantized = tensor.quantize::<Q>(QuantizationInfo::new(scale, offset))?;
    let (integers, reals) = (quantized.to_vec()?, quantized.dequantize()?.to_vec()?);
    for ((&value, integer), real) in values.iter().zip(integers).zip(reals) {
        assert_eq!(integer, Q::quantize(value, scale, offset), "{value:e} / {scale:e} + {offset}");
        let expected = integer.dequantize(scale, offset);
        assert_eq!(real.to_bits(), expected.to_bits(), "({integer:?} - {offset}) * {scale:e}");
    }
    Ok(())
}

/// Values whose quotient is within two ulps of a tie, where a division's last bit decides.
fn near_ties(steps: impl Iterator<Item = i64>, scale: f32) -> Vec<f32> {
    let around =
        |x: f32| [x.next_down().next_down(), x.next_down(), x, x.next_up(), x.next_up().next_up()];
    steps.flat_map(|step| around(((step as f64 + 0.5) * f64::from(scale)) as f32)).collect()
}

const SMALLEST: f32 = f32::from_bits(1);

#[test]
fn the_reference_values_hold() -> Result<()> {
    let tensor = Tensor::from_slice([1], &[-2.828125])?;
    let quantization = QuantizationInfo::new(1.0 / 32.0, 1);
    assert_eq!(tensor.quantize::<QAsymm8>(quantization.clone())?.to_vec()?, [QAsymm8(0)]);
    assert_eq!(tensor.quantize::<QAsymm8Signed>(quantization)?.to_vec()?, [QAsymm8Signed(-90)]);
    Ok(())
}

#[test]
fn ties_may_round_to_even() -> Result<()> {
    let ties = Tensor::from_slice([1, 4], &[0.5, 2.5, -2.5, 62.5])?;
    let by_row = QuantizationInfo::per_channel(0, [9.0, 1.0], [0, 0]);
    let even =
        TensorInfo::new([2, 4]).with_quantization(by_row.with_rounding(Rounding::TiesToEven));
    let mut rows = Tensor::<QSymm8, 2>::new(even)?;
    rows.sub_tensor_mut([1, 0], [1, 4])?.quantize_from(&ties)?;
    assert_eq!(rows.to_vec()?[4..], [0, 2, -2, 62].map(QSymm8));
    let usual = ties.quantize::<QSymm8>(QuantizationInfo::new(1.0, 0))?;
    assert_eq!(usual.to_vec()?, [1, 3, -3, 63].map(QSymm8));
    Ok(())
}

#[test]
fn every_type_rounds_and_clamps_as_the_host_does() -> Result<()> {
    let values = near_ties(
        [-65536, -32769, -129, -2, 126, 254, 32766, 65534]
            .into_iter()
            .flat_map(|step| step..step + 3),
        0.1,
    );
    check::<QAsymm8>(&values, 0.1, 1)?;
    check::<QAsymm8Signed>(&values, 0.1, -1)?;
    check::<QSymm8>(&values, 0.1, 0)?;
    check::<QAsymm16>(&values, 0.1, 1)?;
    check::<QSymm16>(&values, 0.1, 0)
}

#[test]
fn extreme_values_scales_and_offsets_agree() -> Result<()> {
    let sizes = [
        SMALLEST,
        3.0 * SMALLEST,
        1e-39,
        f32::MIN_POSITIVE,
        1e-12,
        1.0,
        2f32.next_down(),
        2147483648.0,
        1e12,
        1e24,
        f32::MAX,
    ];
    let specials = sizes.into_iter().chain([0.0, 0.49999997, f32::INFINITY, f32::NAN]);
    let values: Vec<_> = specials.flat_map(|value| [value, -value]).collect();
    for scale in sizes {
        for offset in [0, -3, 8_388_607, 16_777_217, i32::MAX - 100, i32::MIN] {
            check::<QSymm16>(&values, scale, offset)?;
        }
    }
    Ok(())
}

#[test]
fn large_runs_of_ties_agree() -> Result<()> {
    for scale in [1.0 / 255.0, 0.007_843_138, 3.0, 2f32.next_down(), 7.0 * SMALLEST] {
        check::<QSymm16>(&near_ties(-32770..32770, scale), scale, 0)?;
    }
    Ok(())
}

#[test]
fn ties_agree_on_both_sides_of_the_offsets_that_are_quick() -> Result<()> {
    fn check_both_roundings<Q: Quantized + PartialEq + Debug>(offsets: [i32; 4]) -> Result<()> {
        let mut random = fastrand::Rng::with_seed(3);
        let [least, greatest] =
            [f32::MIN, f32::MAX].map(|end| Q::quantize(end, 1.0, 0).dequantize(1.0, 0) as i64);
        for offset in offsets.repeat(4) {
            let scale = f32::from_bits(random.u32(1e-12f32.to_bits()..1e12f32.to_bits()));
            let stored = (least - 2..least + 30).chain(greatest - 30..greatest + 2);
            let steps = stored.map(|stored| stored - i64::from(offset)).chain(-2..2);
            let values = near_ties(steps, scale);
            check::<Q>(&values, scale, offset)?;

            let even = QuantizationInfo::new(scale, offset).with_rounding(Rounding::TiesToEven);
            let found = Tensor::from_slice([values.len()], &values)?.quantize::<Q>(even)?;
            let expected =
                |value: &f32| Q::quantize((value / scale).round_ties_even(), 1.0, offset);
            assert_eq!(found.to_vec()?, Vec::from_iter(values.iter().map(expected)), "{scale:e}");
        }
        Ok(())
    }
    check_both_roundings::<QAsymm8>([-1793, -1792, 2047, 2048])?;
    check_both_roundings::<QAsymm16>([-65537, -65536, 131071, 131072])
}

#[test]
fn a_window_is_written_alone_with_its_own_channels() -> Result<()> {
    let per_row = QuantizationInfo::per_channel(0, [1.0, 0.5, 0.25], [0, 10, 20]);
    let info =
        TensorInfo::new([3, 3]).with_quantization(per_row).with_data_layout(DataLayout::Nhwc);
    let mut tensor = Tensor::<QAsymm8, 2>::new(info.with_padding(Padding::new(0, 1, 0, 0)))?;
    tensor.copy_from_bytes(&[99; 12])?;
    let ones = Tensor::from_slice([2, 2], &[1.0; 4])?;
    tensor.sub_tensor_mut([1, 1], [2, 2])?.quantize_from(&ones)?;
    assert_eq!(tensor.to_bytes()?, [99, 99, 99, 99, 99, 12, 12, 99, 99, 24, 24, 99]);

    let last_row = tensor.sub_tensor([2, 0], [3])?.dequantize()?;
    assert_eq!(last_row.to_vec()?, [19.75, 1.0, 1.0]);
    assert_eq!(last_row.info(), TensorInfo::new([3]).with_data_layout(DataLayout::Nhwc));
    Ok(())
}

#[test]
fn what_does_not_match_is_refused() -> Result<()> {
    let (reals, unit) = (Tensor::<f32, 2>::new([2, 3])?, QuantizationInfo::new(1.0, 0));
    let mut bare = Tensor::<QAsymm8, 2>::new([2, 3])?;
    assert_refused(bare.quantize_from(&reals), &["no scales", "with_quantization"]);
    assert_refused(bare.dequantize(), &["no scales"]);
    assert_refused(reals.quantize::<QAsymm8>(QuantizationInfo::new(0.0, 0)), &["scale is 0"]);
    let two_channels = QuantizationInfo::per_channel(1, [1.0; 2], [0; 2]);
    assert_refused(reals.quantize::<QAsymm8>(two_channels), &["3 channels", "2 scales"]);

    let quantized = reals.quantize::<QAsymm8>(unit)?;
    assert_refused(Tensor::new([3, 2])?.dequantize_from(&quantized), &["[2, 3]", "[3, 2]"]);
    let mut elsewhere = Tensor::new_on(&other_context(), [2, 3])?;
    assert_refused(elsewhere.dequantize_from(&quantized), &["another OpenCL context"]);
    Ok(())
}

fn check_per_channel<const N: usize>(
    shape: [usize; N],
    axis: usize,
    padding: Padding,
) -> Result<()> {
    let scales: Vec<_> = (0..shape[axis]).map(|channel| 0.3 + channel as f32 / 7.0).collect();
    let offsets: Vec<_> = (0..shape[axis]).map(|channel| channel as i32 % 9 - 4).collect();
    let values: Vec<_> =
        (0..shape.iter().product()).map(|index: usize| index as f32 * 1.7).collect();
    let inner: usize = shape[axis + 1..].iter().product();
    let expected = values.iter().enumerate().map(|(index, &value)| {
        let channel = index / inner % shape[axis];
        let integer = QSymm16::quantize(value, scales[channel], offsets[channel]);
        (integer, integer.dequantize(scales[channel], offsets[channel]))
    });
    let (integers, reals): (Vec<_>, Vec<_>) = expected.unzip();

    let mut tensor = Tensor::from_slice(TensorInfo::new(shape).with_padding(padding), &values)?;
    let quantized =
        tensor.quantize::<QSymm16>(QuantizationInfo::per_channel(axis, scales, offsets))?;
    assert_eq!(quantized.to_vec()?, integers);
    tensor.dequantize_from(&quantized)?;
    assert_eq!(tensor.to_vec()?, reals);
    Ok(())
}

#[test]
fn channels_may_lie_along_any_axis() -> Result<()> {
    for padding in [Padding::NONE, Padding::uniform(1)] {
        for axis in 0..6 {
            check_per_channel([2, 3, 1, 2, 3, 5], axis, padding)?;
        }
        for (shape, axis) in
            [([2, 1100], 0), ([2, 1100], 1), ([70, 1], 0), ([0, 3], 1), ([0, 3], 0)]
        {
            check_per_channel(shape, axis, padding)?;
        }
    }
    check_per_channel([37], 0, Padding::new(0, 1, 0, 2))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 64, ..Default::default() })]

    #[test]
    fn any_scale_and_offset_agree(
        scale in (1..f32::INFINITY.to_bits()).prop_map(f32::from_bits),
        offset in prop_oneof![-300..300, any::<i32>()],
        step in -32768..32768i64,
        any_values in prop::collection::vec(any::<u32>().prop_map(f32::from_bits), 20),
    ) {
        let first = step - i64::from(offset);
        check::<QSymm16>(&[near_ties(first..first + 20, scale), any_values].concat(), scale, offset)?;
    }
}
