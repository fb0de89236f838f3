//! The frame that a camera gives.

use anyhow::{Result, ensure};
use cltensor::cl_object;
use cltensor::compute::{Expr, Index};

cl_object! {
    /// BT.601 brightness from 16 to 235, and U and V for each 2×2 pixels.
    pub struct Nv12(pub height: usize, pub width: usize) {
        parts: {
            luma: { element: u8, size: [height, width] },
            chroma: { element: [u8; 2], size: [height / 2, width / 2] },
        },
        require: height % 2 == 0 && width % 2 == 0,
        input: Nv12Input,
    }
}

impl Nv12Input {
    /// A pixel's Y, U and V.
    pub fn at(self, [y, x]: [Index; 2]) -> [Expr<u8>; 3] {
        let [u, v] = self.chroma.at([y / 2, x / 2]).channels();
        [self.luma.at([y, x]), u, v]
    }
}

impl Nv12 {
    /// From the rows of luma and then those of chroma, with no gaps.
    pub fn from_bytes([height, width]: [usize; 2], bytes: &[u8]) -> Result<Self> {
        let mut frame = Self::new(height, width)?;
        let (expected, found) = (frame.size_in_bytes(), bytes.len());
        ensure!(
            found == expected,
            "a {width}x{height} NV12 frame has {expected} bytes, not {found}"
        );
        let (luma, chroma) = bytes.split_at(height * width);
        frame.luma_mut().copy_from_slice(luma)?;
        frame.chroma_mut().copy_from_slice(chroma.as_chunks().0)?;
        Ok(frame)
    }
}
