//! The plan in which each work-item writes some elements by itself.

use std::ops::Range;

use super::blocks::Blocks;
use super::cut::{Cut, lanes, merge, plain_cuts, without_units};
use super::hardware::power_of_two_below;
use super::planner::{MAX_VECTOR_LANES, Planner, count_of};
use super::schedule::{Map, Plan, Schedule, Strategy, Walk};
use super::sizes::Sizes;
use super::usage::Usage;
use crate::compute::bounds::range;
use crate::compute::ir::operand::{Operand, WIDEST_ACCESS};
use crate::compute::ir::operation::{Level, NodeId};
use crate::compute::kernel::statement::Hint;

/// Roughly how many instructions one work-item's loop should run on a CPU.
const RUN_TIME: f64 = 131072.0;

/// Roughly how many instructions one work-item's loop should run on a CPU if it streams the rows of a
/// matrix. Each work-item starts new streams, which the prefetcher needs time to find.
const STREAM_TIME: f64 = 16.0 * RUN_TIME;

/// Roughly how many instructions take as long as moving one byte, for a CPU and for a GPU. Once a
/// kernel is limited by memory bandwidth, more unrolling gains nothing.
const BYTE_TIME: [f64; 2] = [3.5 / MAX_VECTOR_LANES as f64, 1.5];

/// On a CPU, explicit vectors are used only if they cut the estimated time to this fraction. The
/// driver's compiler vectorises a plain loop by itself, and knows more kinds of access.
const VECTOR_GAIN: f64 = 0.17;

/// The most instructions in an iteration of a CPU's loop that is taken to be bound by memory. The
/// compiler is asked to interleave such a loop.
const LIGHT_STEP: f64 = 32.0;
/// The fewest iterations of a CPU's loop that the compiler is asked to interleave. In a shorter
/// loop, the leftover single iterations cost more than interleaving saves.
const LONG_RUN: usize = 2048;

/// How many rows of a matrix a CPU's work-item streams at once. One stream alone keeps too few reads
/// under way to reach the speed of memory.
const STREAMS: usize = 4;

/// The work-items along a row and across rows that share the cache lines of a transposed read, for
/// a CPU and for a GPU.
const TILES: [[usize; 2]; 2] = [[1, 4], [4, 64]];
/// The most rows that one work-item unrolls for a transposed read, for a CPU and for a GPU.
const MAX_BLOCK_ACROSS: [usize; 2] = [1, 16];

struct MapPlanner<'a> {
    planner: &'a Planner<'a>,
    usage: &'a Usage<'a>,
    /// The index variable that runs along the output's rows.
    row: Level,
}

impl Planner<'_> {
    pub(super) fn map(&self) -> Plan {
        let (usage, mut sizes) = (Usage::of_effect(self), Sizes::default());
        let walks = self.serial_walks(&[], &mut sizes);
        let plan = |cuts: &[Cut]| self.map_of(&usage, cuts, (&walks, &sizes));
        let mut cuts = plain_cuts(0, &self.job.shape);
        if self.is_small {
            if !self.hardware.is_gpu {
                // One work-item is then often enough, and wakes only one thread.
                cuts = merge(&usage, cuts);
                let row = cuts.len() - 1;
                cuts[row].run = Some((self.run_length(&cuts), None));
            }
            return plan(&cuts);
        }

        let mut blocks =
            Blocks::new((self, &usage), merge(&usage, without_units(cuts)), &walks, &plan);
        let row = blocks.unroll_short_axes();
        let planner = MapPlanner { planner: self, usage: &usage, row: blocks.cuts[row].level };
        for cut in blocks.cuts.iter_mut().filter(|cut| !cut.is_whole) {
            *cut = planner.in_blocks(*cut, 1, Some).unwrap_or(*cut);
        }
        match self.hardware.is_gpu {
            true => planner.cut_for_gpu(&mut blocks, row),
            false => planner.cut_for_cpu(&mut blocks, row),
        }
        plan(&blocks.cuts)
    }

    /// How many iterations a CPU's work-item does in its loop, if each is unrolled as `cuts` says.
    pub(super) fn run_length(&self, cuts: &[Cut]) -> usize {
        self.run_length_for(RUN_TIME, cuts)
    }

    /// How many such iterations take roughly `time` instructions.
    fn run_length_for(&self, time: f64, cuts: &[Cut]) -> usize {
        let work = self.work(NodeId(0)..self.graph.end(), &[]);
        let lanes = lanes(cuts) as f64;
        // The remainder does a run's indices one at a time.
        let steps = self.max_steps(work)
            / if self.hardware.loop_limit.is_some() { lanes as usize } else { 1 };
        ((time / (work.time * lanes)) as usize).min(steps).max(1)
    }

    fn map_of(
        &self,
        usage: &Usage<'_>,
        cuts: &[Cut],
        (walks, sizes): (&[(NodeId, Walk)], &Sizes),
    ) -> Plan {
        let (group, mut sizes) = (self.hardware.group, sizes.clone());
        let items: usize = cuts.iter().map(|cut| cut.items().next_multiple_of(cut.tile)).product();
        let map = Map {
            axes: cuts.iter().map(|cut| cut.axis(&mut sizes, self.hardware.is_gpu)).collect(),
            items: sizes.count(items),
            has_remainder: cuts.iter().any(|cut| cut.remainder() > 0),
        };
        let mut interior: Vec<_> =
            self.job.shape.iter().map(|&extent| range::Range::below(extent)).collect();
        // The interior is narrowed only for coordinates that are computed with, which are never
        // merged.
        for cut in
            cuts.iter().filter(|cut| cut.remainder() > 0 && usage.computed >> cut.level & 1 == 1)
        {
            interior[cut.level] =
                range::Range::below(cut.blocks * cut.block).shifted(cut.lead as i128);
        }
        let has_borders = usage.places.iter().any(|&place| self.graph.place(place).edge.is_some());
        let interior = (has_borders && map.has_remainder).then_some(interior);
        let is_long = lanes(cuts).max(self.job.formula.effect.stores().len()) >= MAX_VECTOR_LANES;
        let style = self.style(is_long || usage.has_regions);
        let schedule =
            Schedule { group, style, walks: walks.to_vec(), strategy: Strategy::Map(map) };
        Plan { schedule, sizes, work_groups: items.div_ceil(group), interior }
    }
}

impl MapPlanner<'_> {
    fn cut_for_gpu(&self, blocks: &mut Blocks<'_>, row: usize) {
        let step = self.usage.widest_step(self.row).unwrap_or(f64::MAX);
        self.widen_row(blocks, row, (self.planner.hardware.block_bytes as f64 / step) as usize);
        if let Some(across) = self.transposed_axis(&blocks.cuts, row) {
            self.tile(blocks, row, across);
        }
        self.grow_across_rows(blocks, row);
    }

    fn cut_for_cpu(&self, blocks: &mut Blocks<'_>, row: usize) {
        let across = self.transposed_axis(&blocks.cuts, row);
        blocks.cuts[row].run = Some((1, None));
        let plain = blocks.cuts.clone();
        let lanes = if blocks.streams_rows { STREAMS } else { MAX_VECTOR_LANES };
        self.widen_row(blocks, row, lanes);
        let time = |cuts: &[Cut]| {
            blocks.time_per_index((self.planner.measure)(&(blocks.plan)(cuts)), cuts)
        };
        // A compiler vectorises no run that has loops in it.
        let gain = if self.usage.has_regions { 1.0 } else { VECTOR_GAIN };
        let is_light =
            self.planner.work(NodeId(0)..self.planner.graph.end(), &[]).time <= LIGHT_STEP;
        // OpenCL's longest vector of bytes fills half of a register, and a compiler's all of it.
        let may_gain = !(is_light && self.only_streams_bytes());
        let gains = across.is_some() || may_gain && time(&blocks.cuts) < gain * time(&plain);
        if self.planner.choices.flag(gains) {
            if let Some(across) = across {
                self.tile(blocks, row, across);
            }
            self.grow_across_rows(blocks, row);
        } else {
            blocks.cuts = plain;
        }

        let mut length = if across.is_some() { 4 } else { self.planner.run_length(&blocks.cuts) };
        if blocks.streams_rows {
            let share = blocks.cuts[row].blocks / self.planner.hardware.min_items;
            length = length.max(self.planner.run_length_for(STREAM_TIME, &blocks.cuts).min(share));
        }
        let (length, cut) = (self.planner.choices.pick(length, &[1, 3, 16]), &mut blocks.cuts[row]);
        let is_interleaved = cut.block == 1 && is_light && length.min(cut.blocks) >= LONG_RUN;
        cut.run = Some((length, is_interleaved.then_some(Hint::Interleave)));
        // Starting a work-item takes a tenth as long as a light row of a thousand elements.
        let rows = (length / cut.blocks).max(1);
        if let [.., outer] = &mut blocks.cuts[..row]
            && is_light
            && across.is_none()
            && !outer.is_whole
        {
            outer.run = Some((rows, None));
        }
    }

    /// Whether every read and write moves along the row by one byte for each index.
    fn only_streams_bytes(&self) -> bool {
        let moves_one_byte = |&place| self.usage.step_along_row(place, self.row) == Some(1.0);
        !self.usage.has_regions && self.usage.places.iter().all(moves_one_byte)
    }

    fn grow_across_rows(&self, blocks: &mut Blocks<'_>, row: usize) {
        let floor =
            BYTE_TIME[usize::from(self.planner.hardware.is_gpu)] * self.streamed_bytes() as f64;
        let positions: Vec<usize> = (0..row).collect();
        blocks.grow(&positions, (1, floor), |cut, block| self.in_blocks(cut, block, Some));
    }

    /// The bytes that are read or written for each index.
    fn streamed_bytes(&self) -> usize {
        let job = self.planner.job;
        let streamed = job
            .operands
            .iter()
            .filter(|operand| operand.num_elements() as f64 >= count_of(&job.shape, !0));
        streamed.map(Operand::element_size).sum()
    }

    /// Divides the axis `cut` into unrolled blocks of `block` indices, or returns `None` if too many
    /// indices would be left over. It prefers to cover only the indices whose reads need no border.
    /// `align` moves the first block's start to the next index where stores are aligned.
    fn in_blocks(
        &self,
        cut: Cut,
        block: usize,
        align: impl Fn(usize) -> Option<usize>,
    ) -> Option<Cut> {
        let hardware = self.planner.hardware;
        // A work-item of the remainder would run a block's loops one after another, and hold up the
        // whole launch. But a CPU can make vectors only of a row that has no tests.
        if self.usage.has_regions && (hardware.is_gpu || cut.level != self.row) {
            // Overlapping blocks would read elements of the target that other work-items are
            // writing.
            return cut.covered_by(block, !self.usage.reads_target).filter(|_| align(0) == Some(0));
        }
        [self.interior(&cut), 0..cut.extent].into_iter().find_map(|within| {
            let blocked = cut.in_blocks(block, align(within.start)?..within.end)?;
            (blocked.remainder_share() <= hardware.max_remainder).then_some(blocked)
        })
    }

    /// The indices of the axis `cut` at which no read that moves along it is past its input's edge.
    fn interior(&self, cut: &Cut) -> Range<usize> {
        let Planner { job, graph, proof, .. } = *self.planner;
        let (mut first, mut last) = (0, cut.extent as i128 - 1);
        let bordered = self.usage.places.iter().filter(|&&place| graph.place(place).edge.is_some());
        for &place in bordered {
            for (&index, &extent) in
                graph.place(place).indices.iter().zip(&*job.operand_at(place).shape)
            {
                let step = self
                    .planner
                    .steps()
                    .along(index, cut.level)
                    .filter(|step| step.fract() == 0.0 && *step != 0.0);
                let (Some(step), Some(range)) = (step.map(|step| step as i128), proof.range(index))
                else {
                    continue;
                };
                // How many steps it takes to come inside from the index's least and greatest
                // values.
                let steps =
                    |outside: i128| (outside.max(0) as u128).div_ceil(step.unsigned_abs()) as i128;
                let (below, above) = (steps(-range.low), steps(range.high + 1 - extent as i128));
                let (before, after) = if step > 0 { (below, above) } else { (above, below) };
                (first, last) = (first.max(before), last.min(cut.extent as i128 - 1 - after));
            }
        }
        if first <= last { first as usize..last as usize + 1 } else { 0..0 }
    }

    /// Unrolls the axis at `row` by as many indices, up to `wanted`, as suit the output's
    /// alignment.
    fn widen_row(&self, blocks: &mut Blocks<'_>, row: usize, wanted: usize) {
        let (cuts, spreads) = (blocks.cuts.clone(), blocks.streams_rows);
        let indices: usize =
            cuts.iter().filter(|cut| !cut.is_whole).map(|cut| cut.extent).product();
        blocks.lengthen(
            row,
            wanted.min(indices / self.planner.hardware.min_items),
            |cut, block| {
                let align = |first| self.aligned_start(&cuts, row, block, first);
                let blocked = self.in_blocks(cut, block, align)?;
                if spreads { blocked.spread() } else { Some(blocked) }
            },
        );
    }

    /// The first index from `first` on at which a store of `block` elements is aligned in every row
    /// of the output. A GPU does unaligned wide stores more slowly than single elements.
    fn aligned_start(&self, cuts: &[Cut], row: usize, block: usize, first: usize) -> Option<usize> {
        if !self.planner.hardware.is_gpu {
            return Some(first);
        }
        let place = self.planner.job.formula.effect.stores()[0].place;
        let (target, pixel) = (
            self.planner.job.operand_at(place),
            self.usage.step_along_row(place, self.row)? as usize,
        );
        let alignment = 1 << ((block * pixel) | WIDEST_ACCESS).trailing_zeros();
        let rows_agree = target.strides[self.row] == pixel
            && cuts[..row]
                .iter()
                .all(|outer| target.strides[outer.level].is_multiple_of(alignment));
        (first..first + block).find(|start| {
            rows_agree && (target.misalignment + start * pixel).is_multiple_of(alignment)
        })
    }

    /// Finds a transposed read: one that is contiguous along another axis than the target's rows.
    /// Returns that axis's position in `cuts`, and the bytes that one step along it moves the read.
    fn transposed_axis(&self, cuts: &[Cut], row: usize) -> Option<(usize, f64)> {
        let mut scattered = self.usage.places.iter().copied().filter(|&place| {
            self.usage.depends(place, self.row)
                && self.usage.step_along_row(place, self.row).is_none()
        });
        scattered.find_map(|place| {
            let mut open = (0..row).filter(|&position| !cuts[position].is_whole);
            open.find_map(|position| {
                Some((position, self.usage.step_along_row(place, cuts[position].level)?))
            })
        })
    }

    /// Tiles a transposed read: unrolls and groups work-items along both the axes `row` and
    /// `across`, so that the read and the write both use whole cache lines.
    fn tile(&self, blocks: &mut Blocks<'_>, row: usize, (across, step): (usize, f64)) {
        let (hardware, kind) = (self.planner.hardware, usize::from(self.planner.hardware.is_gpu));
        let wanted = (hardware.block_bytes as f64 / step) as usize;
        blocks.lengthen(across, wanted.min(MAX_BLOCK_ACROSS[kind]), |cut, block| {
            self.in_blocks(cut, block, Some)
        });
        // What a block leaves of a cache line goes to the work-items that run next.
        let left = wanted / blocks.cuts[across].block;
        let [along, across_rows] = TILES[kind];
        let across_rows =
            if hardware.is_gpu { across_rows } else { across_rows.saturating_mul(left.max(1)) };
        for (position, tile) in [(row, along), (across, across_rows)] {
            blocks.cuts[position].tile =
                power_of_two_below(tile.min(blocks.cuts[position].items()));
        }
    }
}
