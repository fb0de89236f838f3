//! The loops in which a worker goes through its share of `over`.

use super::block::Origin;
use super::emitter::Emitter;
use super::value::Value;
use crate::compute::plan::axis::Axis;

/// The blocks of `over`, or its fringe, and one worker's steps among them.
pub(super) struct Stretch {
    /// They have no fringe, but the row may not start at 0.
    pub axes: Vec<Axis>,
    /// The first step, the end, and the distance from one step to the next.
    pub steps: [Value; 3],
    /// The most steps that any worker takes.
    pub max_steps: usize,
    is_fringe: bool,
}

impl Emitter<'_> {
    /// The number of a work-item among the workers of its block of the grid.
    pub(super) fn worker(&mut self, part: Value, lane: Value) -> Value {
        let lanes = self.code.size("lanes", self.subject.plan.walk.lanes);
        self.code.mul_plus(part, lanes, lane)
    }

    pub(super) fn stretches(&mut self, worker: Value) -> Vec<Stretch> {
        let walk = &self.subject.plan.walk;
        let (row, mut fringe) = (walk.axes[walk.row], walk.axes.clone());
        fringe[walk.row] =
            Axis { lead: row.extent - row.fringe(), ..Axis::plain(row.coordinate, row.fringe()) };
        let mut stretches = vec![self.stretch(worker, walk.axes.clone(), false)];
        if row.fringe() > 0 {
            stretches.push(self.stretch(worker, fringe, true));
        }
        stretches
    }

    /// Sets the coordinates of `over` to those of a step.
    pub(super) fn move_to(&mut self, origin: &mut Origin, stretch: &Stretch, step: Value) {
        let what = if stretch.is_fringe { "fringe" } else { "blocks" };
        let digits = self.digits(step, &stretch.axes, |axis| (what, axis.blocks));
        for (axis, digit) in stretch.axes.iter().zip(digits) {
            let lead =
                if axis.lead > 0 { self.of_axis(axis, "lead", axis.lead) } else { Value::index(0) };
            origin[axis.coordinate] = self.code.mul_plus(digit, Value::index(axis.block), lead);
        }
    }

    fn stretch(&mut self, worker: Value, axes: Vec<Axis>, is_fringe: bool) -> Stretch {
        let walk = &self.subject.plan.walk;
        let (count, workers) =
            (axes.iter().map(|axis| axis.blocks).product::<usize>(), walk.lanes * walk.parts);
        let (max_steps, what) =
            (count.div_ceil(workers), if is_fringe { "fringe" } else { "block" });
        let count = self.code.size(format_args!("{what}_steps"), count);
        // Neighbours take neighbouring steps on a GPU, and a CPU's workers take runs of them.
        let steps = if self.subject.tuning.is_gpu {
            [worker, count, self.code.size("workers", workers)]
        } else {
            let each = self.code.size(format_args!("{what}_steps_each"), max_steps);
            let first = self.code.mul(worker, each);
            let end = self.code.add(first, each);
            [first, self.code.min(end, count), Value::index(1)]
        };
        Stretch { axes, steps, max_steps, is_fringe }
    }
}
