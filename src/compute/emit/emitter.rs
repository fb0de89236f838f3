//! What every part of the emitter works on.

use std::collections::BTreeSet;

use super::code::Code;
use crate::compute::bounds::proof::Proof;
use crate::compute::ir::job::Job;
use crate::compute::plan::Plan;
use crate::compute::plan::tuning::Tuning;
use crate::compute::plan::usage::Usage;

/// A job with all that is known of it.
#[derive(Clone, Copy)]
pub(in crate::compute) struct Subject<'a> {
    pub job: &'a Job,
    pub proof: &'a Proof,
    pub usage: &'a Usage,
    pub plan: &'a Plan,
    pub tuning: &'a Tuning,
    /// Which of the job's integers are written into the source.
    pub is_constant: &'a [bool],
    /// For each argument, an equal one to take in its place.
    pub first_equal: &'a [usize],
}

pub(super) struct Emitter<'a> {
    pub subject: Subject<'a>,
    pub code: Code,
    /// The operands that the kernel touches.
    pub operands: BTreeSet<usize>,
}
