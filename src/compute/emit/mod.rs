//! Writing the kernel of a planned job, in OpenCL C 1.2.
//!
//! The source holds none of the job's shapes, strides or floats: they are its `numbers`. Whatever is
//! left out because of their values shows in the source, which is the key of the build.

mod access;
mod arithmetic;
mod block;
mod chunks;
mod code;
mod conversion;
pub(super) mod emitter;
mod index;
pub(super) mod numbers;
mod reduce;
mod scatter;
mod store;
mod value;
mod walk;

use std::collections::BTreeSet;
use std::fmt::Write;

use super::ir::graph::{Operation, Unary};
use super::ir::job::Effect;
use super::ir::scalar::Scalar;
use code::Code;
use conversion::HALF_FUNCTIONS;
use emitter::{Emitter, Subject};
use numbers::Number;

pub(super) const KERNEL_NAME: &str = "cltensor_compute";

/// A kernel, and how to launch it for its job.
pub(super) struct Emitted {
    pub source: String,
    /// The operand whose buffer each of the first arguments is.
    pub buffers: Vec<usize>,
    /// What the last argument holds.
    pub numbers: Vec<Number>,
    /// Whether that argument is a buffer, because it would be too large for a value.
    pub has_number_buffer: bool,
    pub work_groups: usize,
    pub uses_doubles: bool,
}

/// If the plan leaves a reduction in parts, they go to the job's last operand. `max_argument_bytes`
/// is the device's limit.
pub(super) fn emit(subject: Subject<'_>, max_argument_bytes: usize) -> Emitted {
    let mut emitter = Emitter { subject, code: Code::default(), operands: BTreeSet::new() };
    let work_groups = match &subject.job.effect {
        Effect::Store(stores) => emitter.store_all(stores),
        Effect::Reduce(reduce) => emitter.reduce(reduce),
        &Effect::Accumulate { place, amount } => emitter.accumulate(place, amount),
        Effect::Append(append) => emitter.append(append),
    };
    emitter.finish(work_groups, max_argument_bytes)
}

impl Emitter<'_> {
    fn finish(mut self, work_groups: usize, max_argument_bytes: usize) -> Emitted {
        let Subject { job, usage, plan, .. } = self.subject;
        let (mut parameters, mut pointers) = (String::new(), String::new());
        for &operand in &self.operands {
            let access = if job.operands[operand].is_written { "" } else { "const " };
            let offset = self.code.offset_of(operand);
            let offset = self.code.text(offset, Scalar::U64);
            let _ = write!(parameters, "\n    __global {access}uchar *restrict buffer_{operand},");
            let _ = writeln!(
                pointers,
                "    __global {access}uchar *first_{operand} = buffer_{operand} + {offset};"
            );
        }

        let words = self.code.numbers.num_words();
        let has_number_buffer = 8 * self.operands.len() + 4 * words > max_argument_bytes;
        let (numbers, path) = match has_number_buffer {
            true => ("__global const Numbers *restrict numbers", "numbers->word"),
            false => ("const Numbers numbers", "numbers.word"),
        };
        let live =
            || job.graph.iter().filter(|&(node, _)| usage.is_live(node)).map(|(_, node)| node);
        let uses_doubles = live().any(|node| node.scalar == Scalar::F64);
        let uses_halves = live().any(|node| {
            matches!(node.operation, Operation::Unary(Unary::FromHalf | Unary::ToHalf, _))
        });
        let functions = if uses_halves { HALF_FUNCTIONS } else { "" };
        let doubles =
            if uses_doubles { "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" } else { "" };
        let source = format!(
            "{doubles}#pragma OPENCL FP_CONTRACT OFF\n\n\
             {functions}typedef struct {{ uint word[{words}]; }} Numbers;\n\n\
             __kernel __attribute__((reqd_work_group_size({group}, 1, 1))) void {KERNEL_NAME}({parameters}\n    \
             {numbers})\n{{\n{declarations}{pointers}\n{body}}}\n",
            group = plan.group,
            declarations = self.code.numbers.declarations(path),
            body = self.code.render(),
        );
        let (buffers, numbers) =
            (self.operands.into_iter().collect(), self.code.numbers.into_list());
        Emitted { source, buffers, numbers, has_number_buffer, work_groups, uses_doubles }
    }
}
