//! New objects: their contents, and the sizes and descriptions that are refused.

use cltensor::{
    Distribution1D, Format, HogInfo, Padding, QAsymm8, QuantizationInfo, Result, Tensor, TensorInfo,
};

use crate::support::assert_refused;

#[test]
fn a_new_tensor_is_zero_where_a_dirty_one_was() -> Result<()> {
    for side in [1, 30, 200] {
        let info = TensorInfo::new([side, side]).with_padding(Padding::uniform(1));
        for _ in 0..5 {
            let mut tensor = Tensor::<u32, 2>::new(&info)?;
            let size = tensor.size_in_bytes();
            assert_eq!(tensor.to_bytes()?, vec![0; size]);
            tensor.copy_from_bytes(&vec![0xFF; size])?;
        }
    }
    Ok(())
}

#[test]
fn an_extent_of_zero_maps_fills_and_copies_as_empty() -> Result<()> {
    for padding in [Padding::NONE, Padding::uniform(1)] {
        let mut empty = Tensor::<f32, 2>::new(TensorInfo::new([0, 4]).with_padding(padding))?;
        empty.fill(1.0)?;
        empty.copy_from_slice(&[])?;
        empty.copy_from(&Tensor::from_slice([0, 4], &[])?)?;
        assert_eq!(empty.to_bytes()?, vec![0; empty.size_in_bytes()]);
        empty.clear()?;
        assert!(empty.to_vec()?.is_empty());
        assert_eq!(empty.map_read_async()?.wait()?.iter().count(), 0);
        let guard = empty.map()?;
        assert_eq!((guard.rows().count(), guard.as_slice()), (0, Some(&[][..])));
        assert_eq!(guard.get([0, 0]), None);
        guard.unmap()?;
    }
    Ok(())
}

/// `scripts/test` also runs this without overflow checks.
#[test]
fn a_size_that_overflows_is_an_error() {
    let most = usize::MAX.to_string();
    assert_refused(Tensor::<u8, 2>::new([usize::MAX, 2]), &[&most, "bytes"]);
    assert_refused(Tensor::<u8, 3>::new([0, usize::MAX, 2]), &[&most]);
    assert_refused(Tensor::<f32, 1>::new([usize::MAX / 4 + 17]), &["4-byte elements"]);
    let padded = TensorInfo::new([1, 1]).with_padding(Padding::uniform(usize::MAX / 2 + 1));
    assert_refused(Tensor::<u8, 2>::new(padded), &["padding"]);
    assert_refused(TensorInfo::new([1]).extend_to([usize::MAX], [1]), &["past usize::MAX"]);
}

#[test]
fn a_format_must_describe_the_element() -> Result<()> {
    let rgb = TensorInfo::new([2, 2]).with_format(Format::Rgb888);
    assert_eq!(Tensor::<[u8; 3], 2>::new(&rgb)?.info().format(), Some(Format::Rgb888));
    assert_refused(Tensor::<[u8; 4], 2>::new(&rgb), &["Rgb888", "3 channel", "4 of U8"]);
    Ok(())
}

#[test]
fn quantization_must_fit_the_shape() {
    let with =
        |values| Tensor::<QAsymm8, 2>::new(TensorInfo::new([2, 3]).with_quantization(values));
    assert_refused(with(QuantizationInfo::new(0.0, 0)), &["scale is 0"]);
    assert_refused(with(QuantizationInfo::new(f32::NAN, 0)), &["scale is NaN"]);
    let two = |axis| QuantizationInfo::per_channel(axis, [1.0, 2.0], [0, 0]);
    assert_refused(with(two(1)), &["3 channels", "2 scales"]);
    assert_refused(with(two(2)), &["axis 2"]);
}

#[test]
fn a_hog_must_be_whole_cells_and_strides() {
    let (cell, block, window) = ([8, 8], [16, 16], [128, 64]);
    assert_refused(HogInfo::new([0, 8], block, window, cell, 9), &["cell [0, 8] has a zero"]);
    assert_refused(HogInfo::new(cell, block, window, cell, 0), &["one bin"]);
    assert_refused(HogInfo::new(cell, [16, 12], window, cell, 9), &["block [16, 12]", "whole"]);
    assert_refused(HogInfo::new(cell, block, window, [5, 8], 9), &["strides [5, 8]", "whole"]);
    assert_refused(HogInfo::new(cell, block, [8, 64], cell, 9), &["larger than window"]);
    assert_refused(HogInfo::new(cell, block, [128, 60], cell, 9), &["plus a whole number"]);
    assert_refused(HogInfo::new(cell, block, window, cell, usize::MAX), &["usize::MAX"]);
}

#[test]
fn a_distribution_finds_bins_without_overflow() -> Result<()> {
    let thirds = Distribution1D::new(3, 0, 256)?;
    let bins = [-1, 0, 85, 86, 170, 171, 255, 256].map(|value| thirds.bin_of(value));
    assert_eq!(bins, [None, Some(0), Some(0), Some(1), Some(1), Some(2), Some(2), None]);
    assert_eq!(thirds.window(), 85);

    let widest = Distribution1D::new(1000, i32::MIN, u32::MAX)?;
    let bins = [i32::MIN, 0, i32::MAX - 1, i32::MAX].map(|value| widest.bin_of(value));
    assert_eq!(bins, [Some(0), Some(500), Some(999), None]);

    assert_refused(Distribution1D::new(0, 0, 256), &["num_bins > 0", "num_bins = 0"]);
    assert_refused(Distribution1D::new(16, 0, 0), &["range > 0", "range = 0"]);
    Ok(())
}
