//! Values from running Arm Compute Library 20.11, whose buffers must read the same as ours.

use cltensor::{
    Element, HogInfo, Padding, QAsymm8, QAsymm8Signed, Quantized, Result, Tensor, TensorInfo,
};

/// Checks the layout without a device, then on one. Returns the tensor.
#[track_caller]
fn laid_out<T: Element, const N: usize>(
    info: TensorInfo<N>,
    strides: [usize; N],
    first: usize,
    total: usize,
) -> Result<Tensor<T, N>> {
    assert_eq!(info.strides_in_bytes::<T>()?, strides);
    assert_eq!((info.offset_in_bytes::<T>()?, info.size_in_bytes::<T>()?), (first, total));
    let tensor = Tensor::<T, N>::new(info)?;
    assert_eq!(tensor.strides_in_bytes(), strides);
    assert_eq!((tensor.offset_in_bytes(), tensor.size_in_bytes()), (first, total));
    Ok(tensor)
}

/// Checks where a window says that it starts, and that a write through it lands there alone.
#[track_caller]
fn window_starts_at<T: Element, const N: usize>(
    mut tensor: Tensor<T, N>,
    origin: [usize; N],
    first: usize,
) -> Result<()> {
    let mut expected = vec![0; tensor.size_in_bytes()];
    expected[first..][..size_of::<T>()].fill(0x11);
    let mut window = tensor.sub_tensor_mut(origin, [1; N])?;
    assert_eq!(window.offset_in_bytes(), first);
    window.map::<T>()?[[0; N]] = bytemuck::pod_read_unaligned(&expected[first..][..size_of::<T>()]);
    assert_eq!(tensor.to_bytes()?, expected);
    Ok(())
}

#[test]
fn padded_bytes() -> Result<()> {
    let info = TensorInfo::new([10, 10, 10]).with_padding(Padding::new(4, 36, 4, 4));
    window_starts_at(laid_out::<u8, 3>(info, [900, 50, 1], 204, 9000)?, [0; 3], 204)
}

#[test]
fn dense_bytes() -> Result<()> {
    let tensor = laid_out::<u8, 3>([3, 29, 35].into(), [1015, 35, 1], 0, 3045)?;
    window_starts_at(tensor, [0, 6, 13], 223)
}

#[test]
fn padded_shorts() -> Result<()> {
    let info = TensorInfo::new([4, 31, 15]).with_padding(Padding::new(4, 36, 4, 4));
    window_starts_at(laid_out::<i16, 3>(info, [4290, 110, 2], 448, 17160)?, [3, 22, 0], 15738)
}

#[test]
fn padded_doubles_of_rank_6() -> Result<()> {
    let info = TensorInfo::new([3, 2, 2, 3, 2, 4]).with_padding(Padding::new(1, 1, 1, 8));
    let tensor = laid_out::<f64, 6>(info, [4992, 2496, 1248, 416, 104, 8], 168, 14976)?;
    window_starts_at(tensor, [0, 1, 0, 2, 1, 1], 3608)
}

#[test]
fn hog_descriptor_size() -> Result<()> {
    assert_eq!(HogInfo::new([7, 2], [7, 4], [77, 12], [7, 2], 11)?.descriptor_size(), 1211);
    Ok(())
}

#[test]
fn quantizing_rounds_half_away_from_zero_then_clamps() {
    assert_eq!(QAsymm8::quantize(-2.828125, 1.0 / 32.0, 1), QAsymm8(0));
    assert_eq!(QAsymm8Signed::quantize(-2.828125, 1.0 / 32.0, 1), QAsymm8Signed(-90));
}
