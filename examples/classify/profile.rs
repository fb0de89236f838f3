//! The time that each layer takes.

use std::time::{Duration, Instant};

use cltensor::{Result, Scheduler};

pub enum Profile {
    Off,
    /// The layers so far.
    On(Vec<(String, Duration)>),
}

impl Profile {
    /// Runs `layer`. If the profile is on, that is timed from an idle device to an idle device.
    pub fn time<T>(&mut self, name: &str, layer: impl FnOnce() -> Result<T>) -> Result<T> {
        let Self::On(times) = self else { return layer() };
        let scheduler = Scheduler::get()?;
        scheduler.finish()?;
        let start = Instant::now();
        let output = layer()?;
        scheduler.finish()?;
        times.push((name.into(), start.elapsed()));
        Ok(output)
    }

    pub fn print(&self) {
        let Self::On(times) = self else { return };
        let total = ("total".into(), times.iter().map(|(_, time)| *time).sum());
        for (name, time) in times.iter().chain([&total]) {
            eprintln!("{name:<22} {:>9.3} ms", time.as_secs_f64() * 1e3);
        }
    }
}
