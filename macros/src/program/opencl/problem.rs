//! Why a source cannot be read.

use std::fmt;

use super::location::Location;

/// An error in a source: its location, its cause, and how to fix it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// The line at fault. `None` if there is none, as with a missing file.
    pub at: Option<Location>,
    pub cause: String,
    pub help: String,
}

impl Problem {
    pub fn new(cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self { at: None, cause: cause.into(), help: help.into() }
    }

    /// The error for `what` differing between the branches of a `directive` that only the device
    /// can decide.
    pub fn undecided(what: &str, directive: &Location) -> Self {
        Self::new(
            format!(
                "{what} depends on the directive at {directive}, which only the device can decide"
            ),
            "make it depend on a macro of your own, and set that with `define: [NAME = value]`",
        )
    }

    /// Sets the problem's location to `at`, unless it has one already.
    pub fn or_at(mut self, at: &Location) -> Self {
        self.at.get_or_insert_with(|| at.clone());
        self
    }
}

impl Location {
    /// A problem on this line.
    pub fn problem(&self, cause: impl Into<String>, help: impl Into<String>) -> Problem {
        Problem::new(cause, help).or_at(self)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(at) = &self.at {
            write!(f, "{at}: ")?;
        }
        write!(f, "{}\nhelp: {}", self.cause, self.help)
    }
}
