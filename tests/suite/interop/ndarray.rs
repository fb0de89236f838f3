//! The `ndarray` feature.

use cltensor::{Padding, Result, Tensor, TensorInfo};
use ndarray::{Array, Array3, ArrayD, Ix2, ShapeBuilder, array, s};

use crate::support::{assert_refused, other_context};

fn counting() -> Array3<i32> {
    Array::from_shape_fn((3, 4, 5), |(z, y, x)| (100 * z + 10 * y + x) as i32)
}

fn padded<const N: usize>(shape: [usize; N]) -> TensorInfo<N> {
    TensorInfo::new(shape).with_padding(Padding::new(1, 2, 3, 4))
}

#[test]
fn a_view_is_the_guards_own_memory() -> Result<()> {
    let mut tensor = Tensor::<i32, 3>::new(padded([3, 4, 5]))?;
    tensor.copy_from_array(&counting())?;
    assert_eq!(tensor.map_read::<i32>()?.as_array()?, counting());

    let guard = tensor.sub_tensor([1, 1, 2], [2, 3, 2])?.map_read::<i32>()?;
    let view = guard.as_array()?;
    assert_eq!(view, counting().slice(s![1.., 1.., 2..4]));
    assert!(view.iter().zip(guard.iter()).all(|(left, right)| std::ptr::eq(left, right)));
    Ok(())
}

#[test]
fn writing_a_view_spares_padding_and_neighbours() -> Result<()> {
    let mut tensor =
        Tensor::<u8, 2>::new(TensorInfo::new([2, 3]).with_padding(Padding::uniform(1)))?;
    tensor.copy_from_bytes(&[9; 20])?;
    let mut window = tensor.sub_tensor_mut([0, 1], [2, 2])?;
    window.map::<u8>()?.as_array_mut()?.assign(&array![[1, 2], [3, 4]]);
    assert_eq!(tensor.to_bytes()?, [[9; 5], [9, 9, 1, 2, 9], [9, 9, 3, 4, 9], [9; 5]].concat());
    Ok(())
}

#[test]
fn the_halves_of_a_split_are_views_at_once() -> Result<()> {
    let mut tensor = Tensor::from_array(&array![[1, 2, 3, 4], [5, 6, 7, 8]])?;
    let (mut left, right) = tensor.split_at_mut(1, 2)?;
    *left.map::<i32>()?.as_array_mut()? += &*right.map_read::<i32>()?.as_array()?;
    assert_eq!(tensor.to_array()?, array![[4, 6, 3, 4], [12, 14, 7, 8]]);
    Ok(())
}

#[test]
fn arrays_of_any_memory_order_are_copied_by_index() -> Result<()> {
    let (source, one_row) = (counting(), array![1, 2, 3]);
    let mut fortran = Array::zeros((3, 4, 5).f());
    fortran.assign(&source);
    for view in [
        source.view(),
        fortran.view(),
        source.view().permuted_axes([1, 2, 0]),
        source.slice(s![..;-1, ..;2, ..;-2]),
        source.slice(s![.., 1..1, ..]),
        one_row.broadcast((2, 2, 3)).unwrap(),
    ] {
        let tensor = Tensor::from_array(&view)?;
        assert_eq!(tensor.to_vec()?, view.iter().copied().collect::<Vec<_>>());
        assert_eq!(tensor.to_array()?, view);

        let mut with_padding = Tensor::new(padded(tensor.shape()))?;
        with_padding.copy_from_array(&view)?;
        assert_eq!(with_padding.map::<i32>()?.as_array_mut()?, view);
    }
    Ok(())
}

#[test]
fn every_rank_and_array_elements_work() -> Result<()> {
    let pixels = array![[1u8, 2, 3], [4, 5, 6]].map(|&value| [value; 3]);
    assert_eq!(Tensor::from_array(&pixels.column(1))?.to_vec()?, [[2; 3], [5; 3]]);

    let six = Array::from_iter(0..48u16).into_shape_with_order((2, 1, 3, 2, 2, 2)).unwrap();
    let mut tensor = Tensor::new(padded([2, 1, 3, 2, 2, 2]))?;
    tensor.copy_from_array(&six)?;
    assert_eq!(tensor.map_read::<u16>()?.as_array()?, six);

    let scheduler = other_context();
    let dynamic = ArrayD::from_elem(vec![2, 3], 1.5f32).into_dimensionality::<Ix2>().unwrap();
    assert_eq!(*Tensor::from_array_on(&scheduler, &dynamic)?.scheduler(), scheduler);
    Ok(())
}

#[test]
fn another_shape_is_refused_even_with_as_many_elements() -> Result<()> {
    let mut tensor = Tensor::<u8, 2>::new([2, 3])?;
    assert_refused(tensor.copy_from_array(&Array::ones((3, 2))), &["[3, 2]", "[2, 3]"]);
    assert_eq!(tensor.to_vec()?, [0; 6]);
    Ok(())
}

#[test]
fn uneven_rows_have_no_view_but_can_be_copied() -> Result<()> {
    let mut bytes = Tensor::<u8, 2>::new([2, 7])?;
    let mut pixels = bytes.sub_tensor_mut([0, 0], [2, 6])?.cast::<[u8; 3]>()?;
    assert_refused(pixels.map::<[u8; 3]>()?.as_array(), &["3-byte", "to_array"]);
    assert_refused(pixels.map::<[u8; 3]>()?.as_array_mut(), &["3-byte"]);

    let values = array![[1, 2], [3, 4]].map(|&value| [value; 3]);
    pixels.copy_from_array(&values.t())?;
    assert_eq!(pixels.to_array()?, values.t());
    Ok(())
}

#[test]
fn a_broadcast_past_the_devices_limit_is_refused() {
    let one = array![0u8];
    let endless = one.broadcast((1 << 30, 1 << 30)).unwrap();
    assert_refused(Tensor::from_array(&endless), &["limit"]);
}
