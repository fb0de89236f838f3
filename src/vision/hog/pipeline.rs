//! The buffers and launches that turn an image into HOG blocks, and those into hits or descriptors.
//!
//! The kernels index only by the tables of a [`Pyramid`], and the buffers here are sized from the
//! same one. No pixel, weight or score is ever an index.

use super::axis::{Axis, CellShares};
use super::gradients::find_gradients;
use super::program::{BINS_AT_ONCE, Hit, Program};
use super::pyramid::{Pyramid, Row};
use crate::element::Element;
use crate::error::{Result, check_limit};
use crate::kernel::Launch;
use crate::kinds::{Hog, HogInfo, HogNorm, SubTensor, Tensor};
use crate::scheduler::Scheduler;
use crate::vision::options::DetectOptions;
use crate::vision::refusals::check_memory;

/// The longest side of an image. The limit comes from positions, which are 256ths of a pixel in 32
/// bits.
const MAX_SIDE: usize = 1 << 23;
/// The most orientation bins. The kernels compare bin numbers as `f32`, which is exact up to here.
const MAX_BINS: usize = 1 << 24;
/// The most values in a descriptor, and the most windows in all. The kernels count both in 32 bits.
const MAX_COUNT: usize = 1 << 30;

/// A table on the device that describes each output row of one HOG stage (pixels, blocks or
/// windows), for a group of pyramid levels that are computed together.
struct Rows {
    table: Tensor<Row, 1>,
    /// The number of grid columns in the widest row.
    columns: usize,
}

impl Rows {
    /// A launch that covers every row `parts` times, for a kernel that splits a row's work into
    /// that many parts.
    fn launch(&self, program: &Program, parts: usize) -> Launch {
        program.launch(self.table.num_elements() * parts, self.columns)
    }
}

struct Sheet {
    pixels: Rows,
    blocks: Rows,
    windows: Rows,
}

/// All the device buffers that computing HOG needs for images of one size.
pub(in crate::vision) struct Pipeline {
    program: Program,
    info: HogInfo,
    pyramid: Pyramid,
    sheets: Vec<Sheet>,
    positions: Tensor<u32, 3>,
    /// The intensity for each of the 256 byte values, after any gamma correction.
    intensities: Tensor<f32, 1>,
    row_shares: Tensor<CellShares, 2>,
    column_shares: Tensor<CellShares, 2>,
    /// The resized pyramid levels, as `[channel][phase][row][column]`, with a border of one pixel
    /// around each. A pixel's phase is its `x % pitch`, and its column is `x / pitch`.
    pixels: Tensor<f32, 4>,
    /// The pixels' gradients, as `[magnitude or direction][phase][row][column]`.
    gradients: Tensor<f32, 4>,
    /// The blocks' histograms, as `[row][feature][column]`. A feature is one bin of one cell.
    blocks: Tensor<f32, 3>,
}

impl Pipeline {
    /// Allocates the buffers for images of `shape`, or returns `None` if the padded image is
    /// smaller than the window. It first checks that they fit on the device, together with
    /// `result_bytes` for each window.
    pub(in crate::vision) fn new(
        program: &Program,
        info: &HogInfo,
        options: &DetectOptions,
        shape: [usize; 2],
        channels: usize,
        result_bytes: usize,
    ) -> Result<Option<Self>> {
        let [Some(down), Some(across)] = [0, 1].map(|axis| Axis::new(info, options, shape, axis))
        else {
            return Ok(None);
        };
        check_limit("the image's longer side", shape[0].max(shape[1]), MAX_SIDE)?;
        let padded = down.padded(shape[0]).max(across.padded(shape[1]));
        check_limit("the image's longer side, with its padding,", padded, MAX_SIDE)?;
        check_limit("the number of bins", info.num_bins(), MAX_BINS)?;
        check_limit("the descriptor's size", info.descriptor_size(), MAX_COUNT)?;
        let pyramid = Pyramid::new(down, across, options.scale(), info.max_levels())?;
        check_limit("the number of windows", pyramid.num_windows(), MAX_COUNT)?;

        let scheduler = program.scheduler();
        let features = down.cells_per_block() * across.cells_per_block() * info.num_bins();
        let row_length = pyramid.row_length(program.tuning.lanes);
        let floats_per_column = (channels + 2) * across.pitch + features.div_ceil(down.pitch);
        let sheets = pyramid.sheets(program.tuning.sheet_size / row_length / floats_per_column);
        let pixel_rows = sheets.iter().map(|sheet| sheet.pixel_rows).fold(0, usize::max);
        let block_rows = sheets.iter().map(|sheet| sheet.block_rows).fold(0, usize::max);
        let planes = |count| [count, across.pitch, pixel_rows, row_length];
        let blocks = [block_rows, features, row_length];

        let bytes = |size, shape: &[usize]| shape.iter().copied().fold(size, usize::saturating_mul);
        let mut buffers = vec![
            bytes(size_of::<f32>(), &planes(channels)),
            bytes(size_of::<f32>(), &planes(2)),
            bytes(size_of::<f32>(), &blocks),
            bytes(size_of::<u32>(), &pyramid.positions_shape(row_length)),
            bytes(result_bytes, &[pyramid.num_windows()]),
        ];
        let tables =
            sheets.iter().flat_map(|sheet| [sheet.pixel_rows, sheet.block_rows, sheet.window_rows]);
        buffers.extend(tables.map(|rows| rows * size_of::<Row>()));
        check_memory(scheduler.device(), &buffers)?;

        let rows = |rows: &[Row]| -> Result<Rows> {
            let columns = rows.iter().map(|row| row.columns as usize).fold(0, usize::max);
            Ok(Rows { table: upload(scheduler, ([rows.len()], rows))?, columns })
        };
        let sheets = sheets.iter().map(|sheet| {
            let tables = pyramid.tables(sheet)?;
            Ok(Sheet {
                pixels: rows(&tables.pixels)?,
                blocks: rows(&tables.blocks)?,
                windows: rows(&tables.windows)?,
            })
        });
        let intensities: [f32; 256] = std::array::from_fn(|byte| {
            if info.gamma_correction() { (byte as f32).sqrt() } else { byte as f32 }
        });
        Ok(Some(Self {
            pixels: Tensor::new_on(scheduler, planes(channels))?,
            gradients: Tensor::new_on(scheduler, planes(2))?,
            blocks: Tensor::new_on(scheduler, blocks)?,
            sheets: sheets.collect::<Result<_>>()?,
            positions: upload(scheduler, pyramid.positions(row_length)?)?,
            intensities: upload(scheduler, ([256], intensities))?,
            row_shares: upload(scheduler, down.cell_shares(info.sigma())?)?,
            column_shares: upload(scheduler, across.cell_shares(info.sigma())?)?,
            program: program.clone(),
            info: *info,
            pyramid,
        }))
    }

    pub(in crate::vision) fn pyramid(&self) -> &Pyramid {
        &self.pyramid
    }

    /// Whether the pipeline was made for images of this shape and number of channels.
    pub(in crate::vision) fn fits(&self, shape: [usize; 2], channels: usize) -> bool {
        shape == [self.pyramid.down.image, self.pyramid.across.image]
            && channels == self.pixels.shape()[0]
    }

    /// Computes the histograms in `blocks` for one sheet: a group of pyramid levels that are
    /// computed together. `image` has each pixel's channels side by side.
    fn compute_blocks(&mut self, image: &SubTensor<'_, u8, 2>, sheet: usize) -> Result<()> {
        let Self { program, info, pixels, gradients, blocks, .. } = self;
        let Pyramid { down, across, .. } = &self.pyramid;
        let (kernels, sheet, channels) = (&program.kernels, &self.sheets[sheet], pixels.shape()[0]);
        assert_eq!(image.shape(), [down.image, across.image * channels]);

        let (launch, rows) = (sheet.pixels.launch(program, channels), &sheet.pixels.table);
        // SAFETY: every position is inside an image of the shape just checked, and one with a
        // fraction has a pixel after it. `pixels` and `positions` have room for every run of lanes.
        unsafe { kernels.resize(launch, image, rows, &self.positions, &self.intensities, pixels) }?;

        find_gradients(pixels, [rows.num_elements(), sheet.pixels.columns], info, gradients)?;

        let bins = info.num_bins();
        let parts = bins.div_ceil(BINS_AT_ONCE)
            * self.row_shares.shape()[0]
            * self.column_shares.shape()[0];
        let (launch, rows) = (sheet.blocks.launch(program, parts), &sheet.blocks.table);
        // SAFETY: each block lies in its level's pixels, the shares span each pair's reach, and
        // `blocks` has a feature for every cell and bin. The limits keep the numbers in an `i32`.
        unsafe {
            kernels.sum_blocks(
                launch,
                gradients,
                rows,
                &self.row_shares,
                &self.column_shares,
                down.cell as i32,
                across.cell as i32,
                down.cells_per_block() as i32,
                across.cells_per_block() as i32,
                bins as i32,
                blocks,
            )
        }?;

        let cap =
            if info.norm() == HogNorm::L2Hys { info.l2_hys_threshold() } else { f32::INFINITY };
        let l1 = i32::from(info.norm() == HogNorm::L1);
        // SAFETY: it touches only what `sum_blocks` wrote.
        unsafe {
            kernels.normalize_blocks(sheet.blocks.launch(program, 1), rows, l1, cap, blocks)
        }?;
        Ok(())
    }

    /// Lists the windows that score at least `threshold` in `hits`, and their number in `count`.
    pub(in crate::vision) fn find_hits(
        &mut self,
        image: &SubTensor<'_, u8, 2>,
        model: &Hog,
        threshold: f32,
        hits: &mut Tensor<Hit, 1>,
        count: &mut Tensor<u32, 1>,
    ) -> Result<()> {
        assert!(
            *model.info() == self.info
                && hits.shape()[0] >= self.pyramid.num_windows()
                && count.shape() == [1]
        );
        count.clear()?;
        let mut first_row = 0;
        for sheet in 0..self.sheets.len() {
            self.compute_blocks(image, sheet)?;
            let (Pyramid { down, across, .. }, rows) = (&self.pyramid, &self.sheets[sheet].windows);
            // SAFETY: each window lies in its level's blocks, and the model has a weight for each
            // of their features. `count` began at 0, and each window takes at most one slot of
            // `hits`.
            unsafe {
                self.program.kernels.find_hits(
                    rows.launch(&self.program, 1),
                    &self.blocks,
                    &rows.table,
                    first_row,
                    model,
                    down.blocks_per_window() as i32,
                    across.blocks_per_window() as i32,
                    down.block_step() as i32,
                    across.block_step() as i32,
                    across.window_step() as i32,
                    threshold,
                    hits,
                    count,
                )
            }?;
            first_row += rows.table.num_elements() as u32;
        }
        Ok(())
    }

    /// The descriptors of the windows of the first pyramid level, which is the unscaled image.
    pub(super) fn descriptors(&mut self, image: &SubTensor<'_, u8, 2>) -> Result<Tensor<f32, 3>> {
        let Pyramid { down, across, .. } = self.pyramid;
        let shape = [
            down.windows_in(down.image),
            across.windows_in(across.image),
            self.info.descriptor_size() - 1,
        ];
        let mut descriptors = Tensor::new_on(self.program.scheduler(), shape)?;
        self.compute_blocks(image, 0)?;
        // SAFETY: the first sheet begins with the first level, whose windows lie in its blocks.
        unsafe {
            self.program.kernels.gather_descriptors(
                self.program.launch(shape[0] * shape[1], shape[2]),
                &self.blocks,
                &self.sheets[0].windows.table,
                down.blocks_per_window() as i32,
                down.block_step() as i32,
                across.block_step() as i32,
                across.window_step() as i32,
                &mut descriptors,
            )
        }?;
        Ok(descriptors)
    }
}

fn upload<T: Element, const N: usize>(
    scheduler: &Scheduler,
    (shape, values): ([usize; N], impl AsRef<[T]>),
) -> Result<Tensor<T, N>> {
    Tensor::from_slice_on(scheduler, shape, values.as_ref())
}
