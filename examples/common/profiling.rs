//! The options `--profile` and `--trace`.

use std::fs::File;
use std::path::PathBuf;

use anyhow::{Context, Result};
use cltensor::Scheduler;

#[derive(clap::Args)]
pub struct Profiling {
    /// Print the device's time for each call to the standard error
    #[arg(long)]
    profile: bool,
    /// Save a timeline of the device's commands, which Perfetto opens
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
}

impl Profiling {
    /// Runs `work`, under a profile if an option asks for one.
    pub fn run<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<R> {
        if !self.profile && self.trace.is_none() {
            return work();
        }
        let (outcome, profile) = Scheduler::get()?.profile(work)?;
        let result = outcome?;
        if self.profile {
            eprintln!("{profile}");
        }
        if let Some(path) = &self.trace {
            let written = File::create(path).and_then(|file| profile.write_trace(file));
            written.with_context(|| path.display().to_string())?;
        }
        Ok(result)
    }
}
