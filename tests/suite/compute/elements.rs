//! Structs, arrays and quantized elements.

use cltensor::compute::{self, Border, Expr, fold};
use cltensor::{
    Element, QAsymm8, QSymm16, QuantizationInfo, Quantized, Result, Tensor, TensorInfo, f16,
};

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Mixed {
    id: u64,
    weight: f32,
    half: f16,
    bytes: [i8; 2],
}

#[test]
fn fields_of_every_width_are_read_and_replaced() -> Result<()> {
    let first = Mixed { id: u64::MAX - 1, weight: -1.5, half: f16::from_f32(2.0), bytes: [-3, 4] };
    let mut both = Tensor::from_slice([2], &[first, Mixed { id: 7, ..first }])?;
    compute::update(&mut both, (), |old, [x], ()| {
        let weight = old.field(|m| &m.weight) * old.field(|m| &m.half).cast::<f32>();
        let new =
            old.with(|m| &m.weight, weight).with(|m| &m.bytes[1], old.field(|m| &m.bytes[0]) - 1);
        x.eq(0).select(new.with(|m| &m.id, old.field(|m| &m.id) + 1), new)
    })?;
    let changed = Mixed { weight: -3.0, bytes: [-3, -4], ..first };
    assert_eq!(both.to_vec()?, [Mixed { id: u64::MAX, ..changed }, Mixed { id: 7, ..changed }]);

    let past =
        compute::tensor([2], &both, |[x], both| both.border(Border::Constant(first)).at([x + 1]))?;
    assert_eq!(past.to_vec()?, [Mixed { id: 7, ..changed }, first]);
    Ok(())
}

#[test]
fn nested_arrays_are_state_for_loops() -> Result<()> {
    let powers: Tensor<[[u16; 2]; 2], 1> = compute::tensor([3], (), |[n], ()| {
        fold(0, 5 * n, Expr::from([[1u16, 0], [0, 1]]), |matrix, _| {
            let [[a, b], [c, d]] = matrix.channels().map(|row| row.channels());
            [Expr::from([a + b, a]), Expr::from([c + d, c])].into()
        })
    })?;
    assert_eq!(powers.to_vec()?, [[[1, 0], [0, 1]], [[8, 5], [5, 3]], [[89, 55], [55, 34]]]);
    Ok(())
}

#[test]
fn a_quantized_input_has_its_own_channels_scales() -> Result<()> {
    let by_column = QuantizationInfo::per_channel(1, [1.0, 0.5, 0.25], [0, 10, 20]);
    let input = Tensor::from_slice(
        TensorInfo::new([1, 3]).with_quantization(by_column),
        &[QAsymm8(30); 3],
    )?;
    let window = input.sub_tensor([0, 1], [1, 2])?;
    let result = compute::tensor([4], &window, |[x], window| {
        window.border(Border::Wrap).real([0.into(), x - 1]).quantize::<QSymm16>(0.1, -3)
    })?;
    assert_eq!(
        result.to_vec()?,
        [2.5, 10.0, 2.5, 10.0].map(|real| QSymm16::quantize(real, 0.1, -3))
    );
    Ok(())
}
