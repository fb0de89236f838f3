//! Pyramidal Lucas-Kanade optical flow, with OpenCV's default parameters.

use cltensor::compute::{self, Border, Expr, Index, Input, constant, fold_while, parallel};
use cltensor::{Element, Result, Tensor};

use super::filters::{Grey, gradients, halve, least_eigenvalue};

const WINDOW: usize = 21;
const RADIUS: f32 = (WINDOW / 2) as f32;
const COARSEST_LEVEL: i32 = 3;
const MAX_STEPS: usize = 30;
/// A step of fewer pixels than this ends the search in a level.
const TOLERANCE: f32 = 0.01;
/// A window whose structure tensor has a lesser eigenvalue is too flat to follow.
const MIN_EIGENVALUE: f32 = 0.1024 * (WINDOW * WINDOW) as f32;
const SCHARR: &[i32] = &[3, 10, 3];
const SCHARR_GAIN: f32 = 32.0;

/// A point in each of two frames, as `[y, x]`.
#[derive(Clone, Copy, Default, Element)]
#[repr(C)]
pub struct Track {
    pub from: [f32; 2],
    pub to: [f32; 2],
    last_step: [f32; 2],
    /// 1 if the point has left the frame or has too little texture, and else 0.
    is_lost: u32,
}

/// Follows points from one frame to the next, and leaves out those that are NaN, that leave the
/// frame or that have too little texture. It waits once.
pub fn follow(points: &Tensor<[f32; 2], 1>, frames: [&Grey; 2]) -> Result<Vec<Track>> {
    let mut tracks = compute::tensor(points.shape(), points, |i, points| {
        constant(Track::default()).with(|t| &t.from, points.at(i)).with(|t| &t.to, points.at(i))
    })?;
    refine(&mut tracks, frames, 0)?;
    Ok(tracks.to_vec()?.into_iter().filter(|track| track.is_lost == 0).collect())
}

/// Moves the tracks' ends to their best match in the coarser levels, and then in this one.
fn refine(tracks: &mut Tensor<Track, 1>, [first, second]: [&Grey; 2], level: i32) -> Result<()> {
    if level < COARSEST_LEVEL && first.shape().iter().all(|extent| extent.div_ceil(2) > WINDOW) {
        refine(tracks, [&halve(first)?, &halve(second)?], level + 1)?;
    }
    let scale = 0.5f32.powi(level);
    let templates = templates(tracks, first, scale)?;
    compute::update(tracks, (&templates, second), |track, [i], (templates, frame)| {
        let step = gauss_newton(|[y, x]| templates.at([i, y, x]).channels(), frame, scale);
        let track = track.with(|t| &t.last_step, [f32::INFINITY; 2]);
        fold_while(0, MAX_STEPS, track, |track, _| step(track))
    })
}

/// The position of a pixel of the window around `centre`.
fn in_window(centre: Expr<[f32; 2]>, pixel: [Index; 2]) -> [Expr<f32>; 2] {
    (centre - [RADIUS; 2] + pixel.map(Index::cast::<f32>)).channels()
}

/// The window around each track's start: its derivatives along y and x, and its brightness.
fn templates(tracks: &Tensor<Track, 1>, frame: &Grey, scale: f32) -> Result<Tensor<[f32; 3], 3>> {
    let (shape, gradients) = ([tracks.shape()[0], WINDOW, WINDOW], gradients(frame, SCHARR)?);
    compute::tensor(shape, (tracks, frame, &gradients), |[i, y, x], (tracks, frame, gradients)| {
        let position = in_window(tracks.at([i]).field(|t| &t.from) * [scale; 2], [y, x]);
        let [dy, dx] = gradients.border(Border::Constant([0; 2])).linear(position).channels();
        [dy / SCHARR_GAIN, dx / SCHARR_GAIN, frame.border(Border::Reflect).linear(position)].into()
    })
}

/// Makes the step of the search for `template` in `frame`, which gives whether the track is still
/// moving, and the track. One that cannot be followed stays where it is.
fn gauss_newton(
    template: impl Fn([Index; 2]) -> [Expr<f32>; 3],
    frame: Input<u8, 2>,
    scale: f32,
) -> impl Fn(Expr<Track>) -> (Expr<bool>, Expr<Track>) {
    let sum = |a: usize, b: usize| parallel::sum([WINDOW; 2], |i| template(i)[a] * template(i)[b]);
    let [yy, xy, xx] = [sum(0, 0), sum(0, 1), sum(1, 1)];
    let has_texture = least_eigenvalue([yy, xy, xx]).ge(MIN_EIGENVALUE);
    let reaches = |at: Expr<f32>, end: usize| at.ge(-RADIUS - 1.0) & at.lt(end as f32 + RADIUS);
    let can_follow = move |centre: Expr<[f32; 2]>| {
        let ([y, x], [height, width]) = (centre.channels(), frame.shape());
        has_texture & reaches(y, height) & reaches(x, width)
    };
    move |track| {
        let centre = track.field(|t| &t.to) * [scale; 2];
        let is_moving = can_follow(centre);
        let error = |i| template(i)[2] - frame.border(Border::Reflect).linear(in_window(centre, i));
        let [by, bx] = [0, 1].map(|a| parallel::sum([WINDOW; 2], |i| error(i) * template(i)[a]));
        let step = [xx * by - xy * bx, yy * bx - xy * by].map(|each| each / (yy * xx - xy * xy));
        // A step that undoes the last one has the match halfway between them.
        let [net_y, net_x] = (track.field(|t| &t.last_step) + step).channels();
        let is_short = (step[0].powi(2) + step[1].powi(2)).le(TOLERANCE * TOLERANCE);
        let is_undoing = !is_short & net_y.abs().max(net_x.abs()).lt(TOLERANCE);
        let next = is_moving.select(centre + step.map(|s| is_undoing.select(s * 0.5, s)), centre);
        let goes_on = is_moving & !is_short & !is_undoing;
        let moved = track.with(|t| &t.to, next * [scale.recip(); 2]).with(|t| &t.last_step, step);
        (goes_on, moved.with(|t| &t.is_lost, (!can_follow(next)).cast::<u32>()))
    }
}
