//! Multiplying tiles on a GPU's matrix units.
//!
//! A warp's step multiplies 16 rows by 8 columns, 32 bytes deep. Work-item `4 * g + t` of the warp
//! gets the results at rows `g` and `g + 8`, and at columns `2 * t` and `2 * t + 1`.

use super::gpu::{Stage, TileLayout};
use super::tile::{Tile, divided};
use crate::compute::ir::operation::Binary;
use crate::compute::kernel::builder::scopes::Builder;
use crate::compute::kernel::builder::value::Value;
use crate::compute::kernel::expression::Atom;
use crate::compute::kernel::statement::Statement;
use crate::compute::lower::lowering::Lowering;
use crate::compute::plan::hardware::WARP;
use crate::compute::plan::schedule::{Terms, lanes_of};

/// The bytes in a row of one of the small matrices that a warp loads with `ldmatrix`.
const CHUNK: usize = 16;
/// The rows in one of the small matrices that a warp loads with `ldmatrix`.
const MATRIX_ROWS: usize = 8;

/// The bytes across all banks of local memory.
const BANKS: usize = 128;

impl Lowering<'_> {
    /// Emits one tile of a matrix product for a GPU's matrix units (tensor cores). Each warp keeps
    /// `each` rows and columns of results.
    pub(super) fn multiply_on_matrix_units(&mut self, tile: Tile<'_>, each: [usize; 2]) {
        let product = tile.product;
        let Terms::Dot(factor) = product.terms else {
            unreachable!("the matrix units add in their own order")
        };
        let size = self.graph[product.sides[0].factor].scalar.size();
        // A tile's rows go the way that its factor's do, as a warp can transpose pairs of bytes.
        let is_transposed = product.sides.each_ref().map(|side| !side.is_depth_fast && size == 2);
        let layouts = [0, 1].map(|side| {
            let length = product.sides[side].tile;
            let offset =
                move |code: &mut Builder, [along, depth]: [Value; 2]| match is_transposed[side] {
                    true => swizzled(code, [depth, along], length * size, size),
                    false => swizzled(code, [along, depth], product.step * size, size),
                };
            TileLayout {
                bytes: length * product.step * size,
                element_size: size,
                offset: Box::new(offset),
            }
        });
        let local = self.code.local_id();
        let (warp, lane) = self.code.div_rem(local, Value::index(WARP));
        let own: [Value; 2] =
            self.code.div_rem(warp, Value::index(product.sides[1].tile / each[1])).into();
        let corner = [0, 1].map(|side| self.code.mul(own[side], Value::index(each[side])));

        let (num_rows, num_columns) = (each[0] / MATRIX_ROWS, each[1] / MATRIX_ROWS * 2);
        let sums = self.code.variables("sum", &vec![tile.first_sum; num_rows * num_columns]);
        self.pipeline(&tile, &layouts, |this, stage| {
            let ids = sums.ids();
            for depth in (0..product.step).step_by(2 * CHUNK / size) {
                let [rows, columns] = [0, 1].map(|side| {
                    let starts = corner[side].run(each[side]).step_by(2 * MATRIX_ROWS);
                    let load = |along| {
                        this.fragments(
                            (stage, side),
                            [along, Value::index(depth)],
                            lane,
                            (size, is_transposed[side]),
                        )
                    };
                    starts.map(load).collect::<Vec<_>>()
                });
                for (row, &rows) in rows.iter().enumerate() {
                    for (column, columns) in columns.as_flattened().as_chunks().0.iter().enumerate()
                    {
                        let sums = [0, 1, 2, 3].map(|own| {
                            ids[(2 * row + own / 2) * num_columns + 2 * column + own % 2]
                        });
                        this.code.effect(Statement::MatrixStep {
                            factor,
                            sums,
                            rows,
                            columns: *columns,
                        });
                    }
                }
            }
        });

        let (row, pair) = self.code.div_rem(lane, Value::index(4));
        let (row, column) = (
            self.code.add(corner[0], row),
            self.code.multiply_add(pair, Value::index(2), corner[1]),
        );
        let [rows, pairs] = [(row, each[0]), (column, each[1])]
            .map(|(first, count)| first.run(count).step_by(MATRIX_ROWS).collect::<Vec<_>>());
        let sums = self.code.get(&sums);
        self.write_results(
            &tile,
            [&rows, &divided(&pairs, 2, lanes_of(&product.sides[1].result_digits))],
            &sums,
        );
    }

    /// Loads a work-item's fragments for a tensor core instruction: its share of 16 rows or columns
    /// of a factor, by 32 bytes along the summed axis, from `corner` of the tile in local memory.
    fn fragments(
        &mut self,
        (stage, side): (Stage<'_>, usize),
        corner: [Value; 2],
        lane: Value,
        (size, is_transposed): (usize, bool),
    ) -> [Atom; 4] {
        let code = &mut self.code;
        let (matrix, row) = code.div_rem(lane, Value::index(MATRIX_ROWS));
        // The four matrices of rows go down first, and those of columns along the depth first.
        let (high, low) = code.div_rem(matrix, Value::index(2));
        let halves = if side == 0 { [low, high] } else { [high, low] };
        let mut positions = [0, 1].map(|which| {
            code.multiply_add(
                halves[which],
                Value::index([MATRIX_ROWS, CHUNK / size][which]),
                corner[which],
            )
        });
        let across = &mut positions[usize::from(is_transposed)];
        *across = code.add(*across, row);
        let address = stage.at(code, side, positions);
        code.load_matrices(address, is_transposed)
    }
}

/// The swizzled byte offset of an element in rows of `row_bytes`. Each row permutes its 16-byte
/// chunks, so that the chunks at one column of eight rows are in different banks of local memory.
fn swizzled(code: &mut Builder, [row, column]: [Value; 2], row_bytes: usize, size: usize) -> Value {
    let bytes = code.mul(column, Value::index(size));
    let (chunk, in_chunk) = code.div_rem(bytes, Value::index(CHUNK));
    let turn = code.binary(Binary::Div, row, Value::index((BANKS / row_bytes).max(1)));
    let turn = code.binary(Binary::Rem, turn, Value::index(row_bytes.min(BANKS) / CHUNK));
    let chunk = code.binary(Binary::Xor, chunk, turn);
    let in_row = code.multiply_add(chunk, Value::index(CHUNK), in_chunk);
    code.multiply_add(row, Value::index(row_bytes), in_row)
}
