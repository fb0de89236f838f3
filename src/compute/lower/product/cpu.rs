//! Multiplying tiles with a CPU's vectors. One work-item has the whole tile, whose sums stay in
//! local memory while blocks of them pass through the registers.

use super::tile::{Runs, Tile};
use crate::compute::bounds::range::Range;
use crate::compute::kernel::builder::memory::Address;
use crate::compute::kernel::builder::scopes::Builder;
use crate::compute::kernel::builder::value::Value;
use crate::compute::kernel::statement::Hint;
use crate::compute::lower::lowering::Lowering;
use crate::compute::plan::schedule::lanes_of;
use crate::compute::plan::sizes::Size;
use crate::compute::plan::tiling::CPU_PADDING;

/// How many rows or columns of a matrix that are not neighbours in memory are copied to local
/// memory together, so that they share the index arithmetic along the summed axis.
const SCATTERED: usize = 4;

impl Lowering<'_> {
    /// Emits a CPU's code for one tile of a matrix product. The tile has `used` rows and columns of
    /// results, of which vector registers hold `each` at a time.
    pub(super) fn multiply_with_vectors(
        &mut self,
        tile: Tile<'_>,
        each: [usize; 2],
        used: [Size; 2],
    ) {
        let (product, scalar) = (tile.product, tile.first_sum.scalar);
        let ([height, width], step) =
            (product.sides.each_ref().map(|side| side.tile), product.step);
        let arrays = [
            ("rows", (height + CPU_PADDING) * step),
            ("columns", width * step),
            ("sums", height * width),
        ];
        let [rows, columns, sums] =
            arrays.map(|(name, elements)| self.code.local_array(name, elements * scalar.size()));
        // The columns and the sums are in panels as wide as the registers, so that a block reads
        // each in one run.
        let in_panels = |code: &mut Builder, array, [column, row]: [Value; 2], num_rows: usize| {
            let (panel, in_panel) = code.div_rem(column, Value::index(each[1]));
            let row = code.multiply_add(panel, Value::index(num_rows), row);
            let index = code.multiply_add(row, Value::index(each[1]), in_panel);
            code.element(array, index, scalar)
        };
        let factor_at = |code: &mut Builder, side: usize, [along, depth]: [Value; 2]| {
            let index = match (side, product.sides[0].is_depth_fast) {
                (0, true) => code.multiply_add(along, Value::index(step), depth),
                (0, false) => code.multiply_add(depth, Value::index(height + CPU_PADDING), along),
                _ => return in_panels(code, columns, [along, depth], step),
            };
            code.element(rows, index, scalar)
        };
        let sums_at = |code: &mut Builder,
                       [row, column]: [Value; 2],
                       [num_rows, num_columns]: [usize; 2]|
         -> Vec<Address> {
            let positions = row
                .run(num_rows)
                .flat_map(|row| column.run(num_columns).map(move |column| [column, row]));
            positions.map(|position| in_panels(code, sums, position, height)).collect()
        };
        let lengths = [0, 1].map(|side| {
            let (count, used) =
                (self.size("count", product.sides[side].count), self.size("tile", used[side]));
            let left = self.code.sub(count, tile.origin[side]);
            self.code.min(left, used).within(Range { low: 1, ..used.range() })
        });

        self.for_each_block(lengths, each, |this, corner| {
            let addresses = sums_at(&mut this.code, corner, each);
            this.code.store(addresses.iter().map(|address| address.write(tile.first_sum)));
        });
        let number = self.code.open_loop([tile.steps[0], tile.steps[1], Value::index(1)], None);
        let (origin, depth) = (
            self.scaled(number, Value::index(step), Value::index(0)),
            self.size("depth", product.depth),
        );
        let left = self.code.sub(depth, origin);
        let terms =
            self.code.min(left, Value::index(step)).within(Range { low: 1, high: step as i128 });
        for side in [0, 1] {
            let (blocks, _) = self
                .code
                .div_rem(lengths[side].plus(each[side] as i128 - 1), Value::index(each[side]));
            let padded = self.code.mul(blocks, Value::index(each[side]));
            self.stage_in_loops(
                (&tile, side),
                [padded, terms],
                (origin, each[side]),
                &|code, positions| factor_at(code, side, positions),
            );
        }
        self.for_each_block(lengths, each, |this, corner| {
            let addresses = sums_at(&mut this.code, corner, each);
            let first: Vec<Value> =
                addresses.iter().map(|&address| this.code.load(address, 0, scalar)).collect();
            let block = this.code.variables("sum", &first);
            let term = this
                .code
                .open_loop([Value::index(0), terms, Value::index(1)], Some(Hint::Unroll(2)));
            // With addresses of 32 bits, the compiler would widen each again at every step.
            let term = this.code.lengthened(term);
            let mut values = this.code.get(&block);
            for (position, sum) in values.iter_mut().enumerate() {
                let factors = [position / each[1], position % each[1]];
                let factors = [0, 1].map(|side| {
                    let address = factor_at(
                        &mut this.code,
                        side,
                        [corner[side].plus(factors[side] as i128), term],
                    );
                    this.code.load(address, 0, scalar)
                });
                *sum = this.add_product(&tile, factors, *sum);
            }
            this.code.set(&block, &values);
            this.code.close();
            let values = this.code.get(&block);
            this.code
                .store(addresses.iter().zip(values).map(|(address, value)| address.write(value)));
        });
        self.code.close();

        let run = lanes_of(&product.sides[1].result_digits);
        self.counting(lengths[0], 1, |this, row| {
            this.counting(lengths[1], run, |this, column| {
                let addresses = sums_at(&mut this.code, [row, column], [1, run]);
                let values: Vec<Value> = addresses
                    .into_iter()
                    .map(|address| this.code.load(address, 0, scalar))
                    .collect();
                this.write_results(&Tile { is_inside: true, ..tile }, [&[row], &[column]], &values);
            });
        });
    }

    /// Emits loops that cover `lengths` rows and columns in rectangles of `each`, rows innermost.
    /// `lower` gets a rectangle's first row and column, and emits the body.
    fn for_each_block(
        &mut self,
        lengths: [Value; 2],
        each: [usize; 2],
        lower: impl FnOnce(&mut Self, [Value; 2]),
    ) {
        self.counting(lengths[1], each[1], |this, column| {
            this.counting(lengths[0], each[0], |this, row| lower(this, [row, column]));
        });
    }

    /// Emits loops that fill local memory with a tile of one factor of a matrix product. `lengths`
    /// has its rows or columns, a multiple of `block`, and its length along the summed axis from
    /// `origin`.
    fn stage_in_loops(
        &mut self,
        (tile, side): (&Tile<'_>, usize),
        lengths: [Value; 2],
        (origin, block): (Value, usize),
        address: &dyn Fn(&mut Builder, [Value; 2]) -> Address,
    ) {
        let own = &tile.product.sides[side];
        let runs = own.digits.each_ref().map(|digits| lanes_of(digits));
        let together = if runs == [1, 1] { SCATTERED.min(block) } else { 1 };
        // The inner loop follows the factor's rows in memory, if it has any.
        let inner = usize::from(runs[0] == 1);
        let steps = [runs[0] * together, runs[1]];
        self.counting(lengths[1 - inner], steps[1 - inner], |this, outer| {
            this.counting(lengths[inner], steps[inner], |this, counter| {
                let [along, depth] = if inner == 1 { [outer, counter] } else { [counter, outer] };
                let starts: Vec<Value> = along.run(together).collect();
                let runs = [
                    this.runs_along(tile, side, &starts),
                    Runs { starts: &[depth], origin, count: None },
                ];
                let stores = this.stage((tile, side), runs, address);
                this.code.commit(stores);
            });
        });
    }
}
