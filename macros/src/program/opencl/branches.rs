//! Tracks the open `#if`s, and whether the current line is read or skipped.

use super::limits::check_nesting;
use super::location::Location;
use super::macros::Changes;
use super::problem::Problem;

/// One `#if`, from its first line to its `#endif`.
pub struct Conditional {
    /// A unique number for the current branch of the `#if`. `None` for an include guard, which does
    /// not count as a branch.
    branch: Option<usize>,
    /// Whether the current branch of the `#if` is read, and not skipped.
    pub reading: bool,
    /// Whether no later `#elif` or `#else` of the `#if` can be taken.
    pub settled: bool,
    /// Set once a branch has a condition that only the device can decide.
    pub fork: Option<Fork>,
    /// How many `#include`s had been met when the conditional opened.
    pub includes_before: usize,
}

pub struct Fork {
    pub directive: Location,
    /// The `Macros::mark` to rewind to, so that each branch of the `#if` starts with the same
    /// macros.
    pub mark: usize,
    /// The macros that each finished branch of the `#if` changed. Branches that cannot be built, as
    /// after `#error`, are left out.
    pub arms: Vec<Changes>,
}

#[derive(Default)]
pub struct Branches {
    open: Vec<Conditional>,
    branches_met: usize,
    /// The nesting depth of an `#if` branch that cannot be built, whose remaining lines are
    /// skipped.
    failed_arm: Option<usize>,
}

impl Branches {
    pub fn reading(&self) -> bool {
        self.failed_arm.is_none() && self.open.last().is_none_or(|inner| inner.reading)
    }

    /// Starts a conditional, without entering any of its branches yet.
    pub fn begin(&self, includes_before: usize, at: &Location) -> Result<Conditional, Problem> {
        check_nesting(self.open.len() + 1, "conditionals", at)?;
        Ok(Conditional {
            branch: None,
            reading: false,
            settled: !self.reading(),
            fork: None,
            includes_before,
        })
    }

    pub fn enter(&mut self, mut conditional: Conditional, is_guard: bool) {
        self.branches_met += 1;
        conditional.branch = (!is_guard).then_some(self.branches_met);
        self.open.push(conditional);
    }

    /// Leaves the innermost `#if` branch. Returns its conditional, and whether the branch is one
    /// that cannot be built, as after `#error`.
    pub fn leave(&mut self) -> Option<(Conditional, bool)> {
        let depth = self.open.len();
        let failed = self.failed_arm.take_if(|arm| *arm + 1 == depth).is_some();
        Some((self.open.pop()?, failed))
    }

    /// Handles an error in the source, such as `#error`. Under a condition that only the device can
    /// decide, the error is left for the driver to report, and that branch is ignored for
    /// signatures. Elsewhere the error is returned.
    pub fn fail(&mut self, problem: Problem) -> Result<(), Problem> {
        let arm = self.open.iter().rposition(|open| open.fork.is_some());
        self.failed_arm = Some(arm.ok_or(problem)?);
        Ok(())
    }

    /// The number of the innermost open branch, if any. Include guards do not count.
    pub fn current(&self) -> Option<usize> {
        self.open.iter().rev().find_map(|open| open.branch)
    }

    /// Whether the current line is inside `branch`, a value from [`current`](Self::current).
    pub fn is_inside(&self, branch: Option<usize>) -> bool {
        branch.is_none() || self.open.iter().any(|open| open.branch == branch)
    }
}
