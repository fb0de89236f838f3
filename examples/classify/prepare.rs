//! From a photograph to the network's input, in one kernel.

use cltensor::compute::{self, Border, Cast, Expr, Index};
use cltensor::{Result, Tensor};

const SIZE: usize = 224;

/// Of ImageNet's red, green and blue, from 0 to 1.
const MEAN: [f32; 3] = [0.485, 0.456, 0.406];
const DEVIATION: [f32; 3] = [0.229, 0.224, 0.225];

/// The centre square, resized bilinearly and normalised.
pub fn prepare<T: Cast>(photo: &Tensor<[u8; 3], 2>) -> Result<Tensor<T, 3>> {
    let [height, width] = photo.shape();
    let side = height.min(width);
    let square = photo.sub_tensor([(height - side) / 2, (width - side) / 2], [side, side])?;

    // The pixel before a position in the square, and how far past that pixel's centre it is.
    let locate = |index: Index| {
        let position = (index.cast::<f32>() + 0.5) * (side as f32 / SIZE as f32) - 0.5;
        (position.floor().cast::<i32>().cast::<i64>(), position - position.floor())
    };
    compute::tensor([3, SIZE, SIZE], &square, |[c, y, x], square| {
        let ((top, down), (left, across)) = (locate(y), locate(x));
        let at = |y, x| square.border(Border::Replicate).at([y, x]).channel(c).cast::<f32>();
        let row = |y| mix(at(y, left), at(y, left + 1), across);
        let value = mix(row(top), row(top + 1), down) / 255.0;
        ((value - Expr::from(MEAN).channel(c)) / Expr::from(DEVIATION).channel(c)).cast()
    })
}

fn mix(from: Expr<f32>, to: Expr<f32>, share: Expr<f32>) -> Expr<f32> {
    from + (to - from) * share
}
