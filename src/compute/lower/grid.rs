//! From a work-item's number to the coordinates of its block.

use super::block::{Dimensions, Lane, PerLane};
use super::lowering::{Lowering, below};
use crate::compute::bounds::facts::range_of_size;
use crate::compute::ir::operation::Binary;
use crate::compute::kernel::builder::scopes::Builder;
use crate::compute::kernel::builder::value::Value;
use crate::compute::plan::schedule::{Axis, Digit, Ends, lanes_of};

/// The most that a count of indices grows when it is rounded up to a multiple of a tile's size, a
/// work-group's, or the number of work-items that share a loop.
const ROUNDING: i128 = 1 << 26;

/// What was emitted to reach a work-item's block (the indices that it computes in unrolled code):
/// the loops left open, and the axes on which the block may overlap the previous one.
#[derive(Default)]
pub(super) struct Entered {
    pub open_loops: usize,
    /// An entry for each axis whose last group of unrolled indices is moved back to stay in bounds:
    /// the indices, and the first index that the previous group does not cover.
    repeated: Vec<(PerLane, Value)>,
}

impl Entered {
    /// Whether to write the result for `lane`, one of a work-item's unrolled indices: false if an
    /// earlier, overlapping group of indices covers it too.
    pub fn is_new(&self, code: &mut Builder, lane: &Lane) -> Value {
        let tests: Vec<Value> = self
            .repeated
            .iter()
            .map(|(own, first)| code.binary(Binary::LessOrEqual, *first, own.at(lane)))
            .collect();
        code.all(tests)
    }
}

impl Lowering<'_> {
    /// An upper bound on every index, and on every count of loop steps or work-items, in the
    /// kernel. It allows for counts that are rounded up to whole work-groups.
    pub(super) fn greatest_index(&self) -> i128 {
        range_of_size(self.variant.is_short).high + ROUNDING
    }

    /// Emits `number * block + lead`, whose result must be an index or a count, and so is known to
    /// be from 0 to `greatest_index()`.
    pub(super) fn scaled(&mut self, number: Value, block: Value, lead: Value) -> Value {
        self.code.mul_plus([number, block, lead], self.greatest_index())
    }

    /// Decomposes `number` into mixed-radix digits, outermost first. A digit whose radix is `None`
    /// is always 0. The number is below the product of the radices.
    pub(super) fn digits(&mut self, mut number: Value, radices: &[Option<Value>]) -> Vec<Value> {
        let mut digits = vec![Value::index(0); radices.len()];
        let outermost = radices.iter().position(Option::is_some);
        for (position, radix) in radices.iter().enumerate().rev() {
            match *radix {
                Some(radix) if Some(position) == outermost => {
                    digits[position] = number.within(below(radix))
                }
                Some(radix) => (number, digits[position]) = self.code.div_rem(number, radix),
                None => {}
            }
        }
        digits
    }

    /// Splits the row-major `number` of a block (the indices that one work-item computes in
    /// unrolled code) into the block's first index along each axis in `digits`.
    fn starts(&mut self, digits: &[Digit], number: Value) -> Vec<Value> {
        let radices: Vec<_> = digits
            .iter()
            .map(|digit| digit.radix.map(|radix| self.size("blocks", radix)))
            .collect();
        let numbers = self.digits(number, &radices);
        let start = |(digit, number): (&Digit, Value)| {
            let lead = digit.lead.map_or(Value::index(0), |lead| self.size("lead", lead));
            let start = self.scaled(number, Value::index(digit.block), lead);
            self.code.named("index", start)
        };
        digits.iter().zip(numbers).map(start).collect()
    }

    /// Sets the index variables to those of a block (the indices that one work-item computes in
    /// unrolled code), given its row-major `number`. Returns the unrolled dimensions that this
    /// adds.
    pub(super) fn bind_block(&mut self, digits: &[Digit], number: Value) -> Dimensions {
        let starts = self.starts(digits, number);
        digits
            .iter()
            .zip(starts)
            .map(|(digit, start)| self.block.bind(digit.level, start.run(digit.block)))
            .sum()
    }

    /// Sets the index variables to several runs of indices, given each run's row-major number, and
    /// unrolls them all along one new dimension. A run extends only along the last axis in
    /// `digits`.
    pub(super) fn bind_blocks(&mut self, digits: &[Digit], numbers: &[Value]) -> Dimensions {
        let run = lanes_of(digits);
        let starts: Vec<Vec<Value>> =
            numbers.iter().map(|&number| self.starts(digits, number)).collect();
        let dimension = self.block.add_dimension(numbers.len() * run);
        for (position, digit) in digits.iter().enumerate() {
            let steps = |start: &Vec<Value>| {
                (0..run)
                    .map(|step| start[position].plus((step % digit.block) as i128))
                    .collect::<Vec<_>>()
            };
            self.block.bind_along(digit.level, dimension, starts.iter().flat_map(steps).collect());
        }
        dimension
    }

    /// Splits a work-item's number into its position along each axis. The positions that compute
    /// whole unrolled groups of indices come before those that compute the leftover indices. A
    /// position may be past the axis's end, if its tile of work-items overhangs.
    pub(super) fn positions(&mut self, axes: &[Axis], mut number: Value) -> Vec<Value> {
        let mut in_tile = vec![Value::index(0); axes.len()];
        for (position, axis) in axes.iter().enumerate().rev() {
            (number, in_tile[position]) = self.code.div_rem(number, Value::index(axis.tile));
        }
        let radices: Vec<_> = axes
            .iter()
            .map(|axis| (axis.ends != Ends::Whole).then(|| self.size("tiles", axis.tiles)))
            .collect();
        let tiles = self.digits(number, &radices);
        (0..axes.len())
            .map(|axis| self.scaled(tiles[axis], Value::index(axes[axis].tile), in_tile[axis]))
            .collect()
    }

    /// The first index along `axis` of the unrolled group of indices whose number is `block`.
    pub(super) fn start_of(&mut self, axis: &Axis, block: Value) -> Value {
        let lead = self.lead_of(axis);
        self.scaled(block, Value::index(axis.block), lead)
    }

    /// The index along `axis` at which its first unrolled group of indices starts.
    fn lead_of(&mut self, axis: &Axis) -> Value {
        match axis.ends {
            Ends::Remainder { lead, .. } => self.size("lead", lead),
            _ => Value::index(0),
        }
    }

    /// The start and the end of the blocks (unrolled groups of indices) that the work-item at
    /// `position` along `axis` computes.
    pub(super) fn blocks_at(&mut self, axis: &Axis, position: Value) -> [Value; 2] {
        let Some(run) = axis.run else { return [position, position.plus(1)] };
        let (length, blocks) = (self.size("run", run.length), self.size("blocks", run.blocks));
        let first = self.scaled(position, length, Value::index(0));
        let end = self.code.add(first, length);
        [first, self.code.min(end, blocks)]
    }

    /// Sets the index variables to those of block `number`, a group of indices that is computed in
    /// unrolled code. `axes` must have no loops over blocks, no tiles and no leftover indices.
    pub(super) fn enter_block(&mut self, axes: &[Axis], number: Value) -> Entered {
        let mut entered = Entered::default();
        for (axis, position) in axes.iter().zip(self.positions(axes, number)) {
            self.enter_blocks(&mut entered, axis, position);
        }
        entered
    }

    /// Sets the index variable of `axis` to the unrolled indices of the work-item at `position`.
    /// Opens a loop if the work-item computes several such groups.
    pub(super) fn enter_blocks(&mut self, entered: &mut Entered, axis: &Axis, position: Value) {
        let [mut block, end] = self.blocks_at(axis, position);
        if let Some(run) = axis.run {
            block = self.code.open_loop([block, end, Value::index(1)], run.hint);
            entered.open_loops += 1;
        }
        if let Some(spacing) = axis.spacing {
            let (spacing, lead) = (self.size("spacing", spacing), self.lead_of(axis));
            let first = self.scaled(block, Value::index(1), lead);
            let index = |lane| self.scaled(Value::index(lane), spacing, first);
            let indices: Vec<Value> = (0..axis.block).map(index).collect();
            self.block.bind(axis.level, indices.into_iter());
            return;
        }
        let unmoved = self.start_of(axis, block);
        let start = match axis.ends {
            Ends::Overlap { last_start } => {
                let last_start = self.size("last_start", last_start);
                self.code.min(unmoved, last_start)
            }
            _ => unmoved,
        };
        let start = self.code.named("index", start);
        self.block.bind(axis.level, start.run(axis.block));
        if let Ends::Overlap { .. } = axis.ends {
            entered.repeated.push((self.block.coordinate(axis.level), unmoved));
        }
    }
}
