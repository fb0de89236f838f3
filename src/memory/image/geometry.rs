//! An image's bytes in the terms of OpenCL's image commands.

use crate::layout::{Layout, Region};

/// The size of an image.
#[derive(Clone, Copy, Debug)]
pub(in crate::memory) struct Geometry {
    /// Width, height and depth in pixels, with 1 for an axis that the image lacks.
    pub(super) extent: [usize; 3],
    pub(super) pixel_size: usize,
}

/// A box of pixels, width first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pixels {
    pub(super) origin: [usize; 3],
    pub(super) extent: [usize; 3],
}

impl Geometry {
    /// The geometry of an image with `layout`, which must be dense and have three axes at most.
    pub(super) fn of(layout: &Layout) -> Self {
        let shape = layout.shape();
        let extent = std::array::from_fn(|axis| shape.iter().rev().nth(axis).map_or(1, |n| *n));
        Self { extent, pixel_size: layout.element_size() }
    }

    pub(super) fn num_bytes(&self) -> usize {
        self.extent.iter().product::<usize>() * self.pixel_size
    }

    pub(super) fn all(&self) -> Pixels {
        Pixels { origin: [0; 3], extent: self.extent }
    }

    /// The pixels of the image's whole region, or of one of that region's
    /// [pieces](Region::pieces): some of a row, rows of one slice, or whole slices.
    pub(super) fn pixels_of(&self, piece: &Region) -> Pixels {
        let [width, height, _] = self.extent;
        let (first, count) = (piece.offset() / self.pixel_size, piece.len() / self.pixel_size);
        let origin = [first % width, first / width % height, first / (width * height)];
        let extent =
            [count.min(width), (count / width).clamp(1, height), (count / (width * height)).max(1)];
        // The driver checks the box against the image, but nothing checks it against host memory.
        assert_eq!(extent.iter().product::<usize>() * self.pixel_size, piece.len());
        Pixels { origin, extent }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::TensorInfo;

    #[test]
    fn the_boxes_of_the_pieces_cover_the_image_in_order() {
        let layout = Layout::new::<u32, 3>(TensorInfo::new([3, 4, 5])).unwrap();
        let geometry = Geometry::of(&layout);
        for limit in (4..=256).step_by(4) {
            let mut covered = Vec::new();
            for piece in layout.region().pieces(limit) {
                let Pixels { origin: [x, y, z], extent } = geometry.pixels_of(&piece);
                for (z, y) in
                    (z..z + extent[2]).flat_map(|z| (y..y + extent[1]).map(move |y| (z, y)))
                {
                    covered.extend((x..x + extent[0]).map(|x| (z * 4 + y) * 5 + x));
                }
            }
            assert_eq!(covered, Vec::from_iter(0..60), "in pieces of {limit} bytes");
        }
    }
}
