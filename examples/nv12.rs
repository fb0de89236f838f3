//! An NV12 video frame, whose two planes are children of one buffer of bytes.

#![forbid(unsafe_code)]

use cltensor::{Result, cl_object};

cl_object! {
    /// A frame as decoders lay it out: the luma rows, then half as many rows of chroma.
    pub struct Nv12(pub height: usize, pub width: usize) {
        element: u8,
        size: [height + height / 2, width],
        require: height % 2 == 0 && width % 2 == 0,
    }

    /// The brightness of each pixel.
    pub struct Luma() {
        element: u8,
        size: [parent.height(), parent.width()],
        parent: Nv12,
        origin: [0, 0],
    }

    /// U and V in turn, a pair for each 2×2 pixels.
    pub struct Chroma() {
        element: u8,
        size: [parent.height() / 2, parent.width()],
        parent: Nv12,
        origin: [parent.height(), 0],
    }
}

impl Nv12 {
    /// Y, U and V at one pixel.
    fn pixel(&self, y: usize, x: usize) -> Result<[u8; 3]> {
        let luma = Luma::new(self)?.map_read::<u8>()?;
        let pairs = Chroma::new(self)?.view().cast::<[u8; 2]>()?.map_read::<[u8; 2]>()?;
        let [u, v] = pairs[[y / 2, x / 2]];
        Ok([luma[[y, x]], u, v])
    }
}

fn main() -> Result<()> {
    let mut frame = Nv12::new(4, 6)?;
    for row in LumaMut::new(&mut frame)?.map_overwrite::<u8>()?.rows_mut() {
        row.copy_from_slice(&[16, 60, 104, 148, 192, 235]);
    }
    ChromaMut::new(&mut frame)?.view_mut().cast::<[u8; 2]>()?.fill([90, 240])?;
    println!("{frame:?}\n{:#3?}", frame.map_read::<u8>()?);
    assert_eq!(frame.pixel(3, 5)?, [235, 90, 240]);

    // Neutral chroma makes the picture grey, and leaves the luma alone.
    ChromaMut::new(&mut frame)?.fill(128)?;
    assert_eq!(frame.pixel(3, 5)?, [235, 128, 128]);

    println!("refused: {}", Nv12::new(5, 6).unwrap_err());
    Ok(())
}
