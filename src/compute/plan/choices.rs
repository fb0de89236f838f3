//! The planner's tunable choices, or questions, and the overrides that a tuner or a test gives.

use std::cell::RefCell;

use smallvec::SmallVec;

/// How many of the planner's tunable choices can have their defaults overridden.
pub(in crate::compute) const MAX_QUESTIONS: usize = 64;

/// Overrides of the planner's tunable choices: for each choice in turn, 0 for the default, or else
/// a number that picks one of the options. The planner offers only options that give a correct
/// kernel, so any bytes are valid.
pub(in crate::compute) type Departures = [u8; MAX_QUESTIONS];

pub(in crate::compute) const NO_DEPARTURES: Departures = [0; MAX_QUESTIONS];

/// Makes the planner's tunable choices for one call, by default or by a tuner's override, and notes
/// how many options each had.
pub(in crate::compute) struct Choices {
    departures: Departures,
    /// How many options each tunable choice so far has had.
    offered: RefCell<SmallVec<[u8; MAX_QUESTIONS]>>,
}

impl Choices {
    pub fn new(departures: Departures) -> Self {
        Self { departures, offered: RefCell::default() }
    }

    /// How many options each of the planner's choices has had, so that a tuner knows what else it
    /// could try.
    pub fn offered(&self) -> SmallVec<[u8; MAX_QUESTIONS]> {
        self.offered.borrow().clone()
    }

    /// Makes the planner's next tunable choice. Returns the one of `options` that an override
    /// picks, or `None` for the default.
    pub(super) fn departure<T: Copy>(&self, options: &[T]) -> Option<T> {
        let mut offered = self.offered.borrow_mut();
        let departure = *self.departures.get(offered.len())?;
        offered.push(options.len().try_into().unwrap_or(u8::MAX));
        Some(options[usize::from(departure).checked_sub(1)?.checked_rem(options.len())?])
    }

    /// Makes the planner's next tunable choice: `preferred`, unless an override picks one of
    /// `options`.
    pub(super) fn pick<T: Copy>(&self, preferred: T, options: &[T]) -> T {
        self.departure(options).unwrap_or(preferred)
    }

    /// Makes the planner's next tunable choice, of yes or no: `preferred`, unless an override
    /// reverses it.
    pub(super) fn flag(&self, preferred: bool) -> bool {
        self.pick(preferred, &[!preferred])
    }
}
