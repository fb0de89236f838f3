//! What every part of the lowering works on.

use super::block::Block;
use super::variant::Variant;
use crate::compute::bounds::facts::Facts;
use crate::compute::bounds::range::Range;
use crate::compute::ir::flow::Flow;
use crate::compute::ir::graph::Graph;
use crate::compute::ir::job::{Effect, Formula};
use crate::compute::ir::scalar::Scalar;
use crate::compute::kernel::builder::scopes::Builder;
use crate::compute::kernel::builder::value::Value;
use crate::compute::kernel::number::Origin;
use crate::compute::plan::sizes::Size;

pub(super) struct Lowering<'a> {
    pub graph: &'a Graph,
    pub effect: &'a Effect,
    pub flow: &'a Flow,
    pub variant: &'a Variant,
    /// What the bounds analysis has shown, such as the ranges of indices, for the code being
    /// emitted.
    pub facts: &'a Facts,
    pub code: Builder,
    pub block: Block,
    /// The work-item's position among those that share a reduction with it. `None` until the kernel
    /// has computed that, or if it shares none.
    pub team: Option<Membership>,
}

impl<'a> Lowering<'a> {
    pub fn new(formula: &'a Formula, flow: &'a Flow, variant: &'a Variant) -> Self {
        let schedule = &variant.schedule;
        Self {
            graph: &formula.graph,
            effect: &formula.effect,
            flow,
            variant,
            facts: &variant.facts,
            code: Builder::new(schedule.group, schedule.style.vector_lanes),
            block: Block::new(formula.graph.nodes.len()),
            team: None,
        }
    }

    /// Declares a count that the planner chose, such as of tiles, as an `I64` argument of the
    /// kernel.
    pub fn size(&mut self, name: &'static str, size: Size) -> Value {
        let origin = Origin::Size(size.position as usize);
        self.code.number(name, origin, Scalar::I64, size.range()).with_low_bits(size.low_bits)
    }

    /// Runs `lower`, and then forgets the index variables that it set and the expression nodes that
    /// it emitted, as at the end of a C scope.
    pub fn scoped<R>(&mut self, lower: impl FnOnce(&mut Self) -> R) -> R {
        let mark = self.block.mark();
        let result = lower(self);
        self.block.restore(mark);
        result
    }

    /// Emits an `if` on `condition`, whose body `lower` emits.
    pub fn when(&mut self, condition: Value, lower: impl FnOnce(&mut Self)) {
        if condition.as_constant() == Some(1) {
            return self.scoped(lower);
        }
        self.code.open_if(condition);
        self.scoped(lower);
        self.code.close();
    }

    /// Emits a loop over `0..end` in steps of `step`. `lower` gets the counter, and emits the body.
    pub fn counting(&mut self, end: Value, step: usize, lower: impl FnOnce(&mut Self, Value)) {
        let counter = self.code.open_count(end, step);
        self.scoped(|this| lower(this, counter));
        self.code.close();
    }
}

/// The range of the indices below `size`.
pub(super) fn below(size: Value) -> Range {
    Range { low: 0, high: size.range().high - 1 }
}

/// A work-item's position in its team: the work-items of a work-group that share one reduction.
#[derive(Clone, Copy)]
pub(super) struct Membership {
    pub member: Value,
    pub members: Value,
    /// The difference in local id between consecutive work-items that share one reduction.
    pub distance: Value,
}
