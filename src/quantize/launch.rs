//! The host side of `quantize.cl`.

use crate::element::{DataType, Element, QuantizationInfo, Quantized};
use crate::error::problem::QuantizationProblem;
use crate::error::{Error, Result, check_same_shape};
use crate::kernel::{Arg, Launch};
use crate::kinds::{SubTensor, SubTensorMut, Tensor};
use crate::scheduler::DeviceKind;
use cltensor_macros::cl_program;

cl_program! { struct Kernels = "src/quantize/quantize.cl"; }

/// The kernels' rank.
const RANK: usize = 6;

const WORK_GROUP: usize = 64;

/// A row this long repays the work of finding it.
const LONG_ROW: usize = 512;

pub(super) fn quantize<Q: Quantized, const N: usize>(
    target: SubTensorMut<'_, Q, N>,
    source: SubTensor<'_, f32, N>,
) -> Result<()> {
    let (info, device) = (target.info(), target.scheduler().device().kind());
    convert(
        &format!("quantize_{}", c_name::<Q>()),
        device,
        target,
        source,
        info.quantization_info(),
    )
}

pub(super) fn dequantize<Q: Quantized, const N: usize>(
    target: SubTensorMut<'_, f32, N>,
    source: SubTensor<'_, Q, N>,
) -> Result<()> {
    let (info, device) = (source.info(), target.scheduler().device().kind());
    convert(
        &format!("dequantize_{}", c_name::<Q>()),
        device,
        target,
        source,
        info.quantization_info(),
    )
}

fn c_name<Q: Quantized>() -> &'static str {
    match Q::DATA_TYPE {
        DataType::QAsymm8 => "uchar",
        DataType::QAsymm8Signed | DataType::QSymm8 => "char",
        DataType::QAsymm16 => "ushort",
        DataType::QSymm16 => "short",
        other => unreachable!("{other:?} is not quantized"),
    }
}

/// `quantization` is that of whichever side is quantized.
fn convert<T: Element, S: Element, const N: usize>(
    kernel: &str,
    device: DeviceKind,
    target: SubTensorMut<'_, T, N>,
    source: SubTensor<'_, S, N>,
    quantization: Option<&QuantizationInfo>,
) -> Result<()> {
    let (shape, scheduler) = (target.shape(), target.scheduler().clone());
    check_same_shape(&source.shape(), &shape)?;
    scheduler.check_context_of("the source", source.scheduler())?;
    let quantization = quantization.ok_or_else(|| Error::Quantization {
        problem: QuantizationProblem::Missing,
        reason: "the quantized tensor has no scales: set them with `TensorInfo::with_quantization`"
            .into(),
    })?;
    if target.num_elements() == 0 {
        return Ok(());
    }

    // A cast drops the quantization, which would hinder the reshape.
    let (target, source) = (target.cast::<T>()?, source.cast::<S>()?);
    let is_contiguous = source.is_contiguous() && target.is_contiguous();
    let (shape, axis) = kernel_shape(&shape, quantization.axis(), is_contiguous);
    let (mut target, source) = (target.reshape(shape)?, source.reshape(shape)?);

    // Without an axis the table is empty, and so needs no buffer.
    let entries = axis.map_or(0, |axis| shape[axis]);
    let field = |field| channels(quantization).cycle().take(entries).map(move |each| each[field]);
    let table = Tensor::from_vec_on(&scheduler, [3, entries], (0..3).flat_map(field).collect())?;

    let kernel = Kernels::new_on(&scheduler)?.program().kernel(kernel)?;
    let row = shape[RANK - 1];
    let (lanes, span) = segment(device, row);
    let (segments_per_row, group) =
        (row.div_ceil(span), WORK_GROUP.min(kernel.max_work_group_size()));
    let work_items = source.num_elements() / row * segments_per_row * lanes;
    let launch = Launch::new([work_items.next_multiple_of(group)]).work_group([group]);
    let arguments = vec![
        Arg::new(&mut target),
        Arg::new(&source),
        Arg::new(&table),
        Arg::new(channels(quantization).next().unwrap_or_default()),
        Arg::new(axis.map_or(-1, |axis| axis as i32)),
        Arg::new(lanes as i32),
        Arg::new(span as i32),
        Arg::new(segments_per_row as i64),
    ];
    // SAFETY: both sides have one shape, each element is in the run of exactly one work-item, and
    // the table has an entry for each index along `axis`.
    unsafe { kernel.launch(launch, arguments) }.map(drop)
}

/// The shape and the channel axis that the kernel sees: with rows as long as they can be.
fn kernel_shape(
    shape: &[usize],
    axis: Option<usize>,
    is_contiguous: bool,
) -> ([usize; RANK], Option<usize>) {
    let count = |axes: &[usize]| axes.iter().product::<usize>();
    match axis {
        _ if !is_contiguous => {
            let (mut full, added) = ([1; RANK], RANK - shape.len());
            full[added..].copy_from_slice(shape);
            (full, axis.map(|axis| axis + added))
        }
        None => ([1, 1, 1, 1, 1, count(shape)], None),
        Some(axis) => match (count(&shape[..axis]), shape[axis], count(&shape[axis + 1..])) {
            (pixels, channels, 1) => {
                // A few channels would be a short row, so a row has several pixels' worth.
                let joined = (2..=LONG_ROW / channels).rfind(|n| pixels % n == 0).unwrap_or(1);
                ([1, 1, 1, 1, pixels / joined, joined * channels], Some(5))
            }
            (outer, channels, inner) => ([1, 1, 1, outer, channels, inner], Some(4)),
        },
    }
}

/// How many work-items share a segment of a row, and its length.
fn segment(device: DeviceKind, row: usize) -> (usize, usize) {
    // A CPU does best with one plain loop; a GPU needs neighbours to touch neighbouring elements.
    if device == DeviceKind::Cpu {
        return (1, 1024);
    }
    const PER_WORK_ITEM: usize = 8;
    let lanes = row.div_ceil(PER_WORK_ITEM).next_power_of_two().min(WORK_GROUP);
    (lanes, lanes * PER_WORK_ITEM)
}

/// The fields of each `Channel`, and a spare.
fn channels(quantization: &QuantizationInfo) -> impl Iterator<Item = [i32; 4]> + Clone {
    quantization.scales().iter().zip(quantization.offsets()).map(|(scale, &offset)| {
        let bits = scale.to_bits();
        let significand = bits - (((bits >> 23).max(1) - 1) << 23);
        [bits as i32, (1.0 / significand as f32).to_bits() as i32, offset, 0]
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::element::QSymm16;
    use crate::layout::{Padding, TensorInfo};

    /// Any device can run it, so this tests it where there is no GPU.
    #[test]
    fn a_gpus_share_of_the_work_covers_each_element() -> Result<()> {
        for (width, axis) in [(3, 1), (9, 0), (100, 1), (513, 0), (1100, 1)] {
            let shape = [5, width];
            let offsets: Vec<_> = (1..=shape[axis] as i32).collect();
            let by_index = QuantizationInfo::per_channel(axis, vec![1.0; shape[axis]], offsets);
            let values: Vec<_> = (0..5 * width).map(|index| index as f32).collect();
            let source = Tensor::from_slice(shape, &values)?;
            let info = TensorInfo::new(shape).with_padding(Padding::uniform(1));
            let mut target = Tensor::<QSymm16, 2>::new(info.clone())?;
            convert(
                "quantize_short",
                DeviceKind::Gpu,
                target.view_mut(),
                source.view(),
                Some(&by_index),
            )?;

            let expected =
                |index| QSymm16((index + [index / width, index % width][axis] + 1) as i16);
            let expected = Tensor::from_vec(info, (0..5 * width).map(expected).collect())?;
            assert_eq!(target.to_bytes()?, expected.to_bytes()?);
        }
        Ok(())
    }
}
