//! From an NV12 frame to a smooth picture and its Harris corners, all on the device.

use cltensor::compute::{self, Border, Cast, Expr, Index, Max};
use cltensor::{Element, List, Result, Tensor};

use super::frame::Nv12;

pub type Picture = Tensor<[u8; 3], 2>;

/// Gives the blurred picture at `shape`, and lists its corners as `[y, x]`. It waits for nothing.
pub fn process(frame: &Nv12, shape: [usize; 2], corners: &mut List<[u32; 2]>) -> Result<Picture> {
    let picture = blur(&resize(&to_rgb(frame)?, shape)?)?;
    list_peaks(&harris(&picture)?, corners)?;
    Ok(picture)
}

/// A pixel's channels, as numbers to compute with.
fn widen<T: Cast + Element, U: Cast, const C: usize>(pixel: Expr<[T; C]>) -> [Expr<U>; C] {
    pixel.channels().map(|channel| channel.cast())
}

/// The sum of `term` at offsets around 0, weighted by `taps`. The loop unrolls on the host.
fn filter(taps: &[i32], term: impl Fn(i64) -> Expr<i32>) -> Expr<i32> {
    (-(taps.len() as i64 / 2)..).zip(taps).map(|(offset, &tap)| tap * term(offset)).sum()
}

fn to_rgb(frame: &Nv12) -> Result<Picture> {
    compute::tensor([frame.height(), frame.width()], frame, |index, frame| {
        let [luma, u, v] = frame.at(index);
        let grey = luma.saturating_sub(16).cast::<f32>() * 1.164;
        let [u, v] = [u, v].map(|each| each.cast::<f32>() - 128.0);
        [v * 1.596, u * -0.391 - v * 0.813, u * 2.018].map(|tint| (grey + tint + 0.5).cast()).into()
    })
}

fn resize(picture: &Picture, shape: [usize; 2]) -> Result<Picture> {
    let steps = [0, 1].map(|axis| picture.shape()[axis] as f32 / shape[axis] as f32);
    compute::tensor(shape, picture, |index, picture| {
        let [y, x] = [0, 1].map(|axis| (index[axis].cast::<f32>() + 0.5) * steps[axis] - 0.5);
        let at = |y, x| widen(picture.border(Border::Replicate).at([y, x]));
        [0, 1, 2].map(|c: usize| (mix(y, |y| mix(x, |x| at(y, x)[c])) + 0.5).cast()).into()
    })
}

/// The linear mix of the two samples around `position`.
fn mix(position: Expr<f32>, sample: impl Fn(Index) -> Expr<f32>) -> Expr<f32> {
    let first = position.floor().cast::<i32>();
    let [before, after] = [first, first + 1].map(|index| sample(index.cast()));
    before + (position - position.floor()) * (after - before)
}

fn blur(picture: &Picture) -> Result<Picture> {
    const GAUSSIAN: &[i32] = &[1, 4, 6, 4, 1];
    compute::tensor(picture.shape(), picture, |[y, x], picture| {
        let at = |dy, dx| widen(picture.border(Border::Reflect).at([y + dy, x + dx]));
        let sum = |c: usize| filter(GAUSSIAN, |dy| filter(GAUSSIAN, |dx| at(dy, dx)[c]));
        [0, 1, 2].map(|c| ((sum(c) + 128) >> 8).cast()).into()
    })
}

/// Harris's score, from Sobel gradients in 3×3 blocks.
fn harris(picture: &Picture) -> Result<Tensor<f32, 2>> {
    let grey: Tensor<u8, 2> = compute::tensor(picture.shape(), picture, |index, picture| {
        let [r, g, b]: [Expr<f32>; 3] = widen(picture.at(index));
        (r * 0.299 + g * 0.587 + b * 0.114 + 0.5).cast()
    })?;
    let slopes: Tensor<[i16; 2], 2> = compute::tensor(grey.shape(), &grey, |[y, x], grey| {
        let at = |dy, dx| grey.border(Border::Reflect).at([y + dy, x + dx]).cast();
        let sobel = |down, across| filter(down, |dy| filter(across, |dx| at(dy, dx))).cast();
        [sobel(&[-1, 0, 1], &[1, 2, 1]), sobel(&[1, 2, 1], &[-1, 0, 1])].into()
    })?;
    compute::tensor(grey.shape(), &slopes, |[y, x], slopes| {
        let at = |dy, dx| widen(slopes.border(Border::Reflect).at([y + dy, x + dx]));
        let [yy, xy, xx] = [[0, 0], [0, 1], [1, 1]].map(|[a, b]: [usize; 2]| {
            filter(&[1; 3], |dy| filter(&[1; 3], |dx| at(dy, dx)[a] * at(dy, dx)[b])).cast::<f32>()
        });
        xx * yy - xy * xy - (xx + yy) * (xx + yy) * 0.04
    })
}

/// Lists the inner pixels that score over a hundredth of the best, and no less than any neighbour.
fn list_peaks(scores: &Tensor<f32, 2>, peaks: &mut List<[u32; 2]>) -> Result<()> {
    let mut best = Tensor::new_on(scores.scheduler(), [1])?;
    compute::reduce(&mut best, Max, scores.shape(), scores, |_, index, scores| scores.at(index))?;
    peaks.clear()?;
    let inner = scores.shape().map(|extent| extent.saturating_sub(2));
    compute::append(peaks, inner, (scores, &best), |[top, left], (scores, best)| {
        let around = (0..9).map(|k| scores.at([top + k / 3, left + k % 3]));
        let (score, least) = (scores.at([top + 1, left + 1]), best.at([0.into()]).max(0.0) * 0.01);
        let is_peak = score.gt(least) & score.ge(around.fold(score, Expr::max));
        (is_peak, [top, left].map(|index| (index + 1).cast()).into())
    })
}
