//! Choosing the tiles of a product, and into how many parts to split its depth.

use super::hardware::{Hardware, WARP, halvings};

/// The sizes of a matrix product. Each array of two is for its rows and for its columns.
#[derive(Clone, Copy, Debug)]
pub(super) struct Problem {
    pub counts: [usize; 2],
    pub depth: usize,
    pub batch: usize,
    /// The bytes of one accumulator.
    pub sum_bytes: usize,
    /// The bytes of one element of a factor, if the matrix units (tensor cores) can take its type.
    pub matrix_bytes: Option<usize>,
    /// Roughly the instructions that it takes to put one element of a factor into local memory.
    pub staging: [f64; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Tiling {
    pub tile: [usize; 2],
    /// The rows and columns of results that one work-item computes, or on the matrix units one
    /// warp.
    pub each: [usize; 2],
    /// How much of the product's inner dimension (K) is in local memory at a time.
    pub step: usize,
    pub uses_matrix_units: bool,
}

/// The tilings of a matrix product for a GPU's ordinary arithmetic: the rows and columns of a
/// work-group's results, and of each work-item's.
const REGISTER_TILES: [([usize; 2], [usize; 2]); 13] = [
    ([128, 128], [8, 8]),
    ([128, 64], [8, 8]),
    ([64, 128], [8, 8]),
    ([128, 64], [8, 4]),
    ([64, 128], [4, 8]),
    ([64, 64], [8, 4]),
    ([64, 64], [4, 4]),
    ([64, 64], [8, 8]),
    ([32, 64], [4, 4]),
    ([64, 32], [4, 4]),
    ([32, 32], [4, 4]),
    ([16, 16], [2, 2]),
    ([8, 8], [2, 4]),
];

/// The tilings of a matrix product for the matrix units (tensor cores): the rows and columns of a
/// work-group's results, and of each warp's.
const MATRIX_TILES: [([usize; 2], [usize; 2]); 9] = [
    ([128, 256], [64, 64]),
    ([256, 128], [64, 64]),
    ([128, 128], [64, 64]),
    ([128, 128], [64, 32]),
    ([128, 64], [32, 32]),
    ([64, 128], [32, 32]),
    ([64, 64], [32, 32]),
    ([32, 64], [16, 32]),
    ([32, 32], [16, 16]),
];

/// The padding, in elements, of each row of a factor's tile. It puts the elements of a column in
/// different banks of local memory.
pub(in crate::compute) const PADDING: usize = 4;

/// The instructions that a GPU's compute unit runs in a cycle, over all its work-items.
const INSTRUCTIONS_PER_CYCLE: f64 = 128.0;
/// The products of two-byte factors that a compute unit's matrix units do in a cycle.
const MATRIX_PRODUCTS_PER_CYCLE: f64 = 1280.0;
/// The bytes that a GPU's compute unit gets from the last-level cache in a cycle.
const BYTES_PER_CYCLE: f64 = 24.0;

/// The GPU cycles that a load from global memory takes to arrive.
const LOAD_CYCLES: f64 = 600.0;
/// The GPU cycles that launching another kernel costs.
const LAUNCH_CYCLES: f64 = 5000.0;

/// The 32-bit registers of a GPU's compute unit.
const REGISTERS: usize = 1 << 16;
/// The registers that a work-item of a matrix product needs besides its accumulators.
const SPARE_REGISTERS: usize = 64;

impl Tiling {
    pub fn group(&self) -> usize {
        let holders = self.tile[0] / self.each[0] * (self.tile[1] / self.each[1]);
        if self.uses_matrix_units { holders * WARP } else { holders }
    }

    /// The bytes of one element of a factor in local memory.
    pub fn element_bytes(&self, problem: &Problem) -> usize {
        problem.matrix_bytes.filter(|_| self.uses_matrix_units).unwrap_or(problem.sum_bytes)
    }

    /// The local memory that the tiles take on a GPU. They are double-buffered: one is filled while
    /// the other is multiplied.
    fn local_bytes(&self, problem: &Problem) -> usize {
        let padding = if self.uses_matrix_units { 0 } else { 2 * PADDING };
        2 * (self.tile[0] + self.tile[1] + padding) * self.step * self.element_bytes(problem)
    }

    /// Roughly the cycles that a GPU takes for the matrix product with this tiling, with the inner
    /// dimension split into `parts` (split-K).
    fn cycles(&self, problem: &Problem, parts: usize, hardware: &Hardware) -> f64 {
        let [rows, columns] = self.tile.map(|side| side as f64);
        let (step, bytes) = (self.step as f64, self.element_bytes(problem) as f64);
        let [each_rows, each_columns] = self.each.map(|side| side as f64);
        // Each word that is read from local memory costs about as much as a product.
        let reads = 1.0 / each_rows + 1.0 / each_columns;
        let multiplying = rows
            * columns
            * step
            * match self.uses_matrix_units {
                true => bytes / 2.0 * (1.0 + 8.0 * reads) / MATRIX_PRODUCTS_PER_CYCLE,
                false => (1.0 + 0.75 * reads) / INSTRUCTIONS_PER_CYCLE,
            };
        let staging = (rows * problem.staging[0]
            + columns * problem.staging[1]
            + 16.0 * self.group() as f64 / step)
            * step
            / INSTRUCTIONS_PER_CYCLE;
        let busy = (multiplying + staging).max((rows + columns) * step * bytes / BYTES_PER_CYCLE);

        let tiles: f64 =
            (0..2).map(|side| problem.counts[side].div_ceil(self.tile[side]) as f64).product();
        let groups =
            (tiles * (problem.batch * parts) as f64 / hardware.compute_units as f64).ceil();
        let registers =
            self.tile[0] * self.tile[1] * problem.sum_bytes / 4 + self.group() * SPARE_REGISTERS;
        let resident = (REGISTERS / registers).max(1) as f64;
        let warps = (groups.min(resident) * self.group() as f64 / WARP as f64).min(8.0);
        let waves = (groups / resident).ceil();
        let per_step = (groups * busy * (8.0 / warps).powf(0.4)).max(waves * LOAD_CYCLES);
        let steps = problem.depth.div_ceil(self.step).div_ceil(parts) as f64;
        let writing = groups * rows * columns * problem.sum_bytes as f64 / BYTES_PER_CYCLE;
        let combining = if parts > 1 { LAUNCH_CYCLES + writing } else { 0.0 };
        steps * per_step + waves * 2.0 * LOAD_CYCLES + writing + combining
    }
}

/// The tilings of a matrix product that a GPU has room for, quickest first, each with the best of
/// the split-K counts in `parts`.
pub(super) fn for_gpu(
    problem: &Problem,
    parts: &[usize],
    hardware: &Hardware,
) -> Vec<(Tiling, usize)> {
    let tilings =
        |tiles: &'static [([usize; 2], [usize; 2])], steps: [usize; 3], uses_matrix_units| {
            tiles.iter().flat_map(move |&(tile, each)| {
                steps.map(|step| Tiling { tile, each, step, uses_matrix_units })
            })
        };
    let on_units = problem
        .matrix_bytes
        .map(|bytes| tilings(&MATRIX_TILES, [32, 64, 128].map(|depth| depth / bytes), true));
    let fits = |tiling: &Tiling| {
        let (group, results) = (tiling.group(), tiling.tile[0] * tiling.tile[1]);
        // The next tile of the factors waits in registers, and each work-item loads some of both.
        let staged_words =
            (tiling.tile[0] + tiling.tile[1]) * tiling.step * tiling.element_bytes(problem) / 4;
        group <= hardware.group
            && tiling.local_bytes(problem) <= hardware.local_bytes
            && tiling.tile.iter().all(|side| side * tiling.step >= group)
            && staged_words <= 32 * group
            && results * problem.sum_bytes <= 512 * group
    };
    let timed = |tiling: Tiling| {
        let useful = parts
            .iter()
            .filter(|&&each| each == parts[0] || each <= problem.depth / tiling.step / 2);
        let times = useful.map(|&parts| (tiling.cycles(problem, parts, hardware), tiling, parts));
        times.min_by(|a, b| a.0.total_cmp(&b.0))
    };
    let all = tilings(&REGISTER_TILES, [8, 16, 4], false).chain(on_units.into_iter().flatten());
    let mut timed: Vec<_> = all.filter(fits).filter_map(timed).collect();
    timed.sort_by(|a, b| a.0.total_cmp(&b.0));
    timed.into_iter().map(|(_, tiling, parts)| (tiling, parts)).collect()
}

/// The largest tiling of a matrix product for which a CPU's local memory holds a tile of each
/// factor and one of sums.
pub(super) fn for_cpu(problem: &Problem, hardware: &Hardware) -> Option<Tiling> {
    const MAX_TILE: usize = 256;

    // Two vectors across, and as many rows as leave registers for the factors.
    let lanes = hardware.register_lanes * 4 / problem.sum_bytes;
    let each = [if hardware.register_lanes >= 16 { 8 } else { 4 }, 2 * lanes];
    let tiling = |side: usize| Tiling {
        tile: [side; 2],
        each,
        step: (side / 2).max(16),
        uses_matrix_units: false,
    };
    let fits = |Tiling { tile: [side, _], step, .. }: &Tiling| {
        (side * side + (2 * side + CPU_PADDING) * step) * problem.sum_bytes <= hardware.local_bytes
    };
    halvings(MAX_TILE).filter(|&side| side >= each[0].max(each[1]).max(16)).map(tiling).find(fits)
}

/// The padding, in elements, of each row of a CPU's tile. It keeps the rows from all falling in one
/// set of the cache.
pub(in crate::compute) const CPU_PADDING: usize = 16;

/// How many rows and columns of each tile of a matrix product a CPU uses, so that its threads get
/// equal work.
pub(super) fn balanced(problem: &Problem, tiling: &Tiling, hardware: &Hardware) -> [usize; 2] {
    let mut tiles = [0, 1].map(|side| problem.counts[side].div_ceil(tiling.tile[side]));
    let used = |tiles: [usize; 2]| {
        [0, 1].map(|side| {
            problem.counts[side].div_ceil(tiles[side]).next_multiple_of(tiling.each[side])
        })
    };
    loop {
        let (groups, now) = (problem.batch.saturating_mul(tiles[0] * tiles[1]), used(tiles));
        let longer = usize::from(now[1] > now[0]);
        let is_even = groups >= hardware.min_items || groups.is_multiple_of(hardware.compute_units);
        if is_even || now[longer] <= 2 * tiling.each[longer] {
            return now;
        }
        tiles[longer] += 1;
    }
}
