//! Shi and Tomasi's corners.

use cltensor::compute::{self, Border, Expr, Index, Input, parallel};
use cltensor::{Result, Tensor};

use super::filters::{Grey, filter, gradients, least_eigenvalue};

const SOBEL: &[i32] = &[1, 2, 1];
/// The share of the picture's best score that a corner must exceed.
const QUALITY: f32 = 0.01;

/// Up to `count` corners as `[y, x]`, best first. Spare slots hold NaN. It waits for nothing.
pub fn best_corners(grey: &Grey, count: usize) -> Result<Tensor<[f32; 2], 1>> {
    let scores = scores(grey)?;
    // A cell of 2×2 inner pixels holds at most one peak, so the sort needs only one key for each.
    let [rows, columns] = grey.shape().map(|extent| extent.saturating_sub(1) / 2);
    let cells = compute::tensor([rows, columns], &scores, |[row, column], scores| {
        let score = |k: i64| peak_score(scores, [2 * row + 1 + k / 2, 2 * column + 1 + k % 2]);
        score(0).max(score(1)).max(score(2)).max(score(3))
    })?;
    let cells = cells.reshape([rows * columns])?;
    let mut order = Tensor::new_on(grey.scheduler(), [count.min(rows * columns)])?;
    compute::sort(&mut order, rows * columns, &cells, |cell, cells| -cells.at(cell))?;

    compute::tensor(order.shape(), (&order, &scores), |rank, (order, scores)| {
        let cell: Index = order.at(rank).cast();
        let [top, left] = [cell / columns, cell % columns].map(|index| 2 * index + 1);
        let score = |[dy, dx]: [Index; 2]| peak_score(scores, [top + dy, left + dx]);
        let [dy, dx] = parallel::arg_max([2, 2], score);
        let least = parallel::max(scores.shape(), |pixel| scores.at(pixel)).max(0.0) * QUALITY;
        let corner = Expr::from([top + dy, left + dx].map(Index::cast::<f32>));
        score([dy, dx]).gt(least).select(corner, [f32::NAN; 2])
    })
}

/// The least eigenvalue of the structure tensor of the 3×3 block around each pixel.
fn scores(grey: &Grey) -> Result<Tensor<f32, 2>> {
    compute::tensor(grey.shape(), &gradients(grey, SOBEL)?, |[y, x], gradients| {
        let at = |dy, dx| gradients.border(Border::Reflect).at([y + dy, x + dx]).channels();
        least_eigenvalue([[0, 0], [0, 1], [1, 1]].map(|[a, b]: [usize; 2]| {
            let product = |dy, dx| at(dy, dx)[a].cast::<i32>() * at(dy, dx)[b].cast::<i32>();
            filter(&[1; 3], |dy| filter(&[1; 3], |dx| product(dy, dx))).cast()
        }))
    })
}

/// A pixel's score if it has eight neighbours and beats them, or else 0. The first of equals wins.
fn peak_score(scores: Input<f32, 2>, [y, x]: [Index; 2]) -> Expr<f32> {
    let scores = scores.border(Border::Constant(f32::INFINITY));
    let at = |k: i64| scores.at([y + (k / 3 - 1), x + (k % 3 - 1)]);
    let [before, after] = [0, 5].map(|k| at(k).max(at(k + 1)).max(at(k + 2)).max(at(k + 3)));
    (at(4).gt(before) & at(4).ge(after)).select(at(4), 0.0)
}
