use cltensor::vision::{self, Sample};
use cltensor::{ClObject, Distribution1D, Padding, SubTensor, Tensor, TensorInfo};

use super::{Result, noise, noisy_bytes};
use crate::support::other_context;

fn counts<T: Sample, const N: usize>(
    image: &impl ClObject<N, Element = T>,
    bins: &mut Distribution1D,
) -> Result<Vec<u32>> {
    vision::histogram(image, bins)?;
    Ok(bins.to_vec()?)
}

/// Checks the counts against `bin_of`.
fn check<T: Sample + Into<i32>, const N: usize>(
    image: &impl ClObject<N, Element = T>,
    (num_bins, offset, range): (usize, i32, u32),
) -> Result {
    let mut bins = Distribution1D::new(num_bins, offset, range)?;
    let mut expected = vec![0; num_bins];
    for bin in
        SubTensor::from(image).to_vec()?.into_iter().filter_map(|value| bins.bin_of(value.into()))
    {
        expected[bin] += 1;
    }
    assert_eq!(counts(image, &mut bins)?, expected, "{num_bins} bins over {range} from {offset}");
    Ok(())
}

#[test]
fn flat_indices_modulo_4_replace_the_old_counts() -> Result {
    let values: Vec<u8> = (0..51).map(|index| index % 4).collect();
    let mut bins = Distribution1D::new(4, 0, 4)?;
    bins.fill(1000)?;
    assert_eq!(
        counts(&Tensor::<u8, 2>::from_slice([3, 17], &values)?, &mut bins)?,
        [13, 13, 13, 12]
    );
    assert_eq!(counts(&Tensor::<u8, 2>::new([3, 0])?, &mut bins)?, [0; 4]);
    Ok(())
}

#[test]
fn bins_need_not_divide_the_range() -> Result {
    let image = Tensor::<u8, 1>::from_slice([256], &(0..=255).collect::<Vec<_>>())?;
    assert_eq!(counts(&image, &mut Distribution1D::new(3, 0, 256)?)?, [86, 85, 85]);
    Ok(())
}

#[test]
fn every_width_counts_every_pixel() -> Result {
    let image = Tensor::<u8, 2>::from_slice([3, 301], &noisy_bytes(903))?;
    let mut bins = Distribution1D::new(7, 0, 256)?;
    for width in 1..=300 {
        let total: u32 = counts(&image.sub_tensor([0, 1], [3, width])?, &mut bins)?.iter().sum();
        assert_eq!(total as usize, 3 * width);
    }
    Ok(())
}

#[test]
fn every_type_and_binning_follows_bin_of() -> Result {
    fn check_type<T: Sample + Into<i32>>(from_bits: fn(u32) -> T) -> Result {
        let extremes = [0, 0x7fff, 0x8000, 0x7fff_ffff, 0x8000_0000, u32::MAX, u32::MAX];
        let values: Vec<_> = noise(200).chain(extremes).map(from_bits).collect();
        let image = Tensor::<T, 2>::from_slice([3, 69], &values)?;
        for binning in [
            (1, 0, 1),
            (10, 100, 57),
            (1000, -20, 300),
            (300, -30_000, 90_001),
            (8193, -32_768, 65_536),
            (77, i32::MIN, u32::MAX),
            (20_011, i32::MIN + 1, u32::MAX),
            (5, i32::MAX, u32::MAX),
        ] {
            check(&image.sub_tensor([0, 1], [3, 68])?, binning)?;
        }
        Ok(())
    }
    check_type(|bits| bits as u8)?;
    check_type(|bits| bits as u16)?;
    check_type(|bits| bits as i16)?;
    check_type(|bits| bits as i32)
}

#[test]
fn padding_and_neighbours_are_not_counted_at_any_rank() -> Result {
    let info = TensorInfo::new([3, 3, 4, 3, 3, 21]).with_padding(Padding::new(1, 2, 1, 3));
    let tensor = Tensor::<u8, 6>::from_slice(info, &noisy_bytes(3 * 3 * 4 * 3 * 3 * 21))?;
    check(&tensor, (256, 0, 256))?;
    check(&tensor.sub_tensor([1, 0, 1, 1, 1, 2], [2, 3, 3, 2, 2, 18])?, (256, 0, 256))?;
    check(&tensor.sub_tensor([2, 1, 1, 0, 1, 2], [3, 2, 1])?, (256, 0, 256))
}

#[test]
fn several_work_groups_share_an_image() -> Result {
    let values: Vec<_> = noise(12_000).map(|bits| bits as i32 >> 8).collect();
    let image = Tensor::<i32, 2>::from_slice([2, 6000], &values)?;
    check(&image, (100, -(1 << 23), 1 << 24))?;
    check(&image.sub_tensor([0, 1], [2, 5999])?, (100, -(1 << 23), 1 << 24))
}

#[test]
fn bins_on_another_context_keep_their_counts() -> Result {
    let other = other_context();
    let mut bins = Distribution1D::new_on(&other, 2, 0, 256)?;
    bins.fill(5)?;
    let error = vision::histogram(&Tensor::<u8, 1>::new([9])?, &mut bins).unwrap_err();
    assert!(error.to_string().contains("another OpenCL context"), "{error}");
    assert_eq!(bins.to_vec()?, [5, 5]);
    Ok(())
}

#[test]
fn large_images_of_any_shape_follow_bin_of() -> Result {
    let bytes = Tensor::<u8, 1>::from_slice([6_000_000], &noisy_bytes(6_000_000))?;
    for [rows, width] in [[2000, 3000], [500_000, 12], [2, 3_000_000]] {
        let image = bytes.view().reshape([rows, width])?;
        check(&image.sub_tensor([0, 1], [rows, width - 1])?, (256, 0, 256))?;
        check(&image.cast::<i16>()?, (50_000, -30_000, 60_000))?;
    }
    let mut flat = Tensor::<u16, 2>::new([2000, 3000])?;
    flat.fill(777)?;
    check(&flat, (1024, 0, 1024))?;
    check(&flat, (65_536, 0, 65_536))
}
