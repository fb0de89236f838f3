//! The conditionals that are open, and whether the current line counts.

use super::limits::check_nesting;
use super::location::Location;
use super::macros::Changes;
use super::problem::Problem;

/// One `#if`, from its first line to its `#endif`.
pub struct Conditional {
    /// The current branch's identity; `None` for an include guard, which is as good as no branch.
    branch: Option<usize>,
    /// Whether the current branch is read.
    pub reading: bool,
    /// Whether no later branch can be taken.
    pub settled: bool,
    /// Present from the first branch that only the device can decide.
    pub fork: Option<Fork>,
    /// How many includes had been met when it opened.
    pub includes_before: usize,
}

pub struct Fork {
    pub directive: Location,
    /// The state of the macros that each arm starts from.
    pub mark: usize,
    /// What each finished arm did, unless it cannot be built.
    pub arms: Vec<Changes>,
}

#[derive(Default)]
pub struct Branches {
    open: Vec<Conditional>,
    branches_met: usize,
    /// The depth of an arm that cannot be built, whose remaining lines do not count.
    failed_arm: Option<usize>,
}

impl Branches {
    pub fn reading(&self) -> bool {
        self.failed_arm.is_none() && self.open.last().is_none_or(|inner| inner.reading)
    }

    /// A conditional none of whose branches has been entered.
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

    /// Leaves the innermost branch. The flag says that it was an arm that cannot be built.
    pub fn leave(&mut self) -> Option<(Conditional, bool)> {
        let depth = self.open.len();
        let failed = self.failed_arm.take_if(|arm| *arm + 1 == depth).is_some();
        Some((self.open.pop()?, failed))
    }

    /// Meets a fault. If only some devices get here, the fault is theirs to report, and their
    /// branch has no say in the signatures.
    pub fn fail(&mut self, problem: Problem) -> Result<(), Problem> {
        let arm = self.open.iter().rposition(|open| open.fork.is_some());
        self.failed_arm = Some(arm.ok_or(problem)?);
        Ok(())
    }

    /// The innermost branch, if any.
    pub fn current(&self) -> Option<usize> {
        self.open.iter().rev().find_map(|open| open.branch)
    }

    /// Whether the current line is inside `branch`, a value from [`current`](Self::current).
    pub fn is_inside(&self, branch: Option<usize>) -> bool {
        branch.is_none() || self.open.iter().any(|open| open.branch == branch)
    }
}
