//! Multiplying tiles with a GPU's ordinary arithmetic.

use super::gpu::TileLayout;
use super::tile::{Tile, divided};
use crate::compute::kernel::builder::scopes::Builder;
use crate::compute::kernel::builder::value::Value;
use crate::compute::lower::lowering::Lowering;
use crate::compute::plan::schedule::lanes_of;
use crate::compute::plan::tiling::PADDING;

/// The most consecutive rows or columns of a matrix product that a work-item takes, so that one
/// read of local memory fetches their factors.
const RUN: usize = 4;

impl Lowering<'_> {
    /// Emits one tile of a matrix product for a GPU, without tensor cores. Each work-item keeps
    /// `each` rows and columns of results in registers.
    pub(super) fn multiply_in_registers(&mut self, tile: Tile<'_>, each: [usize; 2]) {
        let (product, scalar) = (tile.product, tile.first_sum.scalar);
        let layouts = product.sides.each_ref().map(|side| {
            let pitch = side.tile + PADDING;
            let offset = move |code: &mut Builder, [along, depth]: [Value; 2]| {
                let index = code.multiply_add(depth, Value::index(pitch), along);
                code.mul(index, Value::index(scalar.size()))
            };
            TileLayout {
                bytes: product.step * pitch * scalar.size(),
                element_size: scalar.size(),
                offset: Box::new(offset),
            }
        });
        // Neighbouring work-items have neighbouring runs, so that they read from different banks.
        let (items, local) =
            ([0, 1].map(|side| product.sides[side].tile / each[side]), self.code.local_id());
        let own: [Value; 2] = self.code.div_rem(local, Value::index(items[1])).into();
        let [rows, columns] = [0, 1].map(|side| {
            let run = each[side].min(RUN);
            let first = self.code.mul(own[side], Value::index(run));
            divided(
                &first.run(product.sides[side].tile).step_by(items[side] * run).collect::<Vec<_>>(),
                run,
                1,
            )
        });

        let sums = self.code.variables("sum", &vec![tile.first_sum; rows.len() * columns.len()]);
        self.pipeline(&tile, &layouts, |this, stage| {
            let mut values = this.code.get(&sums);
            for depth in Value::index(0).run(product.step) {
                let [of_rows, of_columns] = [(0, &rows), (1, &columns)].map(|(side, positions)| {
                    let read = |&along: &Value| {
                        let address = stage.at(&mut this.code, side, [along, depth]);
                        this.code.load(address, 0, scalar)
                    };
                    positions.iter().map(read).collect::<Vec<_>>()
                });
                for (position, sum) in values.iter_mut().enumerate() {
                    *sum = this.add_product(
                        &tile,
                        [of_rows[position / columns.len()], of_columns[position % columns.len()]],
                        *sum,
                    );
                }
            }
            this.code.set(&sums, &values);
        });
        let starts: Vec<Value> =
            columns.iter().copied().step_by(lanes_of(&product.sides[1].result_digits)).collect();
        let sums = self.code.get(&sums);
        self.write_results(&tile, [&rows, &starts], &sums);
    }
}
