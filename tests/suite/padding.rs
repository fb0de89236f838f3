//! Padding is laid out as documented, and only `clear`, `copy_from_bytes` and `fill_padding` write it.

use cltensor::compute::Border;
use cltensor::{Element, Padding, Result, Tensor, TensorInfo};

use crate::support::assert_refused;

const MARK: u8 = 0xEE;

/// A tensor with `MARK` in every byte, padding included.
fn marked<T: Element, const N: usize>(shape: [usize; N], padding: Padding) -> Result<Tensor<T, N>> {
    let mut tensor = Tensor::new(TensorInfo::new(shape).with_padding(padding))?;
    tensor.copy_from_bytes(&vec![MARK; tensor.size_in_bytes()])?;
    Ok(tensor)
}

/// Every cell of the buffer, padding included.
fn cells<T: Element, const N: usize>(tensor: &Tensor<T, N>) -> Result<Vec<T>> {
    Ok(bytemuck::pod_collect_to_vec(&tensor.to_bytes()?))
}

#[test]
fn every_way_of_writing_keeps_the_padding() -> Result<()> {
    const VALUES: [f32; 6] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
    type Writer = fn(&mut Tensor<f32, 2>) -> Result<()>;
    let writers: [Writer; 5] = [
        |tensor| tensor.copy_from_slice(&VALUES),
        |tensor| tensor.copy_from(&Tensor::from_slice([2, 3], &VALUES)?),
        |tensor| tensor.map()?.iter_mut().zip(VALUES).try_for_each(set),
        |tensor| tensor.map_overwrite()?.iter_mut().zip(VALUES).try_for_each(set),
        |tensor| tensor.map_async()?.wait()?.iter_mut().zip(VALUES).try_for_each(set),
    ];
    fn set((element, value): (&mut f32, f32)) -> Result<()> {
        *element = value;
        Ok(())
    }

    let p = f32::from_ne_bytes([MARK; 4]);
    for write in writers {
        let mut tensor = marked::<f32, 2>([2, 3], Padding::uniform(1))?;
        assert_eq!((tensor.strides_in_bytes(), tensor.offset_in_bytes()), ([20, 4], 24));
        write(&mut tensor)?;
        let rows = [[p; 5], [p, 1.0, 2.0, 3.0, p], [p, 4.0, 5.0, 6.0, p], [p; 5]];
        assert_eq!(cells(&tensor)?, rows.concat());
    }
    Ok(())
}

#[test]
fn two_channel_elements_survive_a_padded_twin() -> Result<()> {
    let bytes: Vec<u8> = (1..=40).collect();
    let dense = Tensor::<[u8; 2], 2>::from_slice([4, 5], bytemuck::cast_slice(&bytes))?;
    let mut twin = marked::<[u8; 2], 2>([4, 5], Padding::new(1, 2, 3, 4))?;
    let mut back = Tensor::<[u8; 2], 2>::new([4, 5])?;
    twin.copy_from(&dense)?;
    back.copy_from(&twin)?;
    assert_eq!(back.to_bytes()?, bytes);
    Ok(())
}

#[test]
fn fill_and_clear_of_twelve_byte_elements_touch_nothing_else() -> Result<()> {
    let (p, v, w) = ([f32::from_ne_bytes([MARK; 4]); 3], [1.0, 2.0, 3.0], [4.0, 5.0, 6.0]);
    let (z, mut tensor) = ([0.0; 3], marked::<[f32; 3], 2>([2, 3], Padding::new(0, 0, 1, 1))?);
    tensor.fill(v)?;
    assert_eq!(cells(&tensor)?, [p, v, v, v, p, v, v, v, p, p, p, p]);
    tensor.sub_tensor_mut([0, 1], [2, 2])?.fill(w)?;
    assert_eq!(cells(&tensor)?, [p, v, w, w, p, v, w, w, p, p, p, p]);
    tensor.sub_tensor_mut([1, 0], [1, 2])?.clear()?;
    assert_eq!(cells(&tensor)?, [p, v, w, w, p, z, z, w, p, p, p, p]);
    tensor.view_mut().clear()?;
    assert_eq!(cells(&tensor)?, [p, z, z, z, p, z, z, z, p, p, p, p]);
    tensor.clear()?;
    assert_eq!(cells(&tensor)?, [z; 12]);
    Ok(())
}

#[test]
fn rank_1_has_only_left_and_right() -> Result<()> {
    let mut tensor = marked::<u8, 1>([2], Padding::new(0, 1, 0, 2))?;
    tensor.fill(1)?;
    assert_eq!(tensor.to_bytes()?, [MARK, MARK, 1, 1, MARK]);
    assert_refused(marked::<u8, 1>([2], Padding::uniform(1)), &["rank 1", "left and right"]);
    Ok(())
}

#[test]
fn a_slice_of_the_wrong_length_is_refused_and_changes_nothing() -> Result<()> {
    let mut tensor = marked::<u8, 2>([2, 2], Padding::uniform(1))?;
    assert_refused(tensor.copy_from_slice(&[0; 5]), &["4 elements", "5"]);
    assert_refused(tensor.copy_to_slice(&mut [0; 3]), &["4 elements", "3"]);
    assert_refused(tensor.copy_from_bytes(&[0; 4]), &["16 bytes", "4"]);
    assert_refused(tensor.copy_from(&Tensor::new([1, 4])?), &["[1, 4]", "[2, 2]"]);
    assert_refused(Tensor::from_slice([2, 2], &[0u8; 3]), &["4 elements", "3"]);
    assert_eq!(tensor.to_bytes()?, [MARK; 16]);
    Ok(())
}

/// Fills of this size take several threads, or on a GPU a kernel of their own.
#[test]
fn large_fills_touch_nothing_else() -> Result<()> {
    fn check<T: Element + PartialEq>(value: T) -> Result<()> {
        let (len, mark) =
            ((5 << 20) / size_of::<T>(), bytemuck::pod_read_unaligned(&vec![MARK; size_of::<T>()]));
        for (start, len) in [(16, len / 16 * 16), (3, len + 1)] {
            let mut tensor = marked::<T, 1>([len + 32], Padding::NONE)?;
            tensor.scheduler().finish()?;
            tensor.sub_tensor_mut([start], [len])?.fill(value)?;
            let expected = |index| if (start..start + len).contains(&index) { value } else { mark };
            assert!(tensor.to_vec()?.into_iter().eq((0..len + 32).map(expected)));
        }
        Ok(())
    }
    check(1u8)?;
    check(0x0102_0304_0506_0708u64)?;
    check([1u32, 2, 3])
}

#[test]
fn a_clone_has_the_padding_too() -> Result<()> {
    let mut tensor = marked::<u8, 1>([2], Padding::new(0, 1, 0, 1))?;
    tensor.fill(1)?;
    let clone = tensor.try_clone()?;
    assert_eq!((clone.info(), clone.to_bytes()?), (tensor.info(), vec![MARK, 1, 1, MARK]));
    Ok(())
}

#[test]
fn padding_is_filled_as_each_border_says() -> Result<()> {
    let mut planes = marked::<u8, 3>([2, 2, 3], Padding::new(1, 1, 0, 4))?;
    planes.copy_from_slice(&[1, 2, 3, 4, 5, 6, 11, 12, 13, 14, 15, 16])?;
    for (border, first_plane) in [
        (
            Border::Replicate,
            [[1, 1, 1, 1, 1, 2, 3, 3], [1, 1, 1, 1, 1, 2, 3, 3], [4, 4, 4, 4, 4, 5, 6, 6]],
        ),
        (
            Border::Reflect,
            [[4, 5, 6, 5, 4, 5, 6, 5], [1, 2, 3, 2, 1, 2, 3, 2], [4, 5, 6, 5, 4, 5, 6, 5]],
        ),
        (
            Border::Wrap,
            [[6, 4, 5, 6, 4, 5, 6, 4], [3, 1, 2, 3, 1, 2, 3, 1], [6, 4, 5, 6, 4, 5, 6, 4]],
        ),
        (
            Border::Constant(99),
            [[99; 8], [99, 99, 99, 99, 1, 2, 3, 99], [99, 99, 99, 99, 4, 5, 6, 99]],
        ),
    ] {
        planes.fill_padding(border)?;
        let second_plane =
            first_plane.concat().into_iter().map(|cell| if cell == 99 { 99 } else { cell + 10 });
        assert_eq!(
            cells(&planes)?,
            [first_plane.concat(), second_plane.collect()].concat(),
            "{border:?}"
        );
    }

    let mut empty = marked::<u8, 1>([0], Padding::new(0, 1, 0, 1))?;
    assert_refused(empty.fill_padding(Border::Wrap), &["empty", "Border::Constant"]);
    empty.fill_padding(Border::Constant(7))?;
    assert_eq!(cells(&empty)?, [7, 7]);
    Tensor::<f32, 2>::new([2, 2])?.fill_padding(Border::Wrap)
}
