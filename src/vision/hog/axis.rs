//! The arithmetic of HOG along one axis of an image. Both axes follow the same rules.

use crate::element::Element;
use crate::kinds::HogInfo;

/// A pixel's weight in two neighbouring cells.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub(super) struct CellShares {
    first: f32,
    second: f32,
}

/// Sizes in pixels along one axis of an image that holds a window. None is past the image's.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub(super) image: usize,
    pub(super) cell: usize,
    pub(super) block: usize,
    window: usize,
    block_stride: usize,
    window_stride: usize,
    /// Blocks are computed at every multiple of this, which both strides are.
    pub(super) pitch: usize,
}

impl Axis {
    /// `None` if the image is shorter than the window.
    pub(super) fn new(
        info: &HogInfo,
        stride: [usize; 2],
        shape: [usize; 2],
        axis: usize,
    ) -> Option<Self> {
        let (image, window, block) =
            (shape[axis], info.window_size()[axis], info.block_size()[axis]);
        // A stride that is never taken may be any size, and has no say in the pitch.
        let window_stride =
            Some(stride[axis]).filter(|&stride| stride <= image.saturating_sub(window));
        let block_stride = Some(info.block_stride()[axis]).filter(|_| block < window);
        let pitch = window_stride.into_iter().chain(block_stride).reduce(gcd).unwrap_or(block);
        (window <= image).then_some(Self {
            image,
            cell: info.cell_size()[axis],
            block,
            window,
            block_stride: block_stride.unwrap_or(pitch),
            window_stride: window_stride.unwrap_or(image),
            pitch,
        })
    }

    /// The image's length at `scale`, if that still holds a window.
    pub(super) fn scaled(&self, scale: f64) -> Option<usize> {
        Some((self.image as f64 / scale).round_ties_even() as usize)
            .filter(|&length| length >= self.window)
    }

    pub(super) fn cells_per_block(&self) -> usize {
        self.block / self.cell
    }

    pub(super) fn blocks_per_window(&self) -> usize {
        (self.window - self.block) / self.block_stride + 1
    }

    /// The block stride, in pitches.
    pub(super) fn block_step(&self) -> usize {
        self.block_stride / self.pitch
    }

    /// The window stride, in pitches.
    pub(super) fn window_step(&self) -> usize {
        self.window_stride / self.pitch
    }

    pub(super) fn windows_in(&self, length: usize) -> usize {
        (length - self.window) / self.window_stride + 1
    }

    /// How many pixels the windows cover.
    fn covered_in(&self, length: usize) -> usize {
        (self.windows_in(length) - 1) * self.window_stride + self.window
    }

    pub(super) fn blocks_in(&self, length: usize) -> usize {
        (self.covered_in(length) - self.block) / self.pitch + 1
    }

    /// The covered pixels, and the one on each side that their gradients read.
    pub(super) fn pixels_in(&self, length: usize) -> usize {
        self.covered_in(length) + 2
    }

    /// Where each of those pixels is in the image, in 256ths of a pixel, as in OpenCV's
    /// `INTER_LINEAR_EXACT`. The border reflects without repeating the edge.
    pub(super) fn positions_in(&self, length: usize) -> impl Iterator<Item = u32> {
        let (ratio, last) = (1.0 / (length as f64 / self.image as f64), (self.image - 1) as f64);
        (0..self.pixels_in(length)).map(move |shifted| {
            let pixel = if shifted > length {
                length.saturating_sub(2)
            } else {
                shifted.abs_diff(1).min(length - 1)
            };
            let position = (ratio * (pixel as f64 + 0.5) - 0.5).clamp(0.0, last);
            (position * 256.0).round_ties_even() as u32
        })
    }

    /// For each pair of cells, the weights of the pixels from half a cell before it to half a cell
    /// after: the Gaussian over the block times the linear share. Gives the table's shape too.
    pub(super) fn cell_shares(&self, sigma: f32) -> ([usize; 2], Vec<CellShares>) {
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
        ([pairs, reach], shares.collect())
    }
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}
