//! Lowering a whole kernel, and the passes that follow.

use super::lowering::Lowering;
use super::variant::Variant;
use crate::compute::ir::flow::Flow;
use crate::compute::ir::job::Formula;
use crate::compute::kernel::prune::prune;
use crate::compute::kernel::statement::Kernel;
use crate::compute::kernel::widen::widen;
use crate::compute::plan::schedule::Strategy;

pub(in crate::compute) fn lower(formula: &Formula, flow: &Flow, variant: &Variant) -> Kernel {
    let mut lowering = Lowering::new(formula, flow, variant);
    match &variant.schedule.strategy {
        Strategy::Map(map) => lowering.map(map),
        Strategy::Row(row) => lowering.row(row),
        Strategy::Product(product) => lowering.product(product),
        Strategy::Scan(scan) => lowering.scan(scan),
        Strategy::Sort(sort) => lowering.sort(sort),
        Strategy::Scatter(scatter) => lowering.scatter(scatter),
    }
    if let Some(alarm) = variant.reports.cut_loops {
        lowering.check_loops(alarm);
    }
    let mut kernel = lowering.code.finish();
    kernel.has_float_atomics = variant.schedule.style.has_float_atomics;
    // Only work-groups of several work-items have barriers.
    kernel.has_volatile_reads = variant.schedule.style.has_volatile_reads && kernel.group > 1;
    kernel.may_run_in_slices = variant.schedule.style.may_run_in_slices;
    prune(&mut kernel);
    if variant.schedule.style.widens {
        widen(&mut kernel);
    }
    kernel
}
