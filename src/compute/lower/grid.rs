//! From a work-item's number to the coordinates of its block.

use super::block::{Dimensions, Lane, PerLane};
use super::lowering::{Lowering, below};
use crate::compute::bounds::facts::range_of_size;
use crate::compute::ir::operation::Binary;
use crate::compute::kernel::builder::scopes::Builder;
use crate::compute::kernel::builder::value::Value;
use crate::compute::plan::schedule::{Axis, Digit, Ends, lanes_of};

/// The most that rounding up to whole tiles, work-groups or rounds of workers adds to a count.
const ROUNDING: i128 = 1 << 26;

/// The loops that were opened to reach a work-item's block, and the axes on which it may overlap
/// the block before.
#[derive(Default)]
pub(super) struct Entered {
    pub open_loops: usize,
    /// For each axis whose last block is moved back, each lane's coordinate and the first that is
    /// not of the block before.
    repeated: Vec<(PerLane, Value)>,
}

impl Entered {
    /// Whether a lane is this block's to write, because no earlier, overlapping block has it too.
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
    /// The most that a coordinate can be, or a count of blocks, steps or teams. It allows for such
    /// a count's being rounded up to whole work-groups.
    pub(super) fn greatest_index(&self) -> i128 {
        range_of_size(self.variant.is_short).high + ROUNDING
    }

    /// `number * block + lead`, for a result that is a coordinate or a count.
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

    /// The first coordinate along each of `digits` of the block with this row-major number.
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

    /// Binds the coordinates of the block with this row-major number, and returns the dimensions
    /// that it adds: one for each digit whose block has several lanes.
    pub(super) fn bind_block(&mut self, digits: &[Digit], number: Value) -> Dimensions {
        let starts = self.starts(digits, number);
        digits
            .iter()
            .zip(starts)
            .map(|(digit, start)| self.block.bind(digit.level, start.run(digit.block)))
            .sum()
    }

    /// Binds the coordinates of several numbered blocks along one dimension. Only the last digit
    /// has blocks of more than one index.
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

    /// Turns a work-item's number into its position along each axis. The positions that do blocks
    /// come before those of the remainder. In a tile that passes the end of an axis, a position may
    /// too.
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

    /// The first index of a block.
    pub(super) fn start_of(&mut self, axis: &Axis, block: Value) -> Value {
        let lead = match axis.ends {
            Ends::Remainder { lead, .. } => self.size("lead", lead),
            _ => Value::index(0),
        };
        self.scaled(block, Value::index(axis.block), lead)
    }

    /// The first block of the work-item at a position among an axis's blocks, and the end of its
    /// run.
    pub(super) fn blocks_at(&mut self, axis: &Axis, position: Value) -> [Value; 2] {
        let Some(run) = axis.run else { return [position, position.plus(1)] };
        let (length, blocks) = (self.size("run", run.length), self.size("blocks", run.blocks));
        let first = self.scaled(position, length, Value::index(0));
        let end = self.code.add(first, length);
        [first, self.code.min(end, blocks)]
    }

    /// Binds one numbered block of some axes that have no runs, tiles or remainders.
    pub(super) fn enter_block(&mut self, axes: &[Axis], number: Value) -> Entered {
        let mut entered = Entered::default();
        for (axis, position) in axes.iter().zip(self.positions(axes, number)) {
            self.enter_blocks(&mut entered, axis, position);
        }
        entered
    }

    /// Binds the blocks of the work-item at a position among an axis's blocks.
    pub(super) fn enter_blocks(&mut self, entered: &mut Entered, axis: &Axis, position: Value) {
        let [mut block, end] = self.blocks_at(axis, position);
        if let Some(run) = axis.run {
            block = self.code.open_loop([block, end, Value::index(1)], run.hint);
            entered.open_loops += 1;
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
