//! Sizes past the device's limit, and past 32 bits.

use cltensor::{Device, Padding, Program, Result, Tensor, TensorInfo};

use crate::support::assert_refused;

#[test]
fn a_request_past_the_devices_limit_is_refused_with_both_numbers() -> Result<()> {
    let limit = Device::preferred()?.max_buffer_size() as usize;
    for requested in [limit + 1, isize::MAX as usize] {
        let numbers = [format!("{requested} bytes"), format!("{limit} bytes")];
        assert_refused(Tensor::<u8, 1>::new([requested]), &[&numbers[0], &numbers[1]]);
    }
    let padded = TensorInfo::new([1]).with_padding(Padding::new(0, limit, 0, 0));
    assert_refused(Tensor::from_slice(padded, &[0u8]), &["past the device's limit"]);
    Ok(())
}

/// Rows of 3-byte pixels. The tensor holds 4.5 GiB and a little.
const SHAPE: [usize; 2] = [24_577, 65_537];

/// Rows that are compared at a time, which are few enough to be pinned.
const STRIP: usize = 512;

fn assert_all(tensor: &Tensor<[u8; 3], 2>, pixel: [u8; 3]) -> Result<()> {
    let [height, width] = tensor.shape();
    let expected = vec![pixel; width];
    for top in (0..height).step_by(STRIP) {
        let strip = tensor.sub_tensor([top, 0], [STRIP.min(height - top), width])?;
        for (y, row) in (top..).zip(strip.map_read::<[u8; 3]>()?.rows()) {
            let wrong = || row.iter().enumerate().find(|(_, seen)| **seen != pixel);
            assert!(row == expected, "row {y} has {:?}, not {pixel:?}", wrong());
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs a device that allows a buffer of 4.6 GiB"]
fn a_tensor_of_over_4_gib_works_to_its_far_end() -> Result<()> {
    let [height, width] = SHAPE;
    let mut tensor = Tensor::<[u8; 3], 2>::new(SHAPE)?;
    assert!(tensor.size_in_bytes() as u64 > 1 << 32);
    assert_all(&tensor, [0; 3])?;
    // The first is a pattern of one byte.
    for pixel in [[9; 3], [1, 2, 3]] {
        tensor.fill(pixel)?;
        assert_all(&tensor, pixel)?;
    }

    let corner = [height - 2, width - 2];
    let mut window = tensor.sub_tensor_mut(corner, [2, 2])?;
    assert!(window.offset_in_bytes() as u64 > 1 << 32);
    window.fill([4, 5, 6])?;
    window.map::<[u8; 3]>()?[[0, 1]] = [7; 3];
    let source =
        "__kernel void mark(TENSOR2(packed_uchar3, t), long y, long x) { AT2(t, y, x).z = 8; }";
    let last = (&mut tensor, height as i64 - 1, width as i64 - 1);
    // SAFETY: the one work-item writes the last element.
    unsafe { Program::build(source)?.kernel("mark")?.launch([1], last) }?;
    let expected = [[1, 2, 3], [4, 5, 6], [7; 3], [1, 2, 3], [4, 5, 6], [4, 5, 8]];
    let surroundings = tensor.sub_tensor([height - 2, width - 3], [2, 3])?;
    assert_eq!(surroundings.to_vec()?, expected);
    let mut copy = Tensor::<[u8; 3], 2>::new([2, 3])?;
    copy.copy_from(&surroundings)?;
    assert_eq!(copy.to_vec()?, expected);

    assert_eq!(tensor.map_read::<[u8; 3]>()?[[height - 1, width - 1]], [4, 5, 8]);
    // A column spans the whole buffer.
    let column = tensor.sub_tensor([0, width - 1], [height, 1])?.to_vec()?;
    assert_eq!(column[height - 3..], [[1, 2, 3], [7; 3], [4, 5, 8]]);
    // An offset that had wrapped would have left its mark elsewhere.
    tensor.sub_tensor_mut(corner, [2, 2])?.copy_from_slice(&[[1, 2, 3]; 4])?;
    assert_all(&tensor, [1, 2, 3])?;

    let mut last_row = tensor.sub_tensor_mut([height - 1, 0], [width])?;
    let mut short = Tensor::<[u8; 3], 1>::new([width])?;
    short.copy_from(&last_row)?;
    last_row.clear()?;
    assert!(last_row.to_vec()? == vec![[0; 3]; width]);
    last_row.copy_from(&short)?;
    assert_all(&tensor, [1, 2, 3])?;

    tensor.clear()?;
    assert_all(&tensor, [0; 3])?;

    // A new tensor is likely to get the memory of the last.
    tensor.fill([9; 3])?;
    tensor.scheduler().finish()?;
    drop(tensor);
    assert_all(&Tensor::new(SHAPE)?, [0; 3])
}
