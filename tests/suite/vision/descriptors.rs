use cltensor::{Error, HogInfo, HogNorm, Padding, Phase, Tensor, TensorInfo, vision};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::reference::{Image, origins};
use super::{Result, assert_close, usual_info};

const NORMS: [HogNorm; 3] = [HogNorm::L2Hys, HogNorm::L2, HogNorm::L1];

/// The block in the middle of a 32 by 32 image.
fn interior_block(pixel: impl Fn([usize; 2]) -> usize) -> Result<Vec<f32>> {
    let pixels: Vec<_> =
        origins([32, 32], [1, 1], [1, 1]).into_iter().map(|at| pixel(at) as u8).collect();
    let image = Tensor::<u8, 2>::from_slice([32, 32], &pixels)?;
    Ok(vision::descriptors(&image, &usual_info([16, 16]), [8, 8])?
        .sub_tensor([1, 1, 0], [36])?
        .to_vec()?)
}

#[test]
fn a_vertical_ramp_fills_bin_4() -> Result {
    let cell = [0.0, 0.0, 0.0, 0.0, 0.4988, 0.0, 0.0, 0.0, 0.0];
    assert_close(&interior_block(|[y, _]| 8 * y)?, &cell.repeat(4), 1e-4);
    Ok(())
}

#[test]
fn a_horizontal_ramp_is_shared_by_bins_0_and_8() -> Result {
    let cell = [0.3529, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.3529];
    assert_close(&interior_block(|[_, x]| 8 * x)?, &cell.repeat(4), 1e-4);
    Ok(())
}

#[test]
fn a_flat_image_gives_zeros() -> Result {
    let mut image = Tensor::<u8, 2>::new([16, 16])?;
    image.fill(200)?;
    for norm in NORMS {
        assert_eq!(
            vision::descriptors(&image, &usual_info([16, 16]).with_norm(norm), [8, 8])?.to_vec()?,
            [0.0; 36]
        );
    }
    Ok(())
}

#[test]
fn an_image_smaller_than_the_window_has_none() -> Result {
    for shape in [[15, 40], [40, 15], [0, 0]] {
        let image = Tensor::<u8, 2>::new(shape)?;
        assert_eq!(vision::descriptors(&image, &usual_info([16, 16]), [8, 8])?.shape(), [0, 0, 36]);
    }
    Ok(())
}

#[test]
fn a_stride_may_be_huge_but_not_zero() -> Result {
    let (image, info) =
        (Image::noisy([7, 9], 1), HogInfo::new([2, 2], [4, 4], [4, 4], [1 << 40; 2], 4)?);
    let tensor = Tensor::<u8, 2>::from_slice(image.shape, &image.bytes)?;
    let found = vision::descriptors(&tensor, &info, [usize::MAX; 2])?;
    assert_close(&found.to_vec()?, &image.descriptor(&info, [0, 0]), 1e-3);
    assert!(matches!(
        vision::descriptors(&tensor, &info, [8, 0]),
        Err(Error::Parameter { name: "stride", .. })
    ));
    Ok(())
}

#[test]
fn too_many_bins_are_refused() -> Result {
    let info = HogInfo::new([1, 1], [1, 1], [1, 1], [1, 1], (1 << 24) + 1)?;
    let error = vision::descriptors(&Tensor::<u8, 2>::new([1, 1])?, &info, [1, 1]).unwrap_err();
    assert_eq!(error.to_string(), "the number of bins is 16777217, past the limit of 16777216");
    Ok(())
}

#[test]
fn blue_wins_a_tie_between_channels() -> Result {
    let pixels: Vec<_> =
        origins([4, 4], [1, 1], [1, 1]).iter().map(|&[y, x]| [x as u8, 0, y as u8]).collect();
    let image = Tensor::<[u8; 3], 2>::from_slice([4, 4], &pixels)?;
    let info = HogInfo::new([2, 2], [2, 2], [2, 2], [2, 2], 3)?;
    let middle =
        vision::descriptors(&image, &info, [1, 1])?.sub_tensor([1, 1, 0], [3])?.to_vec()?;
    assert_close(&middle, &[0.0, 0.995, 0.0], 1e-3);
    Ok(())
}

prop_compose! {
    fn any_info()(
        axes in [(1..5usize, 1..4usize, 1..4usize, 0..3usize), (1..5usize, 1..4usize, 1..4usize, 0..3usize)],
        bins in 1..11usize,
        norm in prop::sample::select(&NORMS[..]),
        (signed, gamma) in any::<(bool, bool)>(),
        sigma in 0.5..9f32,
        cap in 0.1..0.5f32,
    ) -> HogInfo {
        let cell = axes.map(|(cell, ..)| cell);
        let block = axes.map(|(cell, cells, ..)| cell * cells);
        let stride = axes.map(|(_, _, step, _)| step);
        let window = axes.map(|(cell, cells, step, steps)| cell * cells + step * steps);
        let info = HogInfo::new(cell, block, window, stride, bins).unwrap();
        let info = info.with_norm(norm).with_phase(if signed { Phase::Signed } else { Phase::Unsigned });
        info.with_gamma_correction(gamma).with_sigma(sigma).unwrap().with_l2_hys_threshold(cap).unwrap()
    }
}

/// The descriptors of `pixels`, as a view with bright surroundings in a padded tensor.
fn of_view<P: vision::Pixel>(
    image: &Image,
    bright: P,
    info: &HogInfo,
    stride: [usize; 2],
) -> Result<Vec<f32>> {
    let outer =
        TensorInfo::new(image.shape.map(|side| side + 3)).with_padding(Padding::new(1, 2, 0, 3));
    let mut tensor = Tensor::<P, 2>::new(outer)?;
    tensor.fill(bright)?;
    let mut view = tensor.sub_tensor_mut([2, 1], image.shape)?;
    view.copy_from_slice(bytemuck::cast_slice(&image.bytes))?;
    Ok(vision::descriptors(&view, info, stride)?.to_vec()?)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_geometry_on_a_view_matches_the_reference(
        info in any_info(),
        stride in [1..6usize, 1..6usize],
        spare in [0..4usize, 0..14usize],
        colour in any::<bool>(),
    ) {
        let shape = [0, 1].map(|axis| info.window_size()[axis] + spare[axis]);
        let image = Image::noisy(shape, if colour { 3 } else { 1 });
        let found =
            if colour { of_view(&image, [255u8; 3], &info, stride) } else { of_view(&image, 255u8, &info, stride) };
        assert_close(&found.unwrap(), &image.descriptors(&info, stride), 1e-3);
    }
}

#[test]
fn blocks_may_step_by_part_of_a_cell() -> Result {
    let info = HogInfo::new([10, 10], [10, 10], [20, 20], [5, 5], 9)?;
    let image = Image::noisy([20, 20], 1);
    let found = of_view(&image, 255u8, &info, [8, 8])?;
    assert_eq!(found.len(), 81);
    assert_close(&found, &image.descriptors(&info, [8, 8]), 1e-3);
    Ok(())
}
