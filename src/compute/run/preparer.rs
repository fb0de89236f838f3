//! One attempt at a job's launches: the proof, the plans and the kernels of each of its passes.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::cache::{Cache, Known};
use super::compiled::{Compiled, Pass, Prepared};
use super::history::{Histories, History};
use crate::build::{Built, BuiltKernel};
use crate::compute::bounds::facts::{Facts, OperandFacts, SHORT};
use crate::compute::bounds::proof::Proof;
use crate::compute::ir::job::{Formula, Job, indices_of};
use crate::compute::ir::operand::Operand;
use crate::compute::kernel::cost::Cost;
use crate::compute::kernel::validate::validate;
use crate::compute::lower::finish::lower;
use crate::compute::lower::variant::Variant;
use crate::compute::plan::choices::Choices;
use crate::compute::plan::general::Role;
use crate::compute::plan::hardware::Hardware;
use crate::compute::plan::planner::Planner;
use crate::compute::plan::schedule::{Plan, Sequence};
use crate::compute::plan::strategy::Decision;
use crate::compute::print::printer::DOUBLES;
use crate::compute::print::source::{Source, words_of};
use crate::error::problem::SupportProblem;
use crate::error::{Error, Result, check_limit};
use crate::layout::Axes;
use crate::scheduler::{Activity, Context, Device, switch};

/// The most temporary buffers of one call. A reduction that would need more gets no launch of its
/// own, and is computed where it is used.
const MAX_TEMPORARIES: usize = 48;

/// The most results of one reduction that a kernel for any sizes keeps in a temporary buffer.
const MAX_GENERAL_RESULTS: usize = usize::MAX >> 5;

/// Where a kernel that the context does not have may come from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Building {
    Allowed,
    /// Only from the program cache on disk. If the kernel is not there, the call is planned again,
    /// assuming only what has held for its numbers in every run of the program.
    FromCache,
    /// From nowhere: `freeze_kernels` has pinned the expression, so only kernels that are already
    /// built may be used.
    Never,
}

/// Why an attempt to plan and build a call's kernels was given up.
pub(super) enum Setback {
    Fatal(Error),
    /// The driver cannot do what the planner's `Hardware` promised. The call should be planned
    /// again for this lesser one.
    Needs(Box<Hardware>),
    /// No kernel is at hand that is specialized to the numbers seen in this process. The call
    /// should be planned again, assuming only what has held in every run of the program.
    NewToEarlierRuns,
    /// The call needs a build that is not allowed, or its estimated time is over the limit.
    Forbidden,
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

pub(super) struct Preparer<'a> {
    pub context: &'a Context,
    pub cache: &'a Cache,
    pub hardware: Hardware,
    pub choices: Choices,
    pub building: Building,
    /// Whether kernels assume only what has held for the expression's numbers in every run of the
    /// program, and not what has held in this process alone.
    pub trusts_all_runs: bool,
    /// The limit on the estimated time, `seconds`, if the plan is a tuner's candidate.
    pub max_seconds: Option<f64>,
    /// The estimated time on a slow device of the kernels so far. It stays 0 without `max_seconds`.
    pub seconds: f64,
    pub arguments: &'a [u64],
    /// How many buffers the call has before its temporaries.
    pub num_own: usize,
    pub prepared: Prepared,
}

/// A call, or a piece split from one, that needs no more splitting, with all that is needed to
/// compile its kernels.
struct Stage<'a> {
    job: &'a Job,
    /// The position among the whole call's buffers of each array of `job`.
    bindings: &'a [usize],
    known: &'a Known,
    planner: &'a Planner<'a>,
    variant_of: &'a dyn Fn(&Job, &Plan) -> Variant,
    building: Building,
}

impl Preparer<'_> {
    /// Checks that the reads of `job` are in bounds, plans and compiles its kernels, and adds them
    /// to the call's launches. `bindings` has the position among the call's buffers of each of its
    /// arrays.
    pub fn add(&mut self, job: &Job, mut bindings: Vec<usize>) -> Result<(), Setback> {
        let (known, proof) = (self.cache.known(&job.formula), Proof::of(job)?);
        let own_facts = Facts::of(job, &proof);
        let Histories { of_process, of_all_runs } = self.learn(&known, job, &own_facts);
        let (history, building) = match self.trusts_all_runs || of_process.agrees_with(&of_all_runs)
        {
            true => (of_all_runs, self.building),
            false if self.building == Building::Never => (of_process, Building::Never),
            false => (of_process, Building::FromCache),
        };
        let (facts, reports) = (history.facts(own_facts), self.prepared.reports.operands);
        let variant_of = |job: &Job, plan: &Plan| {
            let interior =
                plan.interior.clone().and_then(|coordinates| Proof::within(job, coordinates).ok());
            let work_items = plan.work_groups.saturating_mul(plan.schedule.group);
            let counts = job.overs.iter().chain([&job.shape]).map(|shape| indices_of(shape));
            let specialization = plan.schedule.style.specialization;
            Variant {
                schedule: plan.schedule.clone(),
                is_short: counts.chain([work_items]).max() <= Some(SHORT as usize),
                facts: facts.clone(),
                interior: interior.map(|proof| facts.with_places_of(&Facts::of(job, &proof))),
                operands: job
                    .operands
                    .iter()
                    .map(|each| OperandFacts::of(each, specialization))
                    .collect(),
                constants: history.constants.clone(),
                first_equal: history.first_equal.clone(),
                reports,
            }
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
                let (bindings, known, planner, variant_of) =
                    (&bindings, &known, &planner, &variant_of);
                let passes = self.passes(
                    Stage { job, bindings, known, planner, variant_of, building },
                    &sequence,
                )?;
                self.keep(&sequence, passes);
                // The first half of a split job may be shared with a call that has more arguments.
                self.prepared.equal_arguments.extend(history.equal_pairs(self.arguments.len()));
                Ok(())
            }
        }
    }

    /// Like [`add`](Self::add), with kernels that suit any shapes, and any numbers that `history` is
    /// true of. Unless `runs`, they are built and not launched, and the bounds check is skipped.
    pub fn add_general(
        &mut self,
        job: &Job,
        mut bindings: Vec<usize>,
        role: Role,
        (runs, history): (bool, Option<&History>),
    ) -> Result<(), Setback> {
        // The proof is of the job's own integers, so a kernel that runs must have no others.
        assert!(!runs || history.is_none_or(|own| own.is_true_of(&job.integers, self.arguments)));
        let known = self.cache.known(&job.formula);
        let proof = if runs { Proof::of(job)? } else { Proof::of_no_run(job) };
        let (reports, num_arguments) = (self.prepared.reports.operands, self.arguments.len());
        let variant_of = |job: &Job, plan: &Plan| Variant {
            schedule: plan.schedule.clone(),
            is_short: false,
            facts: Facts::none(job),
            interior: None,
            operands: job.operands.iter().map(OperandFacts::general).collect(),
            constants: history.map_or(vec![None; job.integers.len()], |own| own.constants.clone()),
            first_equal: history
                .map_or((0..num_arguments).collect(), |own| own.first_equal.clone()),
            reports,
        };
        let measure = |_: &Plan| unreachable!("a general plan has no blocks to choose");
        let planner =
            Planner::new((job, &known.flow, &proof), self.hardware, &self.choices, &measure)
                .general();
        // Unlike the call's number of temporaries, this count depends only on the formula, so every
        // job of the formula is split alike.
        match planner.decide_generally(role, job.operands.len() - self.num_own < MAX_TEMPORARIES) {
            Decision::Split(split) => {
                let results = split.num_results();
                check_limit("the results of a parallel value", results, MAX_GENERAL_RESULTS)?;
                let [producer, consumer] = split.apply(job);
                bindings.extend(self.add_temporaries(&producer.operands[job.operands.len()..]));
                // A parallel value nested in one with no terms never runs, and nothing reads its
                // results.
                if results > 0 && (!runs || proof.range(split.value).is_some()) {
                    let is_reduction = job.graph().as_region(split.value).is_some();
                    let role = if is_reduction { Role::Producer } else { Role::Whole };
                    self.add_general(&producer, bindings.clone(), role, (runs, history))?;
                }
                let role = if split.parts > 1 { Role::Combiner } else { Role::Whole };
                self.add_general(&consumer, bindings, role, (runs, history))
            }
            Decision::Launch(sequence) => {
                // The kernel may read one element of an empty operand and ignore it, so a temporary
                // of one element is bound in its place.
                let first_stand_in =
                    self.num_own + self.prepared.temporaries.len() + sequence.temporaries.len();
                let mut stand_ins = Vec::new();
                for (operand, binding) in job.operands.iter().zip(&mut bindings) {
                    if operand.shape.contains(&0) {
                        *binding = first_stand_in + stand_ins.len();
                        stand_ins.push(Operand::dense(
                            Axes::new([1]),
                            operand.element_size(),
                            false,
                        ));
                    }
                }
                let (bindings, known, planner, variant_of) =
                    (&bindings, &known, &planner, &variant_of);
                let stage = Stage {
                    job,
                    bindings,
                    known,
                    planner,
                    variant_of,
                    building: Building::Allowed,
                };
                let passes = self.passes(stage, &sequence)?;
                if runs {
                    self.keep(&sequence, passes);
                    self.add_temporaries(&stand_ins);
                    let pairs = history.iter().flat_map(|own| own.equal_pairs(num_arguments));
                    self.prepared.equal_arguments.extend(pairs);
                }
                Ok(())
            }
        }
    }

    /// Compiles the kernels of `sequence`, and returns them with the call's estimated time once
    /// they are added. They expect the sequence's temporaries to be the next that the call
    /// allocates.
    fn passes(&self, stage: Stage<'_>, sequence: &Sequence) -> Result<(Vec<Pass>, f64), Setback> {
        let first_temporary = self.num_own + self.prepared.temporaries.len();
        let (mut passes, mut seconds) = (Vec::new(), self.seconds);
        for (plan, own) in &sequence.launches {
            let has_watchdog = self.hardware.may_have_watchdog;
            let pace =
                (has_watchdog || self.max_seconds.is_some()).then(|| stage.planner.pace(plan));
            if let (Some(pace), Some(max_seconds)) = (pace, self.max_seconds) {
                seconds += pace.seconds;
                if seconds > max_seconds || has_watchdog && pace.may_be_killed() {
                    return Err(Setback::Forbidden);
                }
            }
            let (mut job, mut bindings) = (Cow::Borrowed(stage.job), Cow::Borrowed(stage.bindings));
            for &each in own {
                job.to_mut().operands.push(sequence.temporaries[each].clone());
                bindings.to_mut().push(first_temporary + each);
            }
            let variant = (stage.variant_of)(&job, plan);
            let compiled = stage.known.compiled.get(&variant);
            let compiled = compiled.map_or_else(|| self.compile(&stage, variant), Ok)?;
            // A kernel that needs many registers may allow smaller work-groups than its device
            // does.
            let allowed = compiled.kernel.interface.max_work_group_size.max(1);
            if allowed < plan.schedule.group {
                return Err(Setback::Needs(self.hardware.with_group_at_most(allowed).into()));
            }
            let mut pass = Pass::new(compiled, &job, plan, &bindings);
            if let Some(pace) = pace.filter(|_| has_watchdog) {
                pass.groups_per_launch = pace.groups_per_launch();
            }
            passes.push(pass);
        }
        Ok((passes, seconds))
    }

    /// Adds to the call the temporary buffers of `sequence`, and the kernels and estimated time
    /// that [`passes`](Self::passes) returned for it.
    fn keep(&mut self, sequence: &Sequence, (passes, seconds): (Vec<Pass>, f64)) {
        self.add_temporaries(&sequence.temporaries);
        self.prepared.passes.extend(passes);
        self.seconds = seconds;
    }

    /// Adds a temporary buffer to the call for each layout in `operands`, and returns their
    /// positions among its buffers.
    fn add_temporaries(&mut self, operands: &[Operand]) -> Range<usize> {
        let first = self.num_own + self.prepared.temporaries.len();
        let bytes = |operand: &Operand| operand.num_elements() * operand.element_size();
        self.prepared.temporaries.extend(operands.iter().map(bytes));
        first..first + operands.len()
    }

    /// Returns what has held for the expression's numbers in every call, including this one. After
    /// `freeze_kernels` the update is not stored, so that the built kernels still suit their calls.
    fn learn(&self, known: &Known, job: &Job, facts: &Facts) -> Histories {
        let (device, mut kept) = (self.context.device(), known.histories.lock());
        let kept =
            kept.get_or_insert_with(|| Histories::before(device, job, self.arguments, facts));
        if self.building == Building::Never {
            let mut histories = kept.clone();
            histories.learn(job, self.arguments, facts);
            return histories;
        }
        if kept.learn(job, self.arguments, facts) {
            kept.save(device, job, self.arguments);
        }
        kept.clone()
    }

    fn compile(&self, stage: &Stage<'_>, variant: Variant) -> Result<Arc<Compiled>, Setback> {
        let (formula, known) = (&stage.job.formula, stage.known);
        if stage.building == Building::FromCache && known.not_on_disk.get(&variant).is_some() {
            return Err(Setback::NewToEarlierRuns);
        }
        let (device, kernel) = (self.context.device(), lower(formula, &known.flow, &variant));
        if let Err(invalid) = validate(&kernel, self.hardware.local_bytes) {
            panic!("cltensor made a wrong kernel for {}: {invalid}", formula.site.0);
        }
        let source = Source::of(&kernel, formula.site.0, device.max_parameter_size());
        if let Some(missing) = source.extensions.iter().find(|name| !device.has_extension(name)) {
            return Err(lacking(device, missing).into());
        }
        let built = match self.cache.kernel(&source.text) {
            Some(built) => built,
            None => self.build(formula, &source, stage.building).inspect_err(|setback| {
                if let Setback::NewToEarlierRuns = setback {
                    known.not_on_disk.insert(variant.clone(), 1, ());
                }
            })?,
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

    fn build(
        &self,
        formula: &Formula,
        source: &Source,
        building: Building,
    ) -> Result<Arc<BuiltKernel>, Setback> {
        let (context, site) = (self.context, formula.site.0);
        // PoCL prints how many warnings there were, such as that a comparison is always true.
        let options =
            if context.device().has_sound_optimiser() { "-w" } else { "-w -cl-opt-disable" };
        let cached = match building {
            Building::Allowed => None,
            Building::FromCache => Some(
                Built::from_cache(context, &source.text, options)
                    .ok_or(Setback::NewToEarlierRuns)?,
            ),
            Building::Never if self.trusts_all_runs => return Err(Setback::Forbidden),
            Building::Never => return Err(Setback::NewToEarlierRuns),
        };
        if switch("CLTENSOR_PRINT_KERNELS")? {
            eprintln!("// {site}\n{}", source.text);
        }
        let built = match cached.map_or_else(|| Built::new(context, &source.text, options), Ok) {
            Err(Error::Build { .. }) if self.hardware.has_ptx => {
                return Err(Setback::Needs(Hardware { has_ptx: false, ..self.hardware }.into()));
            }
            other => other?,
        };
        built.note_build(context, Activity::Call(site));
        Ok(self.cache.keep_kernel(&source.text, built.into_kernel(&source.name)?))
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
