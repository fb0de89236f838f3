//! The planner's tunable choices, or questions, and the overrides that a tuner or a test gives.

use std::cell::RefCell;

use smallvec::SmallVec;

/// How many of the planner's questions can have their default answers overridden.
pub(in crate::compute) const MAX_QUESTIONS: usize = 64;

/// Overrides of the planner's choices: for each of its questions in turn, 0 for the default answer,
/// or else a number that picks one of the options. The planner offers only options that give a
/// correct kernel, so any bytes are valid.
pub(in crate::compute) type Departures = [u8; MAX_QUESTIONS];

pub(in crate::compute) const NO_DEPARTURES: Departures = [0; MAX_QUESTIONS];

/// Answers the planner's questions while one job is planned.
pub(in crate::compute) struct Choices {
    departures: Departures,
    /// How many options each question so far has had.
    offered: RefCell<SmallVec<[u8; MAX_QUESTIONS]>>,
}

impl Choices {
    pub fn new(departures: Departures) -> Self {
        Self { departures, offered: RefCell::default() }
    }

    /// How many options each question has had, so that a tuner knows what else it could try.
    pub fn offered(&self) -> SmallVec<[u8; MAX_QUESTIONS]> {
        self.offered.borrow().clone()
    }

    /// Asks the next question, and returns the option that overrides its default answer, if one
    /// does.
    pub(super) fn departure<T: Copy>(&self, options: &[T]) -> Option<T> {
        let mut offered = self.offered.borrow_mut();
        let departure = *self.departures.get(offered.len())?;
        offered.push(options.len().try_into().unwrap_or(u8::MAX));
        Some(options[usize::from(departure).checked_sub(1)?.checked_rem(options.len())?])
    }

    /// Asks the next question, and returns `preferred` unless an override picks one of `options`.
    pub(super) fn pick<T: Copy>(&self, preferred: T, options: &[T]) -> T {
        self.departure(options).unwrap_or(preferred)
    }

    /// Asks a question of yes or no, and returns `preferred` unless an override reverses it.
    pub(super) fn flag(&self, preferred: bool) -> bool {
        self.pick(preferred, &[!preferred])
    }
}
