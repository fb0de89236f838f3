//! Many views of one tensor, and many hits in one image.

use std::time::Duration;

use anyhow::{Result, ensure};
use cltensor::{QSymm8, QuantizationInfo, Tensor, TensorInfo};

use crate::case::{Case, timed};

pub const CASES: &[Case] = &[
    Case { name: "rows split off, a scale for each row", count: 5000, run: |n| rows(0, [n, 16]) },
    Case { name: "rows split off, a scale for each column", count: 500, run: |n| rows(1, [n, n]) },
    #[cfg(feature = "vision")]
    Case { name: "every window a hit, one group", count: 5000, run: |n| hits(n, 16) },
    #[cfg(feature = "vision")]
    Case { name: "every window a hit, many groups", count: 5000, run: |n| hits(n, 2) },
];

/// Splits a tensor that is quantized along `axis` into its rows.
fn rows(axis: usize, shape: [usize; 2]) -> Result<Duration> {
    let scales: Vec<_> = (1..=shape[axis]).map(|scale| scale as f32).collect();
    let per_channel = QuantizationInfo::per_channel(axis, scales, vec![0; shape[axis]]);
    let mut tensor =
        Tensor::<QSymm8, 2>::new(TensorInfo::new(shape).with_quantization(per_channel))?;
    tensor.scheduler().finish()?;
    timed(|| {
        let mut rest = tensor.view_mut();
        for index in 0..shape[0] {
            let (row, below) = rest.into_split_at(0, 1)?;
            let first = row.info().quantization_info().map(|values| values.scales()[0]);
            ensure!(first == Some([index + 1, 1][axis] as f32), "a row has the wrong scale");
            rest = below;
        }
        Ok(())
    })
}

/// Searches a tall image that has about `count` square windows at each of two close scales.
#[cfg(feature = "vision")]
fn hits(count: usize, window: usize) -> Result<Duration> {
    use cltensor::vision::{DetectOptions, Detector};
    use cltensor::{Hog, HogInfo};

    const STRIDE: usize = 2;
    const ACROSS: usize = 4;
    let side = [window; 2];
    let model = Hog::new(HogInfo::new(side, side, side, side, 1)?.with_max_levels(2)?)?;
    let options = DetectOptions::default().with_stride([STRIDE; 2])?.with_group_threshold(1);
    let mut detector = Detector::new(&model, options.with_scale(1.000_001)?)?;
    let image = Tensor::<u8, 2>::new([count / ACROSS, ACROSS].map(|n| (n - 1) * STRIDE + window))?;
    let expected = if window > STRIDE { 1 } else { count };
    detector.detect(&image)?;
    timed(|| {
        let found = detector.detect(&image)?.len();
        ensure!(found == expected, "there are {found} groups, not {expected}");
        Ok(())
    })
}
