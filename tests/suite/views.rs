//! Windows, splits, reshapes and casts.

use cltensor::{
    DataLayout, Distribution1D, Format, Padding, QSymm8, QuantizationInfo, Result, SubTensor,
    Tensor, TensorInfo,
};

use crate::support::{assert_refused, other_context};

fn counting<const N: usize>(info: impl Into<TensorInfo<N>>) -> Result<Tensor<u8, N>> {
    let info = info.into();
    let values: Vec<u8> = (0..=255).take(info.shape().iter().product()).collect();
    Tensor::from_slice(info, &values)
}

#[test]
fn overlapping_views_write_in_program_order() -> Result<()> {
    let mut tensor = Tensor::<u8, 1>::new([8])?;
    tensor.sub_tensor_mut([0], [6])?.map::<u8>()?.fill(1);
    tensor.sub_tensor_mut([4], [4])?.map::<u8>()?.fill(2);
    assert_eq!(tensor.to_vec()?, [1, 1, 1, 1, 2, 2, 2, 2]);
    Ok(())
}

#[test]
fn a_window_knows_its_place_in_its_own_parent() -> Result<()> {
    let tensor = counting([3, 4, 5])?;
    let plane = tensor.sub_tensor([2, 1, 0], [3, 5])?;
    assert_eq!((plane.origin(), plane.parent_shape()), (&[2, 1, 0][..], &[3, 4, 5][..]));
    let corner = plane.sub_tensor([1, 3], [2, 2])?;
    assert_eq!((corner.origin(), corner.parent_shape()), (&[1, 3][..], &[3, 5][..]));
    assert_eq!(corner.to_vec()?, [53, 54, 58, 59]);
    assert_eq!(corner.size_in_bytes(), 60);
    Ok(())
}

#[test]
fn a_window_outside_its_parent_is_refused() -> Result<()> {
    let padded = counting(TensorInfo::new([4, 5]).with_padding(Padding::uniform(2)))?;
    assert_refused(padded.sub_tensor([2, 0], [3, 5]), &["[3, 5]", "[2, 0]", "[4, 5]"]);
    assert_refused(padded.sub_tensor([4, 0], [5]), &["does not fit"]);
    assert_refused(padded.sub_tensor([usize::MAX, 0], [2, 1]), &["does not fit"]);
    assert_refused(padded.sub_tensor([1, 1], [2, 2])?.sub_tensor([0, 0], [3, 1]), &["[2, 2]"]);
    assert!(padded.sub_tensor([4, 5], [0, 0])?.to_vec()?.is_empty());
    Ok(())
}

#[test]
fn any_kind_can_be_cropped_and_split() -> Result<()> {
    let mut bins = Distribution1D::new(4, 0, 4)?;
    let (mut low, mut high) = bins.view_mut().into_split_at(0, 1)?;
    let (mut low, mut high) = (low.map::<u32>()?, high.map::<u32>()?);
    (low[0], high[2]) = (1, 2);
    drop((low, high));
    assert_eq!(bins.to_vec()?, [1, 0, 0, 2]);
    assert_eq!(bins.view().sub_tensor([3], [1])?.to_vec()?, [2]);
    assert_refused(bins.view_mut().into_split_at(0, 5), &["[4]", "index 5"]);
    assert_refused(bins.view_mut().into_split_at(1, 0), &["axis 1"]);
    Ok(())
}

#[test]
fn one_half_can_be_copied_into_the_other() -> Result<()> {
    for (axis, expected) in [(0, [0, 1, 2, 3, 0, 1, 2, 3]), (1, [0, 1, 0, 1, 4, 5, 4, 5])] {
        let mut tensor = counting([2, 4])?;
        let (first, mut second) = tensor.split_at_mut(axis, axis + 1)?;
        second.copy_from(&first)?;
        assert_eq!(tensor.to_vec()?, expected);
    }
    Ok(())
}

#[test]
fn a_copy_crosses_contexts_but_a_scheduler_does_not() -> Result<()> {
    let (source, elsewhere) = (counting([3, 3])?, other_context());
    let mut target = Tensor::<u8, 2>::new_on(&elsewhere, [2, 3])?;
    target.sub_tensor_mut([0, 1], [2, 2])?.copy_from(&source.sub_tensor([1, 1], [2, 2])?)?;
    assert_eq!(target.to_vec()?, [0, 4, 5, 0, 7, 8]);
    assert_refused(target.set_scheduler(source.scheduler()), &["another OpenCL context"]);
    assert_eq!(target.scheduler(), &elsewhere);
    Ok(())
}

#[test]
fn a_reshape_keeps_the_count_and_spans_no_gap() -> Result<()> {
    let tensor = counting([4, 4])?;
    let rows = tensor.sub_tensor([1, 0], [2, 4])?;
    assert_eq!(rows.reshape([2, 2, 2])?.map_read::<u8>()?[[1, 0, 1]], 9);
    assert_refused(rows.reshape([9]), &["8 elements and 9"]);
    assert_refused(tensor.sub_tensor([0, 0], [2, 2])?.reshape([4]), &["not contiguous"]);
    Ok(())
}

#[test]
fn a_reshape_follows_strides() -> Result<()> {
    // 26 is no multiple of 4, as a rectangle's pitches must be.
    for width in [24, 26] {
        let mut tensor = counting([5, width])?;
        let columns = tensor.sub_tensor([0, 8], [5, 8])?;
        let heads = columns.reshape([5, 2, 4])?;
        assert_eq!((heads.strides_in_bytes(), heads.to_vec()?), ([width, 4, 1], columns.to_vec()?));
        assert_eq!(heads.reshape([5, 8])?.strides_in_bytes(), [width, 1]);
        assert_refused(columns.reshape([10, 4]), &["[5, 8] to [10, 4]", "gap"]);

        let mut heads = tensor.sub_tensor_mut([0, 8], [5, 8])?.reshape([5, 2, 4])?;
        heads.sub_tensor_mut([3, 0, 1], [2, 2, 2])?.copy_from_slice(&[200; 8])?;
        let written = (0..).zip(tensor.to_vec()?).filter(|(_, value)| *value == 200);
        let expected = [3, 4].map(|y| [9, 10, 13, 14].map(|x| y * width + x));
        assert_eq!(Vec::from_iter(written.map(|(index, _)| index)), expected.as_flattened());
    }

    let tokens = counting([3, 9, 4])?;
    let last = tokens.sub_tensor([0, 8, 0], [3, 1, 4])?.reshape([3, 4])?;
    assert_eq!((last.strides_in_bytes(), last.map_read::<u8>()?[[2, 1]]), ([36, 1], 105));
    let column = tokens.sub_tensor([0, 0, 1], [3, 9, 1])?;
    assert_eq!(column.reshape([27, 1])?.strides_in_bytes(), [4, 1]);
    assert_refused(column.reshape([27]), &["not contiguous"]);
    Ok(())
}

#[test]
fn an_owner_takes_another_shape_unless_it_is_padded() -> Result<()> {
    let tensor = counting([2, 6])?;
    let buffer = tensor.cl_buffer()?;
    let cube = tensor.into_shape([3, 2, 2])?;
    assert_eq!((cube.info(), cube.cl_buffer()?), (TensorInfo::new([3, 2, 2]), buffer));
    assert_eq!(cube.map_read::<u8>()?[[2, 0, 1]], 9);
    assert_refused(cube.into_shape([13]), &["12 elements and 13"]);

    let info = TensorInfo::new([1, 4]).with_padding(Padding::new(0, 1, 0, 0));
    assert_refused(Tensor::<u8, 2>::new(info)?.into_shape([4]), &["[1, 4] into [4]", "right: 1"]);
    Ok(())
}

#[test]
fn a_cast_rescales_rows_and_checks_size_and_alignment() -> Result<()> {
    let mut tensor = counting(TensorInfo::new([2, 8]).with_format(Format::U8))?;
    let words = tensor.sub_tensor([0, 4], [2, 4])?.cast::<u16>()?;
    assert_eq!((words.shape(), words.info().format()), ([2, 2], None));
    assert_eq!(words.map_read::<u16>()?[[1, 1]], u16::from_ne_bytes([14, 15]));
    assert_refused(tensor.view().cast::<[u8; 3]>(), &["8 bytes", "3-byte"]);
    assert_refused(tensor.sub_tensor([0, 1], [2, 4])?.cast::<u32>(), &["offset 1", "alignment"]);

    tensor.sub_tensor_mut([1, 1], [6])?.cast::<[u8; 3]>()?.fill([1, 2, 3])?;
    assert_eq!(tensor.to_vec()?[8..], [8, 1, 2, 3, 1, 2, 3, 15]);
    Ok(())
}

#[test]
fn a_view_has_the_quantization_of_its_own_channels() -> Result<()> {
    let info = TensorInfo::new([3, 2, 2])
        .with_data_layout(DataLayout::Nhwc)
        .with_quantization(QuantizationInfo::per_channel(0, [0.5, 1.0, 2.0], [1, 2, 3]));
    let tensor = Tensor::<QSymm8, 3>::new(info)?;
    fn values<const N: usize>(view: &SubTensor<'_, QSymm8, N>) -> Option<QuantizationInfo> {
        view.info().quantization_info().cloned()
    }

    let last_two = tensor.sub_tensor([1, 0, 0], [2, 2, 2])?;
    assert_eq!(values(&last_two), Some(QuantizationInfo::per_channel(0, [1.0, 2.0], [2, 3])));
    assert_eq!(last_two.info().data_layout(), DataLayout::Nhwc);
    let on_device = last_two.quantization()?;
    assert_eq!(on_device.scales.to_vec()?, [1.0, 2.0]);
    assert_eq!(on_device.offsets.to_vec()?, [2, 3]);

    assert_eq!(values(&tensor.sub_tensor([2, 0, 0], [2, 2])?), Some(QuantizationInfo::new(2.0, 3)));
    assert_eq!(values(&last_two.reshape([2, 4])?), values(&last_two));
    assert_refused(last_two.reshape([8]), &["quantized along axis 0"]);
    assert_refused(last_two.cast::<i8>()?.quantization(), &["no scales"]);
    Ok(())
}
