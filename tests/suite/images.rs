//! Images: their formats, limits and transfers. `model::images` runs random programs on them.

use bytemuck::{cast_slice, pod_collect_to_vec, pod_read_unaligned};
use cltensor::problem::SupportProblem;
use cltensor::{ClImage, Error, Result, Scheduler, Tensor, Texel, Unorm8, Unorm16, f16};

use crate::support::{assert_refused, other_context, raw_device};

/// As floats these are a signalling NaN, a subnormal and -0, which a conversion would change.
const AWKWARD: [u32; 4] = [0x7F80_7C01, 1, 0x8000_0000, 0x0102_0304];

fn keeps_every_bit<T: Texel>() -> Result<()> {
    let mut image = match ClImage::<T, 2>::new([3, 5]) {
        // OpenCL promises only the formats of four channels.
        Err(error @ Error::Unsupported { problem: SupportProblem::ImageFormat, .. })
            if T::NUM_CHANNELS < 4 =>
        {
            assert_refused(Err::<(), _>(error), &["has no image of", "rank 2", "four channels"]);
            return Ok(());
        }
        image => image?,
    };
    let bytes_of =
        |image: &ClImage<T, 2>| image.to_vec().map(|all| cast_slice::<T, u8>(&all).to_vec());
    assert_eq!(bytes_of(&image)?, vec![0; 15 * size_of::<T>()], "{image:?}");

    let pixel = &cast_slice::<u32, u8>(&AWKWARD)[..size_of::<T>()];
    image.fill(pod_read_unaligned(pixel))?;
    assert_eq!(bytes_of(&image)?, pixel.repeat(15), "{image:?}");

    let ramp: Vec<u8> = (0..=u8::MAX).rev().take(15 * size_of::<T>()).collect();
    image.copy_from_slice(&pod_collect_to_vec(&ramp))?;
    let mut tensor = Tensor::<T, 2>::new([3, 5])?;
    image.copy_to(&mut tensor)?;
    assert_eq!(tensor.to_bytes()?, ramp, "{image:?}");
    Ok(())
}

#[test]
fn every_format_keeps_every_bit_or_is_refused() -> Result<()> {
    macro_rules! for_channels {
        ($($channel:ty),*) => {$(
            keeps_every_bit::<$channel>()?;
            keeps_every_bit::<[$channel; 2]>()?;
            keeps_every_bit::<[$channel; 4]>()?;
        )*};
    }
    for_channels!(u8, u16, u32, i8, i16, i32, f16, f32, Unorm8, Unorm16);
    Ok(())
}

#[test]
fn a_shape_past_the_devices_limit_is_refused_with_both_shapes() -> Result<()> {
    let device = raw_device(&Scheduler::get()?);
    let (height, width) =
        (device.image2d_max_height().unwrap(), device.image2d_max_width().unwrap());
    let parts = [format!("[1, {}]", width + 1), format!("limit of [{height}, {width}]")];
    assert_refused(ClImage::<[u8; 4], 2>::new([1, width + 1]), &[&parts[0], &parts[1]]);
    assert_refused(ClImage::<[u8; 4], 1>::new([width + 1]), &[&format!("limit of [{width}]")]);
    let deep = ClImage::<[u8; 4], 3>::new([device.image3d_max_depth().unwrap() + 1, 1, 1]);
    assert!(matches!(deep, Err(Error::Unsupported { problem: SupportProblem::ImageSize, .. })));
    assert_refused(ClImage::<[u8; 4], 2>::new([usize::MAX, 2]), &[&usize::MAX.to_string()]);
    Ok(())
}

#[test]
fn a_copy_of_another_shape_is_refused_and_changes_nothing() -> Result<()> {
    let mut image = ClImage::<[u8; 4], 2>::new([2, 3])?;
    let mut tensor = Tensor::from_slice([3, 2], &[[1u8; 4]; 6])?;
    assert_refused(image.copy_from(&tensor), &["[3, 2] into shape [2, 3]"]);
    assert_refused(image.copy_to(&mut tensor), &["[2, 3] into shape [3, 2]"]);
    assert_refused(image.copy_from_slice(&[[1; 4]; 5]), &["6 elements", "holds 5"]);
    assert_eq!((image.to_vec()?, tensor.to_vec()?), (vec![[0; 4]; 6], vec![[1; 4]; 6]));
    Ok(())
}

#[test]
fn a_view_that_starts_inside_a_pixel_is_copied_both_ways() -> Result<()> {
    let mut bytes = Tensor::from_slice([10], &[0u8, 1, 2, 3, 4, 5, 6, 7, 8, 9])?;
    let mut image = ClImage::<[u8; 4], 1>::new([2])?;
    image.copy_from(&bytes.sub_tensor([1], [8])?.cast()?)?;
    image.copy_to(&mut bytes.sub_tensor_mut([2], [8])?.cast()?)?;
    assert_eq!(bytes.to_vec()?, [0, 1, 1, 2, 3, 4, 5, 6, 7, 8]);
    Ok(())
}

#[test]
fn an_image_counts_as_memory_in_use_and_never_becomes_a_tensor() -> Result<()> {
    let scheduler = other_context();
    let image = ClImage::<[u8; 4], 2>::new_on(&scheduler, [4, 4])?;
    assert_eq!(scheduler.memory().in_use, 64);
    drop(image);
    assert_eq!((scheduler.memory().in_use, scheduler.memory().pooled), (0, 0));
    Ok(())
}

/// Slices pass through the host in pieces: here, rows of one plane and then whole planes.
#[test]
fn large_images_pass_through_slices_whole() -> Result<()> {
    for shape in [[2, 701, 801], [7, 401, 501]] {
        let count = shape.iter().product::<usize>() as u32;
        let pixels: Vec<[u8; 4]> = (0..count).map(u32::to_le_bytes).collect();
        let mut image = ClImage::new(shape)?;
        image.copy_from_slice(&pixels)?;
        assert!(image.map_read()?.as_slice() == Some(&pixels));
        assert!(image.to_vec()? == pixels);
    }
    Ok(())
}
