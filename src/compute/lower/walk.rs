//! The loops in which a worker goes through its share of a shape.

use super::block::Dimensions;
use super::lowering::Lowering;
use crate::compute::kernel::builder::value::Value;
use crate::compute::plan::schedule::{Dealing, Repeat, Stretch, Walk};

/// One step of a work-item's loop over its share of some indices, such as a reduction's terms.
#[derive(Clone, Copy)]
pub(super) struct Step {
    /// The dimensions along which the step's code is unrolled.
    pub dimensions: Dimensions,
    /// False for a step that only repeats the last one, because the work-item has run out of its
    /// own.
    pub is_own: Value,
}

impl Lowering<'_> {
    /// The start, end and stride of the loop over the steps of `stretch` that fall to work-item
    /// number `worker`. `walk` says how steps are dealt out to work-items.
    pub(super) fn share_of(&mut self, walk: &Walk, stretch: &Stretch, worker: Value) -> [Value; 3] {
        let steps = self.size("steps", stretch.steps);
        match walk.dealing {
            Dealing::Alone => [Value::index(0), steps, Value::index(1)],
            Dealing::Interleaved => [worker, steps, self.size("workers", walk.workers)],
            Dealing::Runs => {
                let each = self.size("steps_each", stretch.steps_each);
                let first = self.scaled(worker, each, Value::index(0));
                let end = self.code.add(first, each);
                [first, self.code.min(end, steps), Value::index(1)]
            }
        }
    }

    /// Emits a loop, or unrolled code, for the steps of `stretch` within `bounds` (start, end and
    /// stride). `body` emits one step, whose index variables are set.
    pub(super) fn take_steps(
        &mut self,
        stretch: &Stretch,
        bounds: [Value; 3],
        mut body: impl FnMut(&mut Self, Step),
    ) {
        let mut at = |this: &mut Self, number: Value, is_own: Value| {
            this.scoped(|this| {
                let dimensions = this.bind_block(&stretch.digits, number);
                body(this, Step { dimensions, is_own });
            })
        };
        match stretch.repeat {
            Repeat::Loop(hint) | Repeat::Compensated(hint) => {
                let number = self.code.open_loop(bounds, hint);
                at(self, number, Value::truth(true));
                self.code.close();
            }
            Repeat::Unrolled { steps, is_exact } => {
                let [first, end, distance] = bounds;
                for step in 0..steps {
                    let number = self.scaled(Value::index(step), distance, first);
                    if is_exact {
                        at(self, number, Value::truth(true));
                    } else {
                        let (is_own, number) =
                            (self.code.less(number, end), self.code.min(number, end.plus(-1)));
                        at(self, number, is_own);
                    }
                }
            }
        }
    }

    /// Emits the loops over the indices that `walk` deals out to work-item number `worker`. `body`
    /// emits one step.
    pub(super) fn walk_through(
        &mut self,
        walk: &Walk,
        worker: Value,
        mut body: impl FnMut(&mut Self),
    ) {
        for stretch in &walk.stretches {
            let bounds = self.share_of(walk, stretch, worker);
            self.take_steps(stretch, bounds, |this, step| this.when(step.is_own, &mut body));
        }
    }
}
