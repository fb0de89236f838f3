//! The buffers in which kernels tell the host that something has gone wrong, and the errors for
//! that.

use super::bindings::{Bindings, OldElements};
use crate::compute::ir::check::report;
use crate::compute::ir::job::Job;
use crate::compute::ir::operand::Operand;
use crate::compute::ir::operation::{Binary, Operation};
use crate::compute::lower::variant::Reports;
use crate::compute::plan::hardware::Hardware;
use crate::error::problem::SupportProblem;
use crate::error::{Error, Result};
use crate::kinds::Tensor;
use crate::layout::Axes;
use crate::object::ClObjectMut;
use crate::scheduler::Scheduler;

/// The number of `u32`s in the buffer where a kernel reports that the driver cut its loops short.
const CUT_LOOPS_LENGTH: usize = 2;

/// The errors that a call's kernels may report through buffers: an overflow, or loops that the
/// driver cut short.
#[derive(Clone, Default)]
pub(super) struct Expected {
    pub operands: Reports,
    /// A copy of the call, if it tests for overflow, from which a report's error message is made.
    checked_job: Option<Box<Job>>,
}

/// The buffers in which one call's kernels report errors.
pub(super) struct Buffers {
    cut_loops: Option<Tensor<u32, 1>>,
    overflow: Option<Tensor<i64, 1>>,
}

impl Expected {
    /// The errors that `job`'s kernels may report on `hardware`, and the layouts of the buffers to
    /// add to it for them.
    pub fn of(job: &Job, hardware: &Hardware) -> (Self, Vec<Operand>) {
        let (graph, mut added) = (job.graph(), Vec::new());
        let mut add = |length, size| {
            added.push(Operand::dense(Axes::new([length]), size, true));
            job.operands.len() + added.len() - 1
        };
        let may_cut_loops = hardware.loop_limit.is_some() && !graph.regions.is_empty();
        let operands = Reports {
            cut_loops: may_cut_loops.then(|| add(CUT_LOOPS_LENGTH, size_of::<u32>())),
            overflow: (!graph.checks.is_empty()).then(|| add(report::LENGTH, size_of::<i64>())),
        };
        (Self { operands, checked_job: operands.overflow.map(|_| job.clone().into()) }, added)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.operands == Reports::default()
    }

    pub fn allocate(&self, scheduler: &Scheduler) -> Result<Buffers> {
        let Reports { cut_loops, overflow } = self.operands;
        Ok(Buffers {
            cut_loops: cut_loops
                .map(|_| Tensor::new_on(scheduler, [CUT_LOOPS_LENGTH]))
                .transpose()?,
            overflow: overflow.map(|_| Tensor::new_on(scheduler, [report::LENGTH])).transpose()?,
        })
    }

    /// Waits for the call's kernels, and fails if one has reported an error in `buffers`.
    pub fn check(&self, buffers: &Buffers) -> Result<()> {
        if let Some(cut_loops) = &buffers.cut_loops
            && cut_loops.to_vec()?[0] != 0
        {
            return Err(cut_loops_error(cut_loops.scheduler()));
        }
        match (&self.checked_job, buffers.overflow.as_ref().map(Tensor::to_vec).transpose()?) {
            (Some(job), Some(words)) if words[report::CLAIM] != 0 => {
                Err(overflow_error(job, &words))
            }
            _ => Ok(()),
        }
    }
}

impl Buffers {
    /// Adds the buffers for error reports to a call's buffers, in the order that its kernels
    /// expect.
    pub fn bind<'a>(&'a mut self, bindings: &mut Bindings<'a>) {
        if let Some(cut_loops) = &mut self.cut_loops {
            bindings.write::<u32>(cut_loops.handle_mut().view, OldElements::Kept);
            // A kernel whose loops are cut short may leave elements of its targets unwritten.
            bindings.arrays.iter_mut().for_each(|each| each.access = each.access.perhaps_partial());
        }
        if let Some(overflow) = &mut self.overflow {
            bindings.write::<i64>(overflow.handle_mut().view, OldElements::Kept);
        }
    }
}

fn cut_loops_error(scheduler: &Scheduler) -> Error {
    let device = scheduler.device();
    let reason = format!(
        "{} {} ends a work-item's loops after {} steps in all, and this expression takes more, so its \
         targets now hold wrong values; use Mesa 25 or later, or `parallel::sum` for a long sum",
        device.platform_name(),
        device.driver_version(),
        device.loop_limit().unwrap_or_default(),
    );
    Error::Unsupported { reason, problem: SupportProblem::LongLoop }
}

fn overflow_error(job: &Job, words: &[i64]) -> Error {
    let graph = job.graph();
    let check = &graph.checks[words[report::CHECK_NUMBER] as usize];
    let operands = graph.checked_operands(check.node);
    let [a, b] = [0, 1]
        .map(|side| graph[operands[side]].scalar.integer(words[report::OPERANDS + side] as u64));
    let operation = match graph[check.node].operation {
        Operation::Binary(operation, ..) => format!("{a} {} {b}", symbol_of(operation)),
        _ => format!("abs({a})"),
    };
    Error::Overflow {
        location: check.site.unwrap_or(job.formula.site).0,
        operation,
        integer: graph[check.node].scalar.rust_name(),
        index: words[report::INDEX..][..job.shape.len()]
            .iter()
            .map(|&each| each as usize)
            .collect(),
    }
}

fn symbol_of(operation: Binary) -> &'static str {
    match operation {
        Binary::Add => "+",
        Binary::Sub => "-",
        Binary::Mul => "*",
        Binary::Div => "/",
        Binary::Rem => "%",
        Binary::Shl => "<<",
        Binary::Shr => ">>",
        other => unreachable!("{other:?} cannot overflow"),
    }
}
