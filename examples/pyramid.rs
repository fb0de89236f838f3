//! An image pyramid in one buffer: each level is a window, stacked below the one before.
//!
//! ```text
//! 0 0 0 0
//! 0 0 0 0
//! 0 0 0 0
//! 0 0 0 0
//! 1 1 . .
//! 1 1 . .
//! 2 . . .
//! ```

#![forbid(unsafe_code)]

use cltensor::{Result, cl_object};

cl_object! {
    /// An image and its halvings, `levels` in all.
    pub struct Pyramid(pub height: usize, pub width: usize, pub levels: u32) {
        element: f32,
        size: [(0..levels).fold(0usize, |rows, level| rows + (height >> level)), width],
        require: levels > 0 && height.min(width) >> (levels - 1) > 0,
    }

    /// One image of a pyramid. Level 0 is the largest.
    pub struct Level(pub index: u32) {
        element: f32,
        size: [parent.height() >> index, parent.width() >> index],
        parent: Pyramid,
        origin: [(0..index).map(|level| parent.height() >> level).sum::<usize>(), 0],
        require: index < parent.levels(),
    }
}

impl Pyramid {
    /// Sets each pixel of a level to the mean of four in the level before.
    fn reduce(&mut self, index: u32) -> Result<()> {
        let level = Level::new(self, index)?;
        let (top, shape) = (level.origin()[0], level.shape());
        let larger_top = Level::new(self, index - 1)?.origin()[0];

        // A split is how one part of a buffer is read while another is written.
        let (above, below) = self.view_mut().into_split_at(0, top)?;
        let larger = above.sub_tensor([larger_top, 0], shape.map(|extent| 2 * extent))?;
        let mut smaller = below.into_sub_tensor([0, 0], shape)?;

        let (source, mut target) = (larger.map_read::<f32>()?, smaller.map_overwrite::<f32>()?);
        for (y, row) in target.rows_mut().enumerate() {
            for (x, pixel) in row.iter_mut().enumerate() {
                let pair = |y| source[[y, 2 * x]] + source[[y, 2 * x + 1]];
                *pixel = (pair(2 * y) + pair(2 * y + 1)) / 4.0;
            }
        }
        target.unmap()
    }
}

fn main() -> Result<()> {
    let mut pyramid = Pyramid::new(4, 8, 3)?;
    let ramp: Vec<f32> = (0..32u8).map(f32::from).collect();
    LevelMut::new(&mut pyramid, 0)?.copy_from_slice(&ramp)?;
    for index in 1..pyramid.levels() {
        pyramid.reduce(index)?;
    }

    println!("{pyramid:?}");
    for index in 0..pyramid.levels() {
        println!("level {index}:\n{:#4?}", Level::new(&pyramid, index)?.map_read::<f32>()?);
    }
    assert_eq!(Level::new(&pyramid, 2)?.to_vec()?, [13.5, 17.5]);

    println!("refused: {}", Level::new(&pyramid, 3).unwrap_err());
    Ok(())
}
