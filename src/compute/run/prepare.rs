//! From a job that has not been seen to its launches: the proof, the plans and the kernels.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use super::cache::{Cache, Known};
use super::compiled::{ALARM_WORDS, Compiled, Pass, Prepared};
use super::history::History;
use crate::build::{Built, Note};
use crate::compute::bounds::facts::{Facts, OperandFacts, SHORT};
use crate::compute::bounds::proof::Proof;
use crate::compute::ir::job::{Effect, Formula, Job};
use crate::compute::ir::operand::Operand;
use crate::compute::kernel::cost::Cost;
use crate::compute::kernel::validate::validate;
use crate::compute::lower::finish::lower;
use crate::compute::lower::variant::Variant;
use crate::compute::plan::choices::Choices;
use crate::compute::plan::hardware::Hardware;
use crate::compute::plan::planner::Planner;
use crate::compute::plan::schedule::Plan;
use crate::compute::plan::strategy::Decision;
use crate::compute::print::printer::DOUBLES;
use crate::compute::print::source::{Source, words_of};
use crate::error::problem::SupportProblem;
use crate::error::{Error, Result, check_limit};
use crate::layout::Axes;
use crate::scheduler::{Context, Device, switch};

/// The most objects and tables of scales in one call. Every device has room for their pointers.
const MAX_OPERANDS: usize = 64;

/// The most indices in `over`. Counting past them cannot overflow.
const MAX_OVER: usize = usize::MAX >> 4;

/// The most temporaries of one call. Parallel values that would need more are computed in place.
const MAX_TEMPORARIES: usize = 48;

pub(super) fn prepare(
    context: &Context,
    cache: &Cache,
    job: &Job,
    arguments: &[u64],
) -> Result<Prepared> {
    check_limit("an expression's number of objects", job.operands.len(), MAX_OPERANDS)?;
    if job.shape.contains(&0) {
        return Ok(Prepared::default());
    }
    let own_over = (!matches!(job.formula.effect, Effect::Store(_))).then_some(&job.shape);
    for over in job.overs.iter().chain(own_over) {
        check_limit("the number of indices in `over`", count_of(over), MAX_OVER)?;
    }
    if job.does_nothing() {
        return Proof::of(job).map(|_| Prepared::default());
    }

    let (mut job, mut hardware) = (Cow::Borrowed(job), cache.hardware);
    let loop_alarm =
        (hardware.loop_limit.is_some() && !job.graph().regions.is_empty()).then(|| {
            job.to_mut().operands.push(Operand::dense(
                Axes::new([ALARM_WORDS]),
                size_of::<u32>(),
                true,
            ));
            job.operands.len() - 1
        });
    loop {
        let choices = Choices::new(cache.departures.lock().clone());
        let mut preparer = Preparer {
            context,
            cache,
            hardware,
            choices,
            arguments,
            num_own: job.operands.len(),
            prepared: Prepared { loop_alarm, ..Prepared::default() },
        };
        match preparer.add(&job, (0..job.operands.len()).collect()) {
            Ok(()) => return Ok(preparer.prepared),
            Err(Setback::Fatal(error)) => return Err(error),
            Err(Setback::Needs(lesser)) => hardware = lesser,
        }
    }
}

/// Why a job's launches could not be made.
enum Setback {
    Fatal(Error),
    /// The driver cannot do what the hardware's description promised, but perhaps what this does.
    Needs(Hardware),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

struct Preparer<'a> {
    context: &'a Context,
    cache: &'a Cache,
    hardware: Hardware,
    choices: Choices,
    arguments: &'a [u64],
    /// How many bindings the call has before its temporaries.
    num_own: usize,
    prepared: Prepared,
}

impl Preparer<'_> {
    /// Adds the passes of a job, each of whose operands has one of `bindings`.
    fn add(&mut self, job: &Job, mut bindings: Vec<usize>) -> Result<(), Setback> {
        let (known, proof) = (self.cache.known(&job.formula), Proof::of(job)?);
        let (history, facts) = self.learn(&known, job, Facts::of(job, &proof));
        let loop_alarm = self.prepared.loop_alarm;
        let variant_of = |job: &Job, plan: &Plan| Variant {
            loop_alarm,
            ..variant_of(job, plan, &history, &facts)
        };
        let measure = |plan: &Plan| {
            let variant = variant_of(job, plan);
            known.costs.get(&variant).unwrap_or_else(|| {
                let cost = Cost::of(&lower(&job.formula, &known.flow, &variant));
                known.costs.insert(variant, 1, cost)
            })
        };
        let planner =
            Planner::new((job, &known.flow, &proof), self.hardware, &self.choices, &measure);
        match planner.decide(self.prepared.temporaries.len() < MAX_TEMPORARIES) {
            Decision::Split(split) => {
                let [producer, consumer] = split.apply(job);
                bindings.extend(self.add_temporaries(&producer.operands[job.operands.len()..]));
                self.add(&producer, bindings.clone())?;
                self.add(&consumer, bindings)
            }
            Decision::Launch(sequence) => {
                let temporaries = self.add_temporaries(&sequence.temporaries);
                for (plan, own) in &sequence.launches {
                    let mut job = Cow::Borrowed(job);
                    own.iter().for_each(|&each| {
                        job.to_mut().operands.push(sequence.temporaries[each].clone())
                    });
                    let bindings: Vec<usize> = bindings
                        .iter()
                        .copied()
                        .chain(own.iter().map(|&each| temporaries.start + each))
                        .collect();
                    let variant = variant_of(&job, plan);
                    let compiled = known
                        .compiled
                        .get(&variant)
                        .map_or_else(|| self.compile(&known, &job.formula, variant), Ok)?;
                    // A kernel that needs many registers may allow smaller work-groups than its device does.
                    let allowed = compiled.kernel.interface.max_work_group_size.max(1);
                    if allowed < plan.schedule.group {
                        return Err(Setback::Needs(self.hardware.with_group_at_most(allowed)));
                    }
                    self.prepared.passes.push(Pass::new(compiled, &job, plan, &bindings));
                }
                // The first half of a split job may be shared with a call that has more arguments.
                let pairs = history.first_equal.iter().take(self.arguments.len()).enumerate();
                let pairs = pairs.filter(|(own, first)| own != *first);
                self.prepared.equal_arguments.extend(pairs.map(|(own, &first)| [own, first]));
                Ok(())
            }
        }
    }

    /// Has the call allocate some operands, and gives their positions among its bindings.
    fn add_temporaries(&mut self, operands: &[Operand]) -> Range<usize> {
        let first = self.num_own + self.prepared.temporaries.len();
        self.prepared.temporaries.extend(operands.iter().map(Operand::span));
        first..first + operands.len()
    }

    /// Adds this call to its formula's history. Gives that, and the facts that a kernel may rely on.
    ///
    /// The history is kept on disk too, so that an integer that differs only from one process to the
    /// next is not written into the source each time.
    fn learn(&self, known: &Known, job: &Job, facts: Facts) -> (History, Facts) {
        let note = || {
            (!job.integers.is_empty())
                .then(|| Note::about(self.context.device(), &name_of(&job.formula)))?
        };
        let (mut history, mut is_new) = (known.history.lock(), false);
        let history = history.get_or_insert_with(|| {
            let kept = note().and_then(|note| note.read::<History>());
            kept.filter(|kept| kept.fits(&job.integers, self.arguments, &facts)).unwrap_or_else(
                || {
                    is_new = true;
                    History::new(&job.integers, self.arguments)
                },
            )
        });
        if history.learn(&job.integers, self.arguments, &facts) || is_new {
            note().inspect(|note| note.write(history));
        }
        (history.clone(), history.facts(facts))
    }

    fn compile(
        &self,
        known: &Known,
        formula: &Formula,
        variant: Variant,
    ) -> Result<Arc<Compiled>, Setback> {
        let (device, kernel) = (self.context.device(), lower(formula, &known.flow, &variant));
        if let Err(invalid) = validate(&kernel, self.hardware.local_bytes) {
            panic!("cltensor made a wrong kernel for {}: {invalid}", formula.site.0);
        }
        let source = Source::of(&kernel, formula.site.0, device.max_parameter_size());
        if let Some(missing) = source.extensions.iter().find(|name| !device.has_extension(name)) {
            return Err(lacking(device, missing).into());
        }
        let built = self.cache.kernel(&source.text, || {
            if switch("CLTENSOR_PRINT_KERNELS")? {
                eprintln!("// {}\n{}", formula.site.0, source.text);
            }
            // PoCL prints how many warnings there were, such as that a comparison is always true.
            let options = if device.has_sound_optimiser() { "-w" } else { "-w -cl-opt-disable" };
            Built::new(self.context, &source.text, options)?.into_kernel(&source.name)
        });
        let built = match built {
            Err(Error::Build { .. }) if self.hardware.has_ptx => {
                return Err(Setback::Needs(Hardware { has_ptx: false, ..self.hardware }));
            }
            other => other?,
        };
        let compiled = Compiled {
            kernel: built,
            operands: kernel.buffers.iter().map(|buffer| buffer.operand).collect(),
            numbers: kernel
                .numbers
                .iter()
                .map(|&(id, number)| (number, words_of(&kernel, id)))
                .collect(),
            has_number_buffer: source.has_number_buffer,
        };
        Ok(known.compiled.insert(variant, 1, compiled.into()))
    }
}

fn lacking(device: &Device, extension: &str) -> Error {
    let (what, advice, problem) = match extension {
        DOUBLES => ("`f64`", "`cast` to `f32` on the host", SupportProblem::Doubles),
        _ => (
            "atomic operations on 64-bit integers",
            "scatter into a target of 32-bit numbers",
            SupportProblem::LongAtomics,
        ),
    };
    let reason = format!("the expression uses {what}, which {} lacks; {advice}", device.name());
    Error::Unsupported { reason, problem }
}

fn variant_of(job: &Job, plan: &Plan, history: &History, facts: &Facts) -> Variant {
    let interior =
        plan.interior.clone().and_then(|coordinates| Proof::within(job, coordinates).ok());
    let work_items = plan.work_groups.saturating_mul(plan.schedule.group);
    let counts = job.overs.iter().chain([&job.shape]).map(count_of).chain([work_items]);
    let specialization = plan.schedule.style.specialization;
    Variant {
        schedule: plan.schedule.clone(),
        is_short: counts.max() <= Some(SHORT as usize),
        facts: facts.clone(),
        interior: interior.map(|proof| facts.with_places_of(&Facts::of(job, &proof))),
        operands: job
            .operands
            .iter()
            .map(|operand| OperandFacts::of(operand, specialization))
            .collect(),
        constants: history.constants.clone(),
        first_equal: history.first_equal.clone(),
        loop_alarm: None,
    }
}

/// The indices of a shape, or `usize::MAX` if there are more.
fn count_of(shape: &Axes) -> usize {
    shape.iter().fold(1, |all, &each| each.saturating_mul(all))
}

/// A name that a formula has in every process.
fn name_of(formula: &Formula) -> String {
    let mut hasher = DefaultHasher::new();
    formula.hash(&mut hasher);
    format!("history of {} {:x}", formula.site.0, hasher.finish())
}
