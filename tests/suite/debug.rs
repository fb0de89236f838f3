//! What objects, guards and errors print.

use cltensor::{
    Distribution1D, Format, Padding, QAsymm8, QuantizationInfo, Result, Scheduler, Tensor,
    TensorInfo, cl_object, f16,
};

use crate::support::assert_refused;

pub struct NotDebug;

cl_object! {
    /// Keeps a parameter that cannot be printed.
    pub struct Table(pub bits: u32, pub tag: NotDebug) {
        element: [f16; 2],
        size: [1usize].iter().fold(0usize, |sum, &one| sum + (one << bits)),
        require: (1..=99).contains(&bits) && !matches!(bits, 13),
    }
}

#[track_caller]
fn assert_prints(object: &impl std::fmt::Debug, start: &str) {
    let device = Scheduler::get().unwrap().device().name().to_owned();
    assert_eq!(format!("{object:?}"), format!("{start}, device: {device:?} }}"));
}

#[test]
fn objects_say_what_they_are() -> Result<()> {
    assert_prints(
        &Distribution1D::new(16, -5, 256)?,
        "Distribution1D { num_bins: 16, offset: -5, range: 256, element: u32, shape: [16]",
    );
    assert_prints(
        &Table::new(2, NotDebug)?,
        "Table { bits: 2, tag: .., element: [f16; 2], shape: [4]",
    );

    let info =
        TensorInfo::new([2, 3]).with_format(Format::U8).with_padding(Padding::new(1, 2, 3, 4));
    assert_prints(
        &Tensor::<u8, 2>::new(info)?,
        "Tensor { element: u8, shape: [2, 3], padding: Padding { top: 1, right: 2, bottom: 3, left: 4 }, format: U8",
    );

    let per_row = QuantizationInfo::per_channel(0, [0.5, 0.25], [1, 2]);
    let mut tensor = Tensor::<QAsymm8, 2>::new(TensorInfo::new([2, 3]).with_quantization(per_row))?;
    assert_prints(&tensor, "Tensor { element: QAsymm8, shape: [2, 3], quantized_along: 0");
    assert_prints(
        &tensor.sub_tensor_mut([1, 1], [2])?,
        "SubTensorMut { origin: [1, 1], element: QAsymm8, shape: [2], scale: 0.25, offset: 2",
    );
    Ok(())
}

#[test]
fn small_guards_print_every_element_in_the_given_format() -> Result<()> {
    let info = TensorInfo::new([2, 1, 2]).with_padding(Padding::uniform(1));
    let mut tensor = Tensor::from_slice(info, &[1.0f32, 2.5, -3.0, 40.0])?;
    assert_eq!(format!("{:?}", tensor.map::<f32>()?), "[[[1.0, 2.5]], [[-3.0, 40.0]]]");
    assert_eq!(
        format!("{:#5.1?}", tensor.map_read::<f32>()?),
        "[[[  1.0,   2.5]],\n [[ -3.0,  40.0]]]"
    );
    assert_eq!(format!("{:?}", Tensor::<u8, 2>::new([2, 0])?.map_read::<u8>()?), "[[], []]");
    Ok(())
}

#[test]
fn pixels_stay_on_their_rows_line() -> Result<()> {
    let image = Tensor::from_slice([2, 2], &[[1u8, 2], [3, 4], [5, 6], [7, 8]])?;
    let printed = format!("{:#2?}", image.map_read::<[u8; 2]>()?);
    assert_eq!(printed, "[[[ 1,  2], [ 3,  4]],\n [[ 5,  6], [ 7,  8]]]");
    Ok(())
}

#[test]
fn guards_past_256_elements_are_elided() -> Result<()> {
    let counting = Tensor::from_vec([257], (0..257).collect())?;
    assert_eq!(format!("{:?}", counting.map_read::<i32>()?), "[0, 1, 2, ..., 254, 255, 256]");
    let whole = counting.sub_tensor([0], [256])?.map_read::<i32>()?;
    assert_eq!(format!("{whole:?}"), format!("{:?}", &*whole));

    assert!(format!("{:?}", Tensor::<u8, 6>::new([7; 6])?.map_read::<u8>()?).len() < 1000);
    let endless = Tensor::<u8, 2>::new([1 << 40, 0])?;
    assert_eq!(format!("{:?}", endless.map_read::<u8>()?), "[[], [], [], ..., [], [], []]");
    Ok(())
}

#[test]
fn errors_quote_specs_and_types_as_they_were_written() -> Result<()> {
    assert_refused(Table::new(0, NotDebug), &["`(1..=99).contains(&bits) && !matches!(bits, 13)`"]);
    let size = "`[1usize].iter().fold(0usize, |sum, &one| sum + (one << bits))` overflows";
    assert_refused(Table::new(99, NotDebug), &[size]);
    assert_refused(Tensor::<u8, 1>::new([3])?.view().cast::<f16>(), &["to `f16`"]);
    Ok(())
}
