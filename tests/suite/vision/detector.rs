use cltensor::vision::{DetectOptions, Detection, Detector};
use cltensor::{ClObject, Hog, HogInfo, Tensor};

use super::reference::{Image, origins};
use super::{Result, assert_close, noise, usual_info};
use crate::support::{assert_refused, other_context};

fn noisy_model(info: HogInfo) -> Result<Hog> {
    let mut hog = Hog::new(info)?;
    let weights = noise(info.descriptor_size()).map(|bits| bits as f32 / u32::MAX as f32 - 0.5);
    hog.copy_from_slice(&weights.collect::<Vec<_>>())?;
    Ok(hog)
}

fn every_window() -> DetectOptions {
    DetectOptions::default().with_threshold(f32::NEG_INFINITY).unwrap().with_group_threshold(0)
}

fn place(found: &Detection) -> [usize; 4] {
    [found.width, found.height, found.y, found.x]
}

/// Each window's [`place`] and score.
fn expected_hits(
    image: &Image,
    model: &Hog,
    options: DetectOptions,
) -> Result<Vec<([usize; 4], f32)>> {
    let (info, weights, mut hits) = (model.info(), model.to_vec()?, Vec::new());
    let window = info.window_size();
    for scale in (0..).map(|level| options.scale().powi(level)) {
        let shape = image.shape.map(|side| (side as f64 / scale).round_ties_even() as usize);
        if shape[0] < window[0] || shape[1] < window[1] {
            break;
        }
        let level = image.resized(shape);
        for origin in origins(shape, window, options.stride()) {
            let terms = level.descriptor(info, origin).into_iter().chain([1.0]).zip(&weights);
            let [[y, x], [height, width]] = [origin, window]
                .map(|sizes| sizes.map(|size| (size as f64 * scale).round_ties_even() as usize));
            let place = [width.min(image.shape[1] - x), height.min(image.shape[0] - y), y, x];
            hits.push((place, terms.map(|(value, weight)| value * weight).sum()));
        }
    }
    hits.sort_by_key(|&(place, _)| place);
    Ok(hits)
}

#[test]
fn every_window_of_every_scale_matches_the_reference() -> Result {
    let model = noisy_model(HogInfo::new([2, 3], [4, 6], [8, 12], [2, 6], 5)?)?;
    let mut detector = Detector::new(&model, every_window().with_scale(1.3)?.with_stride([3, 4])?)?;
    // One detector takes frames of other sizes and pixel types in turn.
    for (shape, channels) in [([19, 37], 1), ([19, 37], 3), ([14, 21], 3), ([19, 37], 1)] {
        let image = Image::noisy(shape, channels);
        let mut found = match channels {
            1 => detector.detect(&Tensor::<u8, 2>::from_slice(shape, &image.bytes)?)?,
            _ => detector
                .detect(&Tensor::<[u8; 3], 2>::from_slice(shape, image.bytes.as_chunks().0)?)?,
        };
        assert!(found.is_sorted_by(|a, b| a.score >= b.score));
        found.sort_by_key(place);
        let (places, scores): (Vec<_>, Vec<_>) =
            expected_hits(&image, &model, detector.options())?.into_iter().unzip();
        assert_eq!(found.iter().map(place).collect::<Vec<_>>(), places);
        assert_close(&found.iter().map(|found| found.score).collect::<Vec<_>>(), &scores, 1e-3);
    }
    Ok(())
}

#[test]
fn no_hit_is_dropped_and_a_score_equal_to_the_threshold_is_one() -> Result {
    let mut model = Hog::new(HogInfo::new([1, 1], [1, 1], [1, 1], [1, 1], 1)?)?;
    model.fill(0.5)?;
    let options = every_window().with_scale(1.0)?.with_stride([1, 1])?;
    let flat = Tensor::<u8, 2>::new([33, 128])?;

    let found = Detector::new(&model, options.with_threshold(0.5)?)?.detect(&flat)?;
    assert!(found.iter().all(|found| found.score == 0.5));
    assert_eq!(
        found.iter().map(|found| [found.y, found.x]).collect::<Vec<_>>(),
        origins([33, 128], [1, 1], [1, 1])
    );
    let above = options.with_threshold(0.5f32.next_up())?;
    assert_eq!(Detector::new(&model, above)?.detect(&flat.sub_tensor([0, 0], [2, 2])?)?, []);
    Ok(())
}

#[test]
fn a_lone_hit_needs_a_group_threshold_of_0() -> Result {
    let (model, image) = (Hog::new(usual_info([16, 16]))?, Tensor::<u8, 2>::new([16, 16])?);
    let boxes = |group| -> Result<usize> {
        Ok(Detector::new(&model, DetectOptions::default().with_group_threshold(group))?
            .detect(&image)?
            .len())
    };
    assert_eq!([boxes(0)?, boxes(1)?], [1, 0]);
    Ok(())
}

#[test]
fn there_are_at_most_64_scales() -> Result {
    let model = Hog::new(HogInfo::new([2, 2], [2, 2], [2, 2], [2, 2], 1)?)?;
    let mut detector = Detector::new(&model, every_window().with_scale(1.0001)?)?;
    assert_eq!(detector.detect(&Tensor::<u8, 2>::new([2, 2])?)?.len(), 64);
    Ok(())
}

#[test]
fn a_model_limits_the_scales() -> Result {
    let image = Tensor::<u8, 2>::new([32, 32])?;
    let image: &dyn ClObject<2, Element = u8> = &image;
    for (levels, boxes) in [(1, 9), (2, 10), (usize::MAX, 10)] {
        let model = Hog::new(usual_info([16, 16]).with_max_levels(levels)?)?;
        assert_eq!(
            Detector::new(&model, every_window().with_scale(2.0)?)?.detect(image)?.len(),
            boxes
        );
    }
    assert_refused(usual_info([16, 16]).with_max_levels(0), &["at least one level"]);
    Ok(())
}

#[test]
fn padding_adds_windows_that_are_cut_to_the_image() -> Result {
    let model = Hog::new(usual_info([16, 16]))?;
    let places = |shape, padding| -> Result<Vec<_>> {
        let mut detector =
            Detector::new(&model, every_window().with_scale(1.0)?.with_padding(padding))?;
        Ok(detector.detect(&Tensor::<u8, 2>::new(shape)?)?.iter().map(place).collect())
    };
    let nine = places([16, 16], [8, 8])?;
    assert_eq!(
        (nine.len(), nine[0], nine[3], nine[8]),
        (9, [8, 8, 0, 0], [8, 8, 8, 8], [16, 16, 0, 0])
    );
    // It is rounded up to the strides, and a window that shows nothing of the image is dropped.
    assert_eq!(places([16, 16], [1, 5])?, nine);
    assert_eq!(places([16, 16], [24, 16])?, nine);
    assert_eq!(places([1, 16], [8, 0])?, [[16, 1, 0, 0]]);
    assert!(places([0, 16], [8, 8])?.is_empty());
    let refusal = places([16, 16], [usize::MAX, 0]).unwrap_err().to_string();
    assert!(
        refusal.contains("with its padding") && refusal.contains("past the limit"),
        "{refusal}"
    );
    Ok(())
}

#[test]
fn padding_mirrors_the_image() -> Result {
    let model = noisy_model(HogInfo::new([2, 3], [4, 6], [8, 12], [2, 6], 5)?)?;
    let options = every_window().with_scale(1.0)?.with_stride([2, 3])?.with_padding([6, 9]);
    let image = Image::noisy([4, 13], 1);
    let found = Detector::new(&model, options)?
        .detect(&Tensor::<u8, 2>::from_slice(image.shape, &image.bytes)?)?;

    // One more pixel all round, for the gradients at the border.
    let (mirrored, weights) = (image.mirrored([7, 10]), model.to_vec()?);
    let score = |[y, x]: [usize; 2]| -> f32 {
        let values = mirrored.descriptor(model.info(), [y + 1, x + 1]).into_iter().chain([1.0]);
        values.zip(&weights).map(|(value, weight)| value * weight).sum()
    };
    let mut expected: Vec<_> = origins([16, 31], [8, 12], [2, 3]).into_iter().map(score).collect();
    expected.sort_by(|a, b| b.total_cmp(a));
    assert_close(&found.iter().map(|found| found.score).collect::<Vec<_>>(), &expected, 1e-3);
    Ok(())
}

#[test]
fn a_search_too_large_to_run_is_refused() -> Result {
    let dot = HogInfo::new([1, 1], [1, 1], [1, 1], [1, 1], 1)?;
    let options = every_window().with_scale(1.000_000_1)?;
    let search = |info, options, shape| {
        Detector::new(&Hog::new(info)?, options)?.detect(&Tensor::<u8, 2>::new(shape)?)
    };
    assert_refused(search(dot, options, [1 << 23, 1]), &["rows", "past the limit of 134217728"]);
    assert_refused(
        search(dot.with_max_levels(usize::MAX)?, options, [1, 1]),
        &["scales", "limit of 65536"],
    );
    let sparse = options.with_scale(1.0)?.with_stride([1 << 20; 2])?.with_padding([1 << 21; 2]);
    let wide = HogInfo::new([1, 1], [1, 1], [2, 2], [1, 1], 1)?;
    assert_refused(search(wide, sparse, [1, 1]), &["past the device's limit"]);
    Ok(())
}

#[test]
fn an_image_smaller_than_the_window_gives_no_boxes() -> Result {
    let mut detector = Detector::new(&Hog::new(usual_info([128, 64]))?, every_window())?;
    for shape in [[127, 64], [128, 63], [0, 500], [1, 1]] {
        assert_eq!(detector.detect(&Tensor::<u8, 2>::new(shape)?)?, []);
    }
    Ok(())
}

#[test]
fn meaningless_options_are_refused() {
    let options = DetectOptions::default();
    for scale in [0.99, -2.0, f64::INFINITY, f64::NAN] {
        let message = options.with_scale(scale).unwrap_err().to_string();
        assert_eq!(message, format!("the scale is {scale:?}, but must be finite and at least 1"));
    }
    assert!(options.with_threshold(f32::NAN).is_err());
    assert!(options.with_stride([0, 8]).is_err());
}

#[test]
fn an_image_on_another_context_is_refused() -> Result {
    let mut detector = Detector::new(&Hog::new(usual_info([16, 16]))?, every_window())?;
    let error = detector.detect(&Tensor::<u8, 2>::new_on(&other_context(), [16, 16])?).unwrap_err();
    assert!(
        error.to_string().starts_with("the image belongs to another OpenCL context"),
        "{error}"
    );
    assert_eq!(detector.detect(&Tensor::<u8, 2>::new([16, 16])?)?.len(), 1);
    Ok(())
}

#[test]
fn a_large_strip_is_searched_to_its_end() -> Result {
    let mut model = Hog::new(HogInfo::new([1, 1], [1, 1], [1, 1], [1, 1], 1)?)?;
    model.copy_from_slice(&[1.0, -0.5])?;
    let options = every_window().with_threshold(0.0)?.with_scale(1.0)?.with_stride([1, 1])?;
    let mut detector = Detector::new(&model, options)?;
    for [height, width] in [[600_000, 1], [1, 600_000]] {
        let mut image = Tensor::<u8, 2>::new([height, width])?;
        image.view_mut().reshape([600_000])?.map::<u8>()?[599_990] = 255;
        let found: Vec<_> = detector.detect(&image)?.iter().map(|each| each.y + each.x).collect();
        assert_eq!(found, [599_989, 599_991]);
    }
    let error = detector.detect(&Tensor::<u8, 2>::new([1, (1 << 23) + 1])?).unwrap_err();
    assert_eq!(error.to_string(), "the image's longer side is 8388609, past the limit of 8388608");
    Ok(())
}
