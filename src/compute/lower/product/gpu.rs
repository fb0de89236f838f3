//! The loop of a GPU's work-group, which loads the next tiles of factors while it multiplies.

use super::tile::{Runs, Tile};
use crate::compute::ir::operation::Binary;
use crate::compute::kernel::builder::memory::{Address, PendingStores, Pointer};
use crate::compute::kernel::builder::scopes::Builder;
use crate::compute::kernel::builder::value::Value;
use crate::compute::lower::lowering::Lowering;
use crate::compute::plan::schedule::lanes_of;

/// How a tile of one factor of a matrix product lies in local memory.
pub(super) struct TileLayout<'a> {
    pub bytes: usize,
    pub element_size: usize,
    pub offset: Box<OffsetOf<'a>>,
}

/// Gives an element's byte offset in a tile of a matrix product's factor, from its row or column
/// and its position along the summed axis.
type OffsetOf<'a> = dyn Fn(&mut Builder, [Value; 2]) -> Value + 'a;

/// One half of the double buffer in local memory that holds a tile of each factor of a matrix
/// product.
#[derive(Clone, Copy)]
pub(super) struct Stage<'a> {
    array: Pointer,
    start: Value,
    layouts: &'a [TileLayout<'a>; 2],
}

impl Stage<'_> {
    /// The address of an element of the left (`side` 0) or right factor's tile. `positions` has its
    /// row or column, and its position along the summed axis.
    pub fn at(&self, code: &mut Builder, side: usize, positions: [Value; 2]) -> Address {
        let layout = &self.layouts[side];
        let offset = (layout.offset)(code, positions).plus((side * self.layouts[0].bytes) as i128);
        self.array.at(code.add(self.start, offset), layout.element_size)
    }
}

impl Lowering<'_> {
    /// Emits a matrix product's double-buffered loop along the summed axis. `multiply` emits one
    /// step's arithmetic, on the tiles of the factors that are then in local memory.
    pub(super) fn pipeline<'a>(
        &mut self,
        tile: &Tile<'_>,
        layouts: &'a [TileLayout<'a>; 2],
        multiply: impl FnOnce(&mut Self, Stage<'a>),
    ) {
        let stage_bytes = layouts[0].bytes + layouts[1].bytes;
        let array = self.code.local_array("tiles", 2 * stage_bytes);
        let stage_of = |code: &mut Builder, step: Value| {
            let parity = code.binary(Binary::And, step, Value::index(1));
            Stage { array, start: code.mul(parity, Value::index(stage_bytes)), layouts }
        };
        let [first, end] = tile.steps;
        let filling = [first, first.plus(1)].map(|step| {
            let stage = stage_of(&mut self.code, step);
            self.load_step(tile, step, stage)
        });
        filling.into_iter().flatten().for_each(|stores| self.code.commit(stores));
        self.code.barrier();

        let step = self.code.open_loop([first, end, Value::index(1)], None);
        let (stage, position) = (stage_of(&mut self.code, step), self.code.position());
        let stores = self.load_step(tile, step.plus(2), stage);
        let waiting = self.code.hold_back_uses_of_loads(position);
        multiply(self, stage);
        // This one barrier frees the stage to be filled again, and shows the other stage's stores.
        // No work-item then waits for the stores that follow until it has multiplied that other
        // stage.
        self.code.barrier();
        self.code.resume(waiting);
        stores.into_iter().for_each(|stores| self.code.commit(stores));
        self.code.close();
    }

    /// Emits this work-item's share of the loads of both factors for one step of a matrix product's
    /// loop, and returns their stores to local memory. A step past the last repeats the last.
    fn load_step(&mut self, tile: &Tile<'_>, step: Value, stage: Stage<'_>) -> [PendingStores; 2] {
        let (product, group) = (tile.product, self.variant.schedule.group);
        let steps = self.size("steps", product.steps);
        let step = self.code.min(step, steps.plus(-1));
        let origin = self.scaled(step, Value::index(product.step), Value::index(0));
        let count = (!product.is_depth_exact).then(|| self.size("depth", product.depth));
        [0, 1].map(|side| {
            let (own, local) = (&product.sides[side], self.code.local_id());
            let (slow, fast) = self.code.div_rem(local, Value::index(own.fast_items));
            let mut shares = [(fast, own.fast_items), (slow, group / own.fast_items)];
            if own.is_depth_fast {
                shares.reverse();
            }
            let starts = [0, 1].map(|which| {
                let ((position, items), run) = (shares[which], lanes_of(&own.digits[which]));
                let first = self.code.mul(position, Value::index(run));
                first.run([own.tile, product.step][which]).step_by(items * run).collect::<Vec<_>>()
            });
            let runs = [
                self.runs_along(tile, side, &starts[0]),
                Runs { starts: &starts[1], origin, count },
            ];
            self.stage((tile, side), runs, &|code, positions| stage.at(code, side, positions))
        })
    }
}
