//! Where each scale of an image lies in the pipeline's buffers. Nothing here needs a device.
//!
//! Blocks are computed on a grid, an [`Axis::pitch`] apart. In every buffer the last axis is the
//! grid column, so that neighbouring lanes read neighbouring floats: pixel `x` of a row is at
//! `[x % pitch][row][x / pitch]`, and `x % pitch` is called its phase.
//!
//! The scales, or levels, are stacked top to bottom into sheets, and one launch covers a sheet.
//! That keeps a GPU busy on the small levels, and the buffers no larger than a sheet.

use std::iter::successors;
use std::ops::Range;

use super::axis::Axis;
use crate::element::Element;

const MAX_LEVELS: usize = 64;

/// One row of a stage's output.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub(super) struct Row {
    /// Where its input starts: a position in the image, or a row of the sheet in the stage before.
    source: u32,
    /// How many grid columns it has.
    pub(super) columns: u32,
    level: u32,
}

/// The image at one scale.
pub(in crate::vision) struct Level {
    pub(in crate::vision) scale: f64,
    /// How many rows of windows the levels before it have.
    pub(in crate::vision) first_window_row: usize,
    shape: [usize; 2],
}

/// The rows of every stage, for the levels that are computed together.
#[derive(Default)]
pub(super) struct Sheet {
    pub(super) pixels: Vec<Row>,
    pub(super) blocks: Vec<Row>,
    pub(super) windows: Vec<Row>,
}

pub(in crate::vision) struct Pyramid {
    pub(super) down: Axis,
    pub(super) across: Axis,
    /// Never empty; the first is the largest.
    levels: Vec<Level>,
}

impl Pyramid {
    pub(super) fn new(down: Axis, across: Axis, ratio: f64) -> Self {
        let scales = successors(Some(1.0), |scale| (ratio > 1.0).then_some(scale * ratio));
        let mut window_rows = 0;
        let levels = scales.take(MAX_LEVELS).map_while(|scale| {
            let shape = [down.scaled(scale)?, across.scaled(scale)?];
            let level = Level { scale, first_window_row: window_rows, shape };
            window_rows += down.windows_in(shape[0]);
            Some(level)
        });
        Self { down, across, levels: levels.collect() }
    }

    /// The level that a row of windows belongs to.
    pub(in crate::vision) fn level_of(&self, window_row: usize) -> &Level {
        &self.levels[self.levels.partition_point(|level| level.first_window_row <= window_row) - 1]
    }

    pub(in crate::vision) fn num_windows(&self) -> usize {
        let windows = |[height, width]: [usize; 2]| {
            self.down.windows_in(height).saturating_mul(self.across.windows_in(width))
        };
        self.levels.iter().map(|level| windows(level.shape)).fold(0, usize::saturating_add)
    }

    /// The length of the buffers' last axis: room for a run of `lanes` that starts at the last
    /// column, and for its right neighbours. An odd number of cache lines spreads rows over a cache.
    pub(super) fn row_length(&self, lanes: usize) -> usize {
        const LINE: usize = 16;
        ((self.columns_in(self.across.image) + lanes + 1).div_ceil(LINE) | 1) * LINE
    }

    fn columns_in(&self, width: usize) -> usize {
        self.across.pixels_in(width).div_ceil(self.across.pitch)
    }

    /// Where each pixel is across the image, as `[level][phase][column]`, and that shape.
    pub(super) fn positions(&self, row_length: usize) -> ([usize; 3], Vec<u32>) {
        let pitch = self.across.pitch;
        let mut table = vec![0; self.levels.len() * pitch * row_length];
        for (level, phases) in self.levels.iter().zip(table.chunks_mut(pitch * row_length)) {
            for (x, position) in self.across.positions_in(level.shape[1]).enumerate() {
                phases[x % pitch * row_length + x / pitch] = position;
            }
        }
        ([self.levels.len(), pitch, row_length], table)
    }

    /// The levels in sheets of at most `max_rows` rows of pixels, or of the largest level's.
    pub(super) fn sheets(&self, max_rows: usize) -> Vec<Sheet> {
        let max_rows = max_rows.max(self.down.pixels_in(self.down.image));
        let (mut sheets, mut sheet) = (Vec::new(), Sheet::default());
        for (index, level) in (0..).zip(&self.levels) {
            if sheet.pixels.len() + self.down.pixels_in(level.shape[0]) > max_rows {
                sheets.push(std::mem::take(&mut sheet));
            }
            self.append(index, level.shape, &mut sheet);
        }
        sheets.push(sheet);
        sheets
    }

    fn append(&self, level: u32, [height, width]: [usize; 2], sheet: &mut Sheet) {
        let (down, across) = (&self.down, &self.across);
        let row = |source, columns: usize| Row { source, columns: columns as u32, level };
        let rows = |indices: Range<usize>, first: usize, step: usize, columns| {
            indices.map(move |index| row((first + index * step) as u32, columns))
        };
        let columns = (across.windows_in(width) - 1) * across.window_step() + 1;
        sheet.windows.extend(rows(
            0..down.windows_in(height),
            sheet.blocks.len(),
            down.window_step(),
            columns,
        ));
        sheet.blocks.extend(rows(
            0..down.blocks_in(height),
            sheet.pixels.len(),
            down.pitch,
            across.blocks_in(width),
        ));
        sheet.pixels.extend(
            down.positions_in(height).map(|position| row(position, self.columns_in(width))),
        );
    }
}
