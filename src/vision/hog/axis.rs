//! The arithmetic of HOG along one axis of an image. Both axes follow the same rules.

use crate::element::Element;
use crate::error::Result;
use crate::kinds::HogInfo;
use crate::vision::options::DetectOptions;
use crate::vision::refusals::try_collect;

/// A pixel's weights in the histograms of two neighbouring HOG cells.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub(super) struct CellShares {
    first: f32,
    second: f32,
}

/// The sizes of HOG's geometry in pixels, along one axis of an image that holds a window. None of
/// them is larger than the padded image.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub(super) image: usize,
    /// The padding on each side of every pyramid level.
    padding: usize,
    pub(super) cell: usize,
    pub(super) block: usize,
    window: usize,
    block_stride: usize,
    window_stride: usize,
    /// The spacing of the grid on which HOG blocks are computed, in pixels. It divides both the
    /// block stride and the window stride.
    pub(super) pitch: usize,
}

impl Axis {
    /// The geometry along `axis` of an image of `shape`. Returns `None` if the image is empty, or
    /// is shorter than the window even with its padding.
    pub(super) fn new(
        info: &HogInfo,
        options: &DetectOptions,
        shape: [usize; 2],
        axis: usize,
    ) -> Option<Self> {
        let (image, window, block) =
            (shape[axis], info.window_size()[axis], info.block_size()[axis]);
        let (window_stride, block_stride) = (options.stride()[axis], info.block_stride()[axis]);
        let padding = options.padding()[axis]
            .checked_next_multiple_of(gcd(window_stride, block_stride))
            .unwrap_or(usize::MAX);
        let padded = image.saturating_add(padding.saturating_mul(2));
        // A stride that is never taken may be any size, so it is left out of the pitch.
        let window_stride =
            Some(window_stride).filter(|&stride| stride <= padded.saturating_sub(window));
        let block_stride = Some(block_stride).filter(|_| block < window);
        let pitch = window_stride.into_iter().chain(block_stride).reduce(gcd).unwrap_or(block);
        (image > 0 && window <= padded).then_some(Self {
            image,
            padding,
            cell: info.cell_size()[axis],
            block,
            window,
            block_stride: block_stride.unwrap_or(pitch),
            window_stride: window_stride.unwrap_or(padded),
            pitch,
        })
    }

    /// A length with the padding on both sides.
    pub(super) fn padded(&self, length: usize) -> usize {
        length.saturating_add(self.padding.saturating_mul(2))
    }

    /// The image's length at `scale`, if that holds a window without its padding.
    pub(super) fn scaled(&self, scale: f64) -> Option<usize> {
        Some((self.image as f64 / scale).round_ties_even() as usize)
            .filter(|&length| length >= self.window)
    }

    /// Where window number `index` of a pyramid level starts in the image, and its length there.
    pub(super) fn span_of_window(&self, index: usize, scale: f64) -> (i64, i64) {
        let scaled = |pixels: f64| (pixels * scale).round_ties_even() as i64;
        let start = (index * self.window_stride) as f64 - self.padding as f64;
        (scaled(start), scaled(self.window as f64))
    }

    pub(super) fn cells_per_block(&self) -> usize {
        self.block / self.cell
    }

    pub(super) fn blocks_per_window(&self) -> usize {
        (self.window - self.block) / self.block_stride + 1
    }

    /// The block stride in grid steps, each of `pitch` pixels.
    pub(super) fn block_step(&self) -> usize {
        self.block_stride / self.pitch
    }

    /// The window stride in grid steps, each of `pitch` pixels.
    pub(super) fn window_step(&self) -> usize {
        self.window_stride / self.pitch
    }

    pub(super) fn windows_in(&self, length: usize) -> usize {
        (self.padded(length) - self.window) / self.window_stride + 1
    }

    /// How many pixels the windows cover in a pyramid level of `length` pixels, padding included.
    fn covered_in(&self, length: usize) -> usize {
        (self.windows_in(length) - 1) * self.window_stride + self.window
    }

    pub(super) fn blocks_in(&self, length: usize) -> usize {
        (self.covered_in(length) - self.block) / self.pitch + 1
    }

    /// How many pixels to compute for a pyramid level of `length`: those that the windows cover,
    /// and one more on each side for their gradients.
    pub(super) fn pixels_in(&self, length: usize) -> usize {
        self.covered_in(length) + 2
    }

    /// The position in the original image of each pixel that `pixels_in` counts, in 256ths of a
    /// pixel, as in OpenCV's `INTER_LINEAR_EXACT`. The border reflects without repeating the edge.
    pub(super) fn positions_in(&self, length: usize) -> impl Iterator<Item = u32> {
        let (ratio, last) = (1.0 / (length as f64 / self.image as f64), (self.image - 1) as f64);
        (0..self.pixels_in(length)).map(move |shifted| {
            let pixel = reflect(shifted.abs_diff(self.padding + 1), length);
            let position = (ratio * (pixel as f64 + 0.5) - 0.5).clamp(0.0, last);
            (position * 256.0).round_ties_even() as u32
        })
    }

    /// A table of pixel weights, and its shape. For each pair of cells in a block, it has the
    /// pixels from half a cell before the pair to half a cell after. A weight is the Gaussian over
    /// the block times the pixel's linear interpolation weight for the cell.
    pub(super) fn cell_shares(&self, sigma: f32) -> Result<([usize; 2], Vec<CellShares>)> {
        let margin = self.cell / 2;
        let (pairs, reach) = (self.cells_per_block().div_ceil(2), 2 * (self.cell + margin));
        let shares = (0..pairs * reach).map(|index| {
            let cell = 2 * (index / reach);
            let pixel = (cell * self.cell + index % reach) as f64 - margin as f64;
            let gaussian =
                (-0.5 * ((pixel - self.block as f64 / 2.0) / f64::from(sigma)).powi(2)).exp();
            let coordinate = (pixel + 0.5) / self.cell as f64 - 0.5;
            let share =
                |cell: usize| (gaussian * (1.0 - (coordinate - cell as f64).abs()).max(0.0)) as f32;
            CellShares { first: share(cell), second: share(cell + 1) }
        });
        Ok(([pairs, reach], try_collect(pairs * reach, shares)?))
    }
}

/// The pixel that is `distance` from the first, in a line that is mirrored at both ends for ever.
fn reflect(distance: usize, length: usize) -> usize {
    let period = (2 * (length - 1)).max(1);
    let turned = distance % period;
    turned.min(period - turned)
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}
