//! A video frame whose planes are parts, each with its own element.

#![forbid(unsafe_code)]

use cltensor::{Result, cl_object, compute};

cl_object! {
    /// A frame as cameras and decoders give it.
    pub struct Nv12(pub height: usize, pub width: usize, pub mut gain: f32) {
        parts: {
            /// The brightness of each pixel.
            luma: { element: u8, size: [height, width] },
            /// U and V, a pair for each 2×2 pixels.
            chroma: { element: [u8; 2], size: [height / 2, width / 2] },
        },
        require: height % 2 == 0 && width % 2 == 0,
    }
}

impl Nv12 {
    /// Multiplies the brightness by the gain, which is then 1.
    fn apply_gain(&mut self) -> Result<()> {
        let gain = self.gain();
        compute::update(&mut self.luma_mut(), (), |luma, _, ()| {
            (luma.cast::<f32>() * gain).cast()
        })?;
        self.set_gain(1.0);
        Ok(())
    }

    /// Y, U and V at one pixel.
    fn pixel(&self, y: usize, x: usize) -> Result<[u8; 3]> {
        let [u, v] = self.chroma().map_read::<[u8; 2]>()?[[y / 2, x / 2]];
        Ok([self.luma().map_read::<u8>()?[[y, x]], u, v])
    }
}

fn main() -> Result<()> {
    let mut frame = Nv12::new(4, 6, 1.5)?;
    let Nv12PartsMut { mut luma, mut chroma, .. } = frame.parts_mut();
    for row in luma.map_overwrite::<u8>()?.rows_mut() {
        row.copy_from_slice(&[16, 60, 104, 148, 192, 235]);
    }
    chroma.fill([90, 240])?;
    println!("{frame:?}");

    frame.apply_gain()?;
    println!("{:#3?}", frame.luma().map_read::<u8>()?);
    assert_eq!((frame.pixel(3, 1)?, frame.pixel(3, 5)?), ([90, 90, 240], [255, 90, 240]));

    println!("refused: {}", Nv12::new(5, 6, 1.0).unwrap_err());
    Ok(())
}
