//! An image pyramid: a repeated part, one level of which is read while the next is written.

#![forbid(unsafe_code)]

use cltensor::{Result, cl_object, compute};

cl_object! {
    /// An image and its halvings, `depth` in all. Level 0 is the largest.
    pub struct Pyramid(pub height: usize, pub width: usize, pub depth: usize) {
        parts: { levels[level < depth]: { element: f32, size: [height >> level, width >> level] } },
        require: depth > 0 && height.min(width) >> (depth - 1) > 0,
    }
}

impl Pyramid {
    /// Sets each pixel past level 0 to the mean of four in the level before.
    fn reduce(&mut self) -> Result<()> {
        let mut levels = self.parts_mut().levels.into_iter();
        let mut larger = levels.next().expect("the spec requires a level");
        for mut smaller in levels {
            compute::assign(&mut smaller, &larger, |[y, x], larger| {
                let pair = |y| larger.at([y, 2 * x]) + larger.at([y, 2 * x + 1]);
                (pair(2 * y) + pair(2 * y + 1)) / 4.0
            })?;
            larger = smaller;
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let mut pyramid = Pyramid::new(4, 8, 3)?;
    let ramp: Vec<f32> = (0..32u8).map(f32::from).collect();
    pyramid.levels_mut(0).unwrap().copy_from_slice(&ramp)?;
    pyramid.reduce()?;

    println!("{pyramid:?}");
    for (index, level) in pyramid.parts().levels.iter().enumerate() {
        println!("level {index}:\n{:#4?}", level.map_read::<f32>()?);
    }
    assert_eq!(pyramid.levels(2).unwrap().to_vec()?, [13.5, 17.5]);

    println!("refused: {}", Pyramid::new(4, 8, 4).unwrap_err());
    Ok(())
}
