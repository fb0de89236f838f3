//! The boxes that a detector finds.

/// A box in an image, in pixels, and how sure the model is of it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Detection {
    /// The leftmost column.
    pub x: usize,
    /// The top row.
    pub y: usize,
    /// The box's width in pixels.
    pub width: usize,
    /// The box's height in pixels.
    pub height: usize,
    /// The model's score: the window's descriptor times the weights, plus the bias. A box that
    /// merges several hits has the best of their scores.
    pub score: f32,
}

/// A detection before it is clipped. Padding or rounding may have carried it past the image, on any
/// side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Candidate {
    pub(super) x: i64,
    pub(super) y: i64,
    pub(super) width: i64,
    pub(super) height: i64,
    pub(super) score: f32,
}

impl Candidate {
    /// Clips the box to an image of this shape. Returns `None` if nothing is left.
    pub(super) fn cut_to(&self, [rows, columns]: [usize; 2]) -> Option<Detection> {
        let cut = |start: i64, length: i64, limit: usize| {
            let [start, end] = [start, start + length].map(|at| at.clamp(0, limit as i64) as usize);
            (start < end).then_some((start, end - start))
        };
        let (x, width) = cut(self.x, self.width, columns)?;
        let (y, height) = cut(self.y, self.height, rows)?;
        Some(Detection { x, y, width, height, score: self.score })
    }
}
