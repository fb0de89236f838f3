//! What a row of the table is.

use std::time::{Duration, Instant};

use anyhow::Result;

pub struct Case {
    pub name: &'static str,
    /// The smaller of the two counts.
    pub count: usize,
    /// Does the work for a count, checks it, and returns how long the work itself took.
    pub run: fn(usize) -> Result<Duration>,
}

pub fn timed(work: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let start = Instant::now();
    work().map(|()| start.elapsed())
}
