//! Kernels that have been built, and the launches that a job makes of them.

use std::sync::Arc;

use super::reports::Expected;
use crate::build::BuiltKernel;
use crate::compute::ir::job::Job;
use crate::compute::kernel::number::{Number, Origin};
use crate::compute::plan::schedule::Plan;

/// One built version of an expression's kernel, with what its arguments must hold.
pub(super) struct Compiled {
    pub kernel: Arc<BuiltKernel>,
    /// For each of the kernel's buffer arguments, in order, the number of the call's array that it
    /// points to.
    pub operands: Vec<usize>,
    /// The numbers that the kernel's last argument holds after its first word, each with how many
    /// 32-bit words it takes.
    pub numbers: Vec<(Number, usize)>,
    pub has_number_buffer: bool,
}

/// A call that is ready to launch: its kernels, and the buffers that they need allocated.
#[derive(Default)]
pub(super) struct Prepared {
    pub passes: Vec<Pass>,
    /// The bytes of each temporary buffer. They are bound after the call's own arrays.
    pub temporaries: Vec<usize>,
    /// Pairs of positions of scalar arguments that some kernel was built to assume equal.
    pub equal_arguments: Vec<[usize; 2]>,
    /// The buffers in which kernels report errors. They are bound between the call's own arrays and
    /// its temporaries.
    pub reports: Expected,
    /// Roughly the bytes that the call reads and writes, for a profile.
    pub bytes: usize,
}

/// One of the kernels that a call launches, with its arguments.
pub(super) struct Pass {
    pub compiled: Arc<Compiled>,
    /// For each buffer argument of the kernel, its position among the call's buffers.
    pub buffers: Vec<usize>,
    /// The kernel's scalar arguments, packed into `u32`s, with zeros for those that each call fills
    /// in.
    pub words: Vec<u32>,
    pub blanks: Vec<Blank>,
    pub work_groups: usize,
    pub group: usize,
    /// The most work-groups in one launch. With a watchdog, a long pass takes several launches.
    pub groups_per_launch: usize,
}

/// A gap in a kernel's packed scalar arguments that each call fills in, as its value may differ
/// between calls that share a plan.
pub(super) struct Blank {
    pub first_word: usize,
    pub words: usize,
    pub source: Fill,
}

pub(super) enum Fill {
    Argument(usize),
    /// The byte offset of the first element of the call's array with this number.
    Offset(usize),
}

impl Prepared {
    #[inline]
    pub fn suits(&self, arguments: &[u64]) -> bool {
        self.equal_arguments.iter().all(|&[a, b]| arguments[a] == arguments[b])
    }
}

impl Pass {
    /// Whether the two passes launch the same kernel in the same way.
    pub fn is_like(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.compiled.kernel, &other.compiled.kernel)
            && (&self.words, self.work_groups) == (&other.words, other.work_groups)
    }

    /// Prepares the arguments of `compiled`, a kernel that was built for `job` and `plan`.
    /// `bindings` has the position among the call's buffers of each of the job's arrays.
    pub fn new(compiled: Arc<Compiled>, job: &Job, plan: &Plan, bindings: &[usize]) -> Self {
        let (mut words, mut blanks) =
            (Vec::with_capacity(2 * compiled.numbers.len() + 1), Vec::new());
        words.push(0);
        for &(number, length) in &compiled.numbers {
            let first_word = words.len();
            let mut blank = |source| {
                blanks.push(Blank { first_word, words: length, source });
                0
            };
            let bits = number.bits(match number.origin {
                Origin::Integer(index) => job.integers[index],
                Origin::Extent { operand, axis } => job.operands[operand].shape[axis] as u64,
                Origin::Stride { operand, axis } => job.operands[operand].strides[axis] as u64,
                Origin::Size(position) => plan.sizes.get(position) as u64,
                Origin::Argument(index) => blank(Fill::Argument(index)),
                Origin::Offset(operand) => blank(Fill::Offset(bindings[operand])),
            });
            words.extend_from_slice(&low_word_first(bits)[..length]);
        }
        let buffers = compiled.operands.iter().map(|&operand| bindings[operand]).collect();
        Self {
            compiled,
            buffers,
            words,
            blanks,
            work_groups: plan.work_groups,
            group: plan.schedule.group,
            groups_per_launch: plan.work_groups,
        }
    }
}

#[inline]
pub(super) fn low_word_first(bits: u64) -> [u32; 2] {
    [bits as u32, (bits >> 32) as u32]
}
