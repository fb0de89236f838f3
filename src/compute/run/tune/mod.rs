//! Timing other plans of a program's jobs on the user's own device, and keeping the best.

mod agreement;
mod entrant;
pub(super) mod samples;
mod search;
pub(super) mod winners;
