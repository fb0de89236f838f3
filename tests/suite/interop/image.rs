//! The `image` feature.

use std::fmt::Debug;

use cltensor::{Format, ImagePixel, Padding, Result, Tensor, TensorInfo};
use image::{GrayImage, ImageBuffer, Luma, LumaA, Rgb, RgbImage, Rgba, imageops};

use crate::support::{assert_refused, other_context};

fn round_trip<P>(format: Option<Format>) -> Result<()>
where
    P: ImagePixel<Subpixel: From<u8> + Debug> + 'static,
{
    let channels = (0..5 * 3 * P::CHANNEL_COUNT).map(P::Subpixel::from).collect();
    let image = ImageBuffer::<P, Vec<_>>::from_raw(5, 3, channels).unwrap();
    let tensor = Tensor::from_image(&image)?;
    assert_eq!((tensor.shape(), tensor.info().format()), ([3, 5], format));
    assert_eq!(tensor.to_bytes()?, bytemuck::cast_slice::<_, u8>(&image));

    let mut padded = Tensor::<P::Element, 2>::new(tensor.info().with_padding(Padding::uniform(2)))?;
    padded.copy_from_image(&image)?;
    let crop = padded.sub_tensor([1, 2], [2, 3])?.to_image()?;
    assert_eq!(crop.dimensions(), (3, 2));
    assert_eq!(*crop, *imageops::crop_imm(&image, 2, 1, 3, 2).to_image());
    Ok(())
}

#[test]
fn every_pixel_goes_there_and_back() -> Result<()> {
    round_trip::<Luma<u8>>(Some(Format::U8))?;
    round_trip::<Luma<u16>>(Some(Format::U16))?;
    round_trip::<Luma<f32>>(Some(Format::F32))?;
    round_trip::<LumaA<u8>>(None)?;
    round_trip::<LumaA<u16>>(None)?;
    round_trip::<LumaA<f32>>(None)?;
    round_trip::<Rgb<u8>>(Some(Format::Rgb888))?;
    round_trip::<Rgb<u16>>(None)?;
    round_trip::<Rgb<f32>>(None)?;
    round_trip::<Rgba<u8>>(Some(Format::Rgba8888))?;
    round_trip::<Rgba<u16>>(None)?;
    round_trip::<Rgba<f32>>(None)
}

#[test]
fn a_borrowed_container_may_be_longer_than_its_image() -> Result<()> {
    let image = ImageBuffer::<Rgb<u8>, _>::from_raw(2, 1, &[1, 2, 3, 4, 5, 6, 7][..]).unwrap();
    let scheduler = other_context();
    let tensor = Tensor::from_image_on(&scheduler, &image)?;
    assert_eq!((tensor.to_vec()?, tensor.scheduler()), (vec![[1, 2, 3], [4, 5, 6]], &scheduler));
    Ok(())
}

#[test]
fn an_empty_image_keeps_its_size() -> Result<()> {
    assert_eq!(Tensor::from_image(&RgbImage::new(7, 0))?.to_image()?.dimensions(), (7, 0));
    Ok(())
}

#[test]
fn sizes_that_do_not_fit_are_refused() -> Result<()> {
    let mut tensor = Tensor::<u8, 2>::new([2, 3])?;
    assert_refused(tensor.copy_from_image(&GrayImage::new(2, 3)), &["[3, 2]", "[2, 3]"]);
    let wide = Tensor::<u8, 2>::new(TensorInfo::new([0, 1 << 32]))?;
    assert_refused(wide.to_image(), &["[0, 4294967296]", "4294967295"]);
    Ok(())
}
