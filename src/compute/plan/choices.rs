//! The decisions of a plan, which may depart from the planner's own.

use std::cell::Cell;

/// Answers each of the planner's questions in turn. The planner offers only answers that give a
/// right kernel, so any list of bytes describes a valid plan.
#[derive(Default)]
pub(in crate::compute) struct Choices {
    /// For each question, 0 for the planner's own answer, or else a number for one of the others.
    departures: Vec<u8>,
    asked: Cell<usize>,
}

impl Choices {
    pub fn new(departures: Vec<u8>) -> Self {
        Self { departures, asked: Cell::new(0) }
    }

    /// The answer that departs from the planner's own, if this question has one.
    pub(super) fn departure<T: Copy>(&self, options: &[T]) -> Option<T> {
        let departure = *self.departures.get(self.asked.replace(self.asked.get() + 1))?;
        Some(options[usize::from(departure).checked_sub(1)?.checked_rem(options.len())?])
    }

    pub(super) fn pick<T: Copy>(&self, preferred: T, options: &[T]) -> T {
        self.departure(options).unwrap_or(preferred)
    }

    pub(super) fn flag(&self, preferred: bool) -> bool {
        self.pick(preferred, &[false, true])
    }
}
