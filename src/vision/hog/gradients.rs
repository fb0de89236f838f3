//! The magnitude and the direction of each pixel's gradient, as OpenCV's HOG finds them.

use std::f32::consts::FRAC_1_PI;

use crate::compute::{self, Expr};
use crate::error::Result;
use crate::kinds::{HogInfo, Phase, Tensor};

/// The coefficients of t, t³, t⁵ and t⁷ in OpenCV's `fastAtan2`, which is off by up to 0.01 degrees.
/// The exact angle can move a descriptor by 0.0016.
const ARCTANGENT: [f32; 4] = [0.999_787_84, -0.325_808_4, 0.155_578_65, -0.044_326_56];

/// Gives plane 0 of `gradients` the magnitudes, and plane 1 the directions, from 0 up to the number
/// of bins. Both tensors are `[plane][phase][row][column]`. Only the first `rows` and `columns` of
/// `pixels` are in use, and those include its border of one pixel.
pub(super) fn find_gradients(
    pixels: &Tensor<f32, 4>,
    [rows, columns]: [usize; 2],
    info: &HogInfo,
    gradients: &mut Tensor<f32, 4>,
) -> Result<()> {
    let ([channels, phases, ..], bins) = (pixels.shape(), info.num_bins() as f32);
    let bins_per_half_turn = if info.phase() == Phase::Signed { bins / 2.0 } else { bins };
    let mut in_use = gradients.sub_tensor_mut([0; 4], [2, phases, rows - 2, columns])?;
    let (mut magnitudes, mut directions) = in_use.split_at_mut(0, 1)?;
    compute::assign((&mut magnitudes, &mut directions), pixels, |[_, phase, y, x], pixels| {
        let of_channel = |channel: usize| {
            // The border shifts `pixels` by one, so the pixel itself is at an offset of (1, 1).
            let at = |dy: i64, dx: i64| {
                pixels.at([
                    channel.into(),
                    (phase + dx) % phases,
                    y + dy,
                    x + (phase + dx) / phases,
                ])
            };
            let (dx, dy) = (at(1, 2) - at(1, 0), at(2, 1) - at(0, 1));
            [dx, dy, dx * dx + dy * dy]
        };
        // As in OpenCV, blue wins a tie, then green.
        let [dx, dy, strength] = (1..channels).map(of_channel).fold(of_channel(0), |best, next| {
            let wins = next[2].ge(best[2]);
            [0, 1, 2].map(|part| wins.select(next[part], best[part]))
        });
        let direction = half_turns(dx, dy) * bins_per_half_turn - 0.5;
        let direction: Expr<f32> = direction.lt(0.0).select(direction + bins, direction);
        let direction: Expr<f32> = direction.ge(bins).select(direction - bins, direction);
        // A lone bin has no next one to share with.
        (strength.sqrt(), direction * f32::from(bins > 1.0))
    })
}

/// The direction of a vector in units of π, from 0 to 2.
fn half_turns(dx: Expr<f32>, dy: Expr<f32>) -> Expr<f32> {
    let (across, down) = (dx.abs(), dy.abs());
    let is_steep = across.lt(down);
    let t = is_steep.select::<f32>(across, down)
        / (is_steep.select::<f32>(down, across) + f32::MIN_POSITIVE);
    let ([c1, c3, c5, c7], square) = (ARCTANGENT, t * t);
    let angle = FRAC_1_PI * t * (c1 + square * (c3 + square * (c5 + square * c7)));
    let angle: Expr<f32> = is_steep.select(0.5 - angle, angle);
    let angle: Expr<f32> = dx.lt(0.0).select(1.0 - angle, angle);
    dy.lt(0.0).select(2.0 - angle, angle)
}
