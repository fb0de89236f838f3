//! From a job that has not been seen to its kernels: the proof, the plan, the source and the build.

use smallvec::SmallVec;

use super::cache::{Cache, Pass, Prepared};
use super::habits::Habits;
use crate::build::Built;
use crate::compute::bounds::proof::Proof;
use crate::compute::emit::emitter::Subject;
use crate::compute::emit::{KERNEL_NAME, emit};
use crate::compute::ir::graph::{Binary, Graph, Operation, Place};
use crate::compute::ir::job::{Effect, Job, Operand, Reduce};
use crate::compute::ir::scalar::Scalar;
use crate::compute::plan::Plan;
use crate::compute::plan::tuning::Tuning;
use crate::compute::plan::usage::Usage;
use crate::error::problem::SupportProblem;
use crate::error::{Error, Result, check_limit};
use crate::layout::Axes;
use crate::scheduler::{Context, choice};

/// The most objects and tables of scales in one call. Every device has room for their pointers.
const MAX_OPERANDS: usize = 64;

/// The most indices in `over`. Counting past them cannot overflow.
const MAX_OVER: usize = usize::MAX >> 4;

pub(super) fn prepare(
    context: &Context,
    cache: &Cache,
    job: &Job,
    arguments: &[u64],
) -> Result<Prepared> {
    check_limit("an expression's number of objects", job.operands.len(), MAX_OPERANDS)?;
    if job.extents().any(|extent| extent == 0) {
        return Ok(Prepared::default());
    }
    check_limit(
        "the number of indices in `over`",
        job.over.iter().fold(1, |all, &each| each.saturating_mul(all)),
        MAX_OVER,
    )?;
    let proof = Proof::of(job)?;
    if matches!(job.effect, Effect::Accumulate { place, .. } if job.operand_at(place).num_elements() == 0)
    {
        return Ok(Prepared::default());
    }

    let habits = cache.habits(job, arguments);
    let (first, second_job) = pass(context, cache, (job, &proof, &habits), cache.tuning)?;
    let mut prepared =
        Prepared { passes: vec![first], scratch_bytes: 0, first_equal: habits.first_equal };
    if let Some(job) = second_job {
        let scratch = &job.operands[job.operands.len() - 1];
        prepared.scratch_bytes = scratch.num_elements() * scratch.element_size();
        let tuning = Tuning { may_split: false, ..cache.tuning };
        prepared.passes.push(
            pass(context, cache, (&job, &Proof::of(&job)?, &Habits::new(&[], &[])), tuning)?.0,
        );
    }
    Ok(prepared)
}

/// With the job that must follow it, if it leaves a reduction in parts.
fn pass(
    context: &Context,
    cache: &Cache,
    (job, proof, habits): (&Job, &Proof, &Habits),
    mut tuning: Tuning,
) -> Result<(Pass, Option<Job>)> {
    let (usage, is_constant) = (Usage::of(job, proof), habits.constant_integers());
    loop {
        let plan = Plan::of(job, &usage, &tuning);
        let (mut first, mut second) = (job.clone(), None);
        if let Effect::Reduce(reduce) = job.effect
            && plan.walk.parts > 1
        {
            first.operands.push(parts_of(job.operand_at(reduce.place), plan.walk.parts)?);
            second = Some(combining_parts(&first, reduce, plan.walk.parts));
        }
        let subject = Subject {
            job: &first,
            proof,
            usage: &usage,
            plan: &plan,
            tuning: &tuning,
            is_constant: &is_constant,
            first_equal: &habits.first_equal,
        };
        let emitted = emit(subject, context.device().max_parameter_size());
        if emitted.uses_doubles && !context.device().has_extension("cl_khr_fp64") {
            let reason = format!(
                "the expression uses `f64`, which {} lacks; `cast` to `f32` on the host",
                context.device().name()
            );
            return Err(Error::Unsupported { reason, problem: SupportProblem::Doubles });
        }
        let kernel = cache.kernel(&emitted.source, || {
            if choice("CLTENSOR_PRINT_KERNELS", "`0` or `1`", &[("0", false), ("1", true)])?
                == Some(true)
            {
                eprintln!("// {}\n{}", job.site, emitted.source);
            }
            // PoCL prints how many warnings there were, such as that a comparison is always true.
            let options =
                if context.device().has_sound_optimiser() { "-w" } else { "-w -cl-opt-disable" };
            Built::new(context, &emitted.source, options)?.into_kernel(KERNEL_NAME)
        })?;

        // A kernel that needs many registers may allow smaller work-groups than its device does.
        if kernel.interface.max_work_group_size.max(1) < plan.group {
            tuning = tuning.with_group_at_most(kernel.interface.max_work_group_size);
            continue;
        }
        let (buffers, numbers, has_number_buffer) =
            (emitted.buffers, emitted.numbers, emitted.has_number_buffer);
        let (work_items, group) = (emitted.work_groups * plan.group, plan.group);
        return Ok((
            Pass { kernel, buffers, numbers, has_number_buffer, work_items, group },
            second,
        ));
    }
}

/// The operand that holds a target's parts, one after another along its first axis.
fn parts_of(target: &Operand, parts: usize) -> Result<Operand> {
    let bytes = target.num_elements() * target.element_size();
    check_limit(
        "the bytes of a reduction's partial results",
        bytes.saturating_mul(parts),
        isize::MAX as usize,
    )?;
    let mut shape = target.shape;
    shape[0] *= parts;
    Ok(Operand::dense(shape, target.element_size(), true))
}

/// The job that combines the parts that `first` leaves in its last operand.
fn combining_parts(first: &Job, reduce: Reduce, parts: usize) -> Job {
    let (target, scratch) = (first.graph.place(reduce.place).operand, first.operands.len() - 1);
    let (mut graph, rank) = (Graph::default(), first.shape.len() as u32);
    let mut index = |operation| graph.push(Scalar::I64, operation);
    let indices: SmallVec<_> = (0..rank).map(|axis| index(Operation::Coordinate(axis))).collect();
    let (part, rows) =
        (index(Operation::Coordinate(rank)), index(Operation::Extent { operand: target, axis: 0 }));
    let (start, mut in_parts) =
        (index(Operation::Binary(Binary::Mul, part, rows)), indices.clone());
    in_parts[0] = index(Operation::Binary(Binary::Add, indices[0], start));

    let [source, place] =
        [(scratch as u32, in_parts), (target, indices)].map(|(operand, indices)| {
            let operation = graph.locate(Place { operand, indices, edge: None });
            graph.push(Scalar::Bool, operation)
        });
    let value =
        graph.push(first.graph[reduce.value].scalar, Operation::Read { place: source, offset: 0 });
    let mut operands = first.operands.clone();
    operands[scratch].is_written = false;
    let effect = Effect::Reduce(Reduce { place, value, ..reduce });
    Job { graph, integers: SmallVec::new(), operands, over: Axes::new([parts]), effect, ..*first }
}
