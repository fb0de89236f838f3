//! What stands in for a camera: a picture, turned into a frame.

use cltensor::compute::{self, Expr, Index};
use cltensor::{Result, Tensor};
use image::{Rgb, RgbImage};

use crate::frame::Nv12;

/// An odd last row or column is left out.
pub fn frame_of(picture: &RgbImage) -> Result<Nv12> {
    let [height, width] = [picture.height(), picture.width()].map(|extent| extent as usize);
    let rgb = Tensor::<[u8; 3], 2>::from_slice([height, width], picture.as_chunks().0)?;
    let mut frame = Nv12::new(height & !1, width & !1)?;
    compute::assign(&mut frame.luma_mut(), &rgb, |index, rgb| {
        (weigh(rgb.at(index), [0.257, 0.504, 0.098]) + 16.5).cast()
    })?;
    compute::assign(&mut frame.chroma_mut(), &rgb, |[y, x], rgb| {
        let pixel = |k: i64| -> [Index; 2] { [2 * y + k / 2, 2 * x + k % 2] };
        let mean =
            |weights| (0..4).map(|k| weigh(rgb.at(pixel(k)), weights)).sum::<Expr<f32>>() / 4.0;
        [[-0.148, -0.291, 0.439], [0.439, -0.368, -0.071]]
            .map(|weights| (mean(weights) + 128.5).cast())
            .into()
    })?;
    Ok(frame)
}

fn weigh(pixel: Expr<[u8; 3]>, weights: [f32; 3]) -> Expr<f32> {
    pixel
        .channels()
        .into_iter()
        .zip(weights)
        .map(|(value, weight)| weight * value.cast::<f32>())
        .sum()
}

/// A 1080p picture of `RECTANGLES` rectangles.
pub fn test_card() -> RgbImage {
    RgbImage::from_fn(1920, 1080, |x, y| {
        let is_inside = (120..360).contains(&(x % 480)) && (150..390).contains(&(y % 540));
        Rgb(if is_inside { [230, 200, 60] } else { [20, 30, 90] })
    })
}

pub const RECTANGLES: usize = 8;
