//! Where each scale of an image lies in the pipeline's buffers. Nothing here needs a device.
//!
//! Blocks are computed on a grid, an [`Axis::pitch`] apart. In every buffer the last axis is the
//! grid column, so that neighbouring lanes read neighbouring floats: pixel `x` of a row is at
//! `[x % pitch][row][x / pitch]`, and `x % pitch` is called its phase.
//!
//! The scales, or levels, are stacked top to bottom into sheets, and one launch covers a sheet.
//! That keeps a GPU busy on the small levels, and the buffers no larger than a sheet.

use std::iter::{once, successors};
use std::ops::Range;

use super::axis::Axis;
use crate::element::Element;
use crate::error::{Result, check_limit};
use crate::memory::zeroed_vec;
use crate::vision::detection::Candidate;
use crate::vision::refusals::try_collect;

/// The most pyramid levels. A model may allow any number, and a scale ratio near 1 would use them
/// all.
const MAX_LEVELS: usize = 1 << 16;
/// The most rows of pixels over all pyramid levels. Each has entries in the tables that describe
/// rows to the kernels, which the host must write.
const MAX_ROWS: usize = 1 << 27;

/// A kernel's description of one output row of a stage: a row of pixels, of blocks or of windows.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub(super) struct Row {
    /// Where the row's input starts. For pixels it is a vertical position in the image, in 256ths
    /// of a pixel. For blocks and windows it is a row of the previous stage's output.
    source: u32,
    /// How many grid columns the row has.
    pub(super) columns: u32,
    level: u32,
}

/// The image at one scale.
struct Level {
    scale: f64,
    /// How many rows of windows the earlier levels of the pyramid have.
    first_window_row: usize,
    /// The level's height and width in pixels, without padding.
    shape: [usize; 2],
}

/// Pyramid levels that are computed together, and how many rows of pixels, of blocks and of windows
/// they have.
#[derive(Default)]
pub(super) struct Sheet {
    levels: Range<usize>,
    pub(super) pixel_rows: usize,
    pub(super) block_rows: usize,
    pub(super) window_rows: usize,
}

/// The tables that describe each row of pixels, of blocks and of windows, for a group of pyramid
/// levels that are computed together.
pub(super) struct Tables {
    pub(super) pixels: Vec<Row>,
    pub(super) blocks: Vec<Row>,
    pub(super) windows: Vec<Row>,
}

pub(in crate::vision) struct Pyramid {
    pub(super) down: Axis,
    pub(super) across: Axis,
    /// The pyramid's levels. Never empty; the first is the image itself.
    levels: Vec<Level>,
}

impl Pyramid {
    /// Lists the levels, each `ratio` times smaller than the one before. As in OpenCV, padding lets
    /// a small image be searched, but adds no smaller level.
    pub(super) fn new(down: Axis, across: Axis, ratio: f64, max_levels: usize) -> Result<Self> {
        let scales = successors((ratio > 1.0).then_some(ratio), |scale| Some(scale * ratio));
        let smaller =
            scales.map_while(|scale| Some((scale, [down.scaled(scale)?, across.scaled(scale)?])));
        let (mut levels, mut first_window_row, mut pixel_rows) = (Vec::new(), 0, 0);
        for (scale, shape) in
            once((1.0, [down.image, across.image])).chain(smaller).take(max_levels)
        {
            pixel_rows += down.pixels_in(shape[0]);
            check_limit("the number of rows in the scales so far", pixel_rows, MAX_ROWS)?;
            check_limit("the number of scales so far", levels.len() + 1, MAX_LEVELS)?;
            levels.push(Level { scale, first_window_row, shape });
            first_window_row += down.windows_in(shape[0]);
        }
        Ok(Self { down, across, levels })
    }

    /// The box of a window in the original image. `row` numbers the rows of windows of all levels
    /// in one sequence.
    pub(in crate::vision) fn box_of(&self, row: usize, column: usize, score: f32) -> Candidate {
        let level =
            &self.levels[self.levels.partition_point(|level| level.first_window_row <= row) - 1];
        let (y, height) = self.down.span_of_window(row - level.first_window_row, level.scale);
        let (x, width) = self.across.span_of_window(column, level.scale);
        Candidate { x, y, width, height, score }
    }

    pub(in crate::vision) fn num_windows(&self) -> usize {
        let windows = |[height, width]: [usize; 2]| {
            self.down.windows_in(height).saturating_mul(self.across.windows_in(width))
        };
        self.levels.iter().map(|level| windows(level.shape)).fold(0, usize::saturating_add)
    }

    /// The length of the buffers' last axis: room for a vector of `lanes` that starts at the last
    /// column, and for its right neighbours. It is rounded up to an odd number of cache lines, so
    /// that rows fall in different cache sets.
    pub(super) fn row_length(&self, lanes: usize) -> usize {
        const LINE: usize = 16;
        ((self.columns_in(self.across.image) + lanes + 1).div_ceil(LINE) | 1) * LINE
    }

    fn columns_in(&self, width: usize) -> usize {
        self.across.pixels_in(width).div_ceil(self.across.pitch)
    }

    /// The shape of [`positions`](Self::positions).
    pub(super) fn positions_shape(&self, row_length: usize) -> [usize; 3] {
        [self.levels.len(), self.across.pitch, row_length]
    }

    /// A table of each resized pixel's horizontal position in the original image, as
    /// `[level][phase][column]`, and the table's shape.
    pub(super) fn positions(&self, row_length: usize) -> Result<([usize; 3], Vec<u32>)> {
        let (shape, pitch) = (self.positions_shape(row_length), self.across.pitch);
        let mut table = zeroed_vec(shape.iter().product())?;
        for (level, phases) in self.levels.iter().zip(table.chunks_mut(pitch * row_length)) {
            for (x, position) in self.across.positions_in(level.shape[1]).enumerate() {
                phases[x % pitch * row_length + x / pitch] = position;
            }
        }
        Ok((shape, table))
    }

    /// Divides the pyramid's levels into sheets, groups that are computed together, of at most
    /// `max_rows` rows of pixels. If the largest level has more rows than that, its number is the
    /// limit.
    pub(super) fn sheets(&self, max_rows: usize) -> Vec<Sheet> {
        let max_rows = max_rows.max(self.down.pixels_in(self.down.image));
        let (mut sheets, mut sheet) = (Vec::new(), Sheet::default());
        for (index, &Level { shape: [height, _], .. }) in self.levels.iter().enumerate() {
            if sheet.pixel_rows + self.down.pixels_in(height) > max_rows {
                sheets.push(std::mem::take(&mut sheet));
                sheet.levels.start = index;
            }
            sheet.levels.end = index + 1;
            sheet.pixel_rows += self.down.pixels_in(height);
            sheet.block_rows += self.down.blocks_in(height);
            sheet.window_rows += self.down.windows_in(height);
        }
        sheets.push(sheet);
        sheets
    }

    pub(super) fn tables(&self, sheet: &Sheet) -> Result<Tables> {
        let mut tables = Tables {
            pixels: try_collect(sheet.pixel_rows, [])?,
            blocks: try_collect(sheet.block_rows, [])?,
            windows: try_collect(sheet.window_rows, [])?,
        };
        for level in sheet.levels.clone() {
            self.append(level as u32, self.levels[level].shape, &mut tables);
        }
        Ok(tables)
    }

    fn append(&self, level: u32, [height, width]: [usize; 2], sheet: &mut Tables) {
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
