//! Kernels that have been built, and the launches that a job makes of them.

use std::sync::Arc;

use super::reports::Expected;
use crate::build::BuiltKernel;
use crate::compute::ir::job::Job;
use crate::compute::kernel::number::{Number, Origin};
use crate::compute::plan::schedule::Plan;

/// The kernel of one variant.
pub(super) struct Compiled {
    pub kernel: Arc<BuiltKernel>,
    /// For each of the kernel's buffer arguments, in order, the operand that it points to.
    pub operands: Vec<usize>,
    /// The numbers that the kernel's last argument holds after its first word, each with how many
    /// 32-bit words it takes.
    pub numbers: Vec<(Number, usize)>,
    pub has_number_buffer: bool,
}

/// A job that is ready to launch: its passes, and the buffers that they need allocated.
#[derive(Default)]
pub(super) struct Prepared {
    pub passes: Vec<Pass>,
    /// The bytes of each temporary. They are bound after the job's own operands.
    pub temporaries: Vec<usize>,
    /// Pairs of arguments that some kernel takes to be equal.
    pub equal_arguments: Vec<[usize; 2]>,
    /// The reports that are bound between the job's own operands and its temporaries.
    pub reports: Expected,
    /// Roughly the bytes that the job reads and writes, for a profile.
    pub bytes: usize,
}

/// One kernel of a job, with its arguments.
pub(super) struct Pass {
    pub compiled: Arc<Compiled>,
    /// The position among the call's bindings of each buffer that the kernel takes.
    pub buffers: Vec<usize>,
    /// The kernel's numbers, with zeros for those that each call fills in.
    pub words: Vec<u32>,
    pub blanks: Vec<Blank>,
    pub work_groups: usize,
    pub group: usize,
    /// The most work-groups in one launch. With a watchdog, a long pass takes several launches.
    pub groups_per_launch: usize,
}

/// A gap in a pass's `words` that each call fills in, as its value differs between calls of one
/// job.
pub(super) struct Blank {
    pub first_word: usize,
    pub words: usize,
    pub source: Fill,
}

pub(super) enum Fill {
    Argument(usize),
    /// The offset of the first element of one of the call's bindings.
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

    /// The pass that launches `compiled`, which was built for the variant of this job and plan.
    /// `bindings` has the position among the call's bindings of each of the job's operands.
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
