//! What every engine does with a tile: finding it, filling it with factors, and writing its
//! results.

use crate::compute::bounds::range::Range;
use crate::compute::ir::operation::{Binary, Unary};
use crate::compute::ir::region::Combine;
use crate::compute::ir::scalar::Scalar;
use crate::compute::kernel::builder::memory::{Address, PendingStores, Write};
use crate::compute::kernel::builder::scopes::Builder;
use crate::compute::kernel::builder::value::Value;
use crate::compute::kernel::expression::WorkItem;
use crate::compute::lower::block::Dimensions;
use crate::compute::lower::lowering::Lowering;
use crate::compute::lower::terms::widened;
use crate::compute::plan::schedule::{Digit, Engine, Product, Terms, lanes_of};

/// The rectangle of a matrix product's results that one work-group computes.
#[derive(Clone, Copy)]
pub(super) struct Tile<'p> {
    pub product: &'p Product,
    /// The tile's first row and first column.
    pub origin: [Value; 2],
    /// The start and the end of the work-group's steps along the product's summed axis.
    pub steps: [Value; 2],
    /// The initial value of each result's accumulator.
    pub first_sum: Value,
    /// Whether the code being emitted touches only rows and columns that are inside the matrix, and
    /// so needs no bounds tests.
    pub is_inside: bool,
}

/// Runs of consecutive positions along one axis of a matrix product's tile: its rows, its columns
/// or the summed axis.
#[derive(Clone, Copy)]
pub(super) struct Runs<'a> {
    /// The position in the tile at which each run starts.
    pub starts: &'a [Value],
    /// Where the tile starts along the whole matrix's axis.
    pub origin: Value,
    /// The length of the whole matrix's axis. `None` if the tile is known to end within it.
    pub count: Option<Value>,
}

impl Lowering<'_> {
    pub(in crate::compute::lower) fn product(&mut self, product: &Product) {
        let tile = self.find_tile(product);
        match product.engine {
            Engine::Registers { each } => self.multiply_in_registers(tile, each),
            Engine::MatrixUnits { each } => self.multiply_on_matrix_units(tile, each),
            Engine::Vectors { each, used } => self.multiply_with_vectors(tile, each, used),
        }
    }

    /// Emits the code that finds which tile of a matrix product the work-group computes, and sets
    /// the index variables of the batch axes.
    fn find_tile<'p>(&mut self, product: &'p Product) -> Tile<'p> {
        let mut number =
            self.code.work_item(WorkItem::Group, Range { low: 0, high: self.greatest_index() });
        let mut origin = [Value::index(0); 2];
        for side in [1, 0] {
            let tiles = self.size("tiles", product.sides[side].tiles);
            let (outer, own) = self.code.div_rem(number, tiles);
            let length = match product.engine {
                Engine::Vectors { used, .. } => self.size("tile", used[side]),
                _ => Value::index(product.sides[side].tile),
            };
            let start = self.scaled(own, length, Value::index(0));
            (number, origin[side]) =
                (outer, self.code.named(["first_row", "first_column"][side], start));
        }
        self.bind_block(&product.batch, number);

        let mut steps = [Value::index(0), self.size("steps", product.steps)];
        let lane = self.block.lanes(0)[0];
        if product.is_partial {
            let each = self.size("steps_each", product.steps_each);
            let first = self.scaled(self.block.coordinate(0).at(&lane), each, Value::index(0));
            let end = self.code.add(first, each);
            steps = [first, self.code.min(end, steps[1])];
        }
        let first_sum = match product.terms {
            Terms::Dot(factor) => Value::constant(Combine::sum_of_products(factor), 0),
            Terms::InOrder(first) => {
                self.evaluate(&[first]);
                self.block.value(first, &lane)
            }
        };
        Tile { product, origin, steps, first_sum, is_inside: false }
    }

    /// Describes the runs that begin at `starts` along a tile's rows (side 0) or columns (side 1).
    pub(super) fn runs_along<'a>(
        &mut self,
        tile: &Tile<'_>,
        side: usize,
        starts: &'a [Value],
    ) -> Runs<'a> {
        let own = &tile.product.sides[side];
        Runs {
            starts,
            origin: tile.origin[side],
            count: (!own.is_exact && !tile.is_inside).then(|| self.size("count", own.count)),
        }
    }

    /// Sets the index variables in `digits` to every position in `runs`, unrolled along one new
    /// dimension. Returns that dimension, and whether each run is in bounds: one past the end of
    /// the matrix repeats the last.
    fn bind_runs(&mut self, digits: &[Digit], runs: Runs<'_>) -> (Dimensions, Vec<Value>) {
        let length = Value::index(lanes_of(digits));
        let (mut numbers, mut are_real) = (Vec::new(), Vec::new());
        for &start in runs.starts {
            let position = self.scaled(runs.origin, Value::index(1), start);
            let inside =
                runs.count.map_or(position, |count| self.code.min(position, count.plus(-1)));
            are_real.push(
                runs.count.map_or(Value::truth(true), |count| self.code.less(position, count)),
            );
            numbers.push(self.code.binary(
                Binary::Div,
                inside.within(Range { low: 0, ..inside.range() }),
                length,
            ));
        }
        (self.bind_blocks(digits, &numbers), are_real)
    }

    /// Computes elements of a matrix product's left (`side` 0) or right factor, and returns their
    /// stores to local memory. `runs` has their rows or columns, and their positions along the
    /// summed axis. `address` gives where the element at such a pair of positions goes.
    pub(super) fn stage(
        &mut self,
        (tile, side): (&Tile<'_>, usize),
        runs: [Runs<'_>; 2],
        address: &dyn Fn(&mut Builder, [Value; 2]) -> Address,
    ) -> PendingStores {
        let own = &tile.product.sides[side];
        let (lengths, fast) =
            (own.digits.each_ref().map(|digits| lanes_of(digits)), usize::from(own.is_depth_fast));
        let (values, are_terms) = self.scoped(|this| {
            let mut bound =
                [1 - fast, fast].map(|which| this.bind_runs(&own.digits[which], runs[which]));
            this.evaluate(&[own.factor]);
            let values = this.block.values(own.factor, &this.block.lanes(bound[0].0 | bound[1].0));
            (values, std::mem::take(&mut bound[fast].1))
        });
        let values: Vec<Value> = match (tile.product.terms, tile.product.engine) {
            (Terms::InOrder(_), _) | (_, Engine::MatrixUnits { .. }) => values,
            (Terms::Dot(factor), _) => {
                values.into_iter().map(|value| widened(&mut self.code, value, factor)).collect()
            }
        };
        // Adding -0 changes no sum, whereas adding 0 changes a sum of -0.
        let zero = Value::constant(values[0].scalar, 0);
        let is_negative =
            side == 0 && zero.scalar.is_float() && matches!(tile.product.terms, Terms::InOrder(_));
        let zero =
            if is_negative { self.code.unary(Unary::Negate, zero, zero.scalar) } else { zero };

        let counts = [0, 1].map(|which| runs[which].starts.len() * lengths[which]);
        let mut writes = Vec::new();
        let values = if self.variant.schedule.style.vector_lanes > 1 {
            self.code.through_vectors(&values)
        } else {
            values
        };
        for (number, value) in values.into_iter().enumerate() {
            let mut steps = [number / counts[fast]; 2];
            steps[fast] = number % counts[fast];
            let positions = [0, 1].map(|which| {
                runs[which].starts[steps[which] / lengths[which]]
                    .plus((steps[which] % lengths[which]) as i128)
            });
            let value = self.code.select(are_terms[steps[1] / lengths[1]], value, zero);
            writes.push(address(&mut self.code, positions).write(value));
        }
        let writes = in_whole_words(&mut self.code, writes);
        self.code.prepare_stores(writes)
    }

    /// Emits `sum + row * column`. It may be fused if the user wrote a dot product, but not if they
    /// wrote a sequential loop, whose rounding must be kept.
    pub(super) fn add_product(
        &mut self,
        tile: &Tile<'_>,
        [row, column]: [Value; 2],
        sum: Value,
    ) -> Value {
        match tile.product.terms {
            Terms::Dot(_) => self.code.multiply_add(row, column, sum),
            Terms::InOrder(_) => {
                let product = self.code.mul(row, column);
                self.code.add(sum, product)
            }
        }
    }

    /// Emits the output's stores for some results in a matrix product's tile. Each of `columns`
    /// starts a run of columns whose length the plan fixes, and `sums` has the results in row-major
    /// order.
    pub(super) fn write_results(
        &mut self,
        tile: &Tile<'_>,
        [rows, columns]: [&[Value]; 2],
        sums: &[Value],
    ) {
        let product = tile.product;
        let run = lanes_of(&product.sides[1].result_digits);
        // An element that is replaced may be read only by the work-item that replaces it.
        let is_guarded = product.reads_target && product.sides.iter().any(|side| !side.is_exact);
        let together = if is_guarded { 1 } else { columns.len() };
        for (row, sums) in rows.chunks(1).zip(sums.chunks(columns.len() * run)) {
            for (columns, sums) in columns.chunks(together).zip(sums.chunks(together * run)) {
                self.scoped(|this| {
                    let [(_, row), (along, columns)] =
                        [(0, row), (1, columns)].map(|(side, starts)| {
                            let runs = this.runs_along(tile, side, starts);
                            this.bind_runs(&product.sides[side].result_digits, runs)
                        });
                    this.block
                        .define(product.value, vec![this.block.per_lane(along, sums.to_vec())]);
                    let are_real = columns
                        .iter()
                        .flat_map(|&column| vec![this.code.all([row[0], column]); run])
                        .collect();
                    let are_real = this.block.per_lane(along, are_real);
                    match is_guarded {
                        true => this.when(are_real.values[0], Self::store_all),
                        false => this.store_block(|_, lane| are_real.at(lane)),
                    }
                });
            }
        }
    }
}

/// Divides each run of `whole` indices at `starts` into runs of `length`, and returns their starts.
pub(super) fn divided(starts: &[Value], whole: usize, length: usize) -> Vec<Value> {
    starts.iter().flat_map(|start| start.run(whole).step_by(length)).collect()
}

/// Merges writes of narrow numbers that fill an aligned 32-bit word into one write of that word.
fn in_whole_words(code: &mut Builder, mut writes: Vec<Write>) -> Vec<Write> {
    let size = writes[0].value.scalar.size();
    if size >= 4 {
        return writes;
    }
    writes.sort_by_key(|write| (write.address.access(0).base, write.address.bytes.constant));
    let (mut words, mut rest) = (Vec::new(), &writes[..]);
    while let [first, ..] = rest {
        let is_next = |(position, write): (usize, &Write)| {
            write.address.bytes == first.address.bytes.plus((position * size) as i128)
        };
        let word = rest.get(..4 / size).filter(|word| {
            first.address.access(0).is_aligned_to(4) && word.iter().enumerate().all(is_next)
        });
        words.push(word.map_or(*first, |word| {
            let narrow: Vec<Value> = word.iter().map(|write| write.value).collect();
            Address { size: Scalar::U32.size(), ..first.address }.write(code.concatenate(&narrow))
        }));
        rest = &rest[word.map_or(1, <[Write]>::len)..];
    }
    words
}
